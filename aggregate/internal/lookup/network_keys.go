package lookup

import (
	"net/netip"
	"slices"

	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/value"
)

// A networkIndex finds rows by an address that is inside one part of their key.
type networkIndex struct {
	part     int
	byOthers map[string]*Networks // by the key's other parts, if it has any
}

// hasNetwork says whether some cell of a column is a network.
func hasNetwork(cells *batch.Column) bool {
	for row, n := range cells.Lens {
		if cell := cells.Cell(row); n >= uint32(len("::/0")) && slices.Contains(cell[max(len(cell), 5)-4:len(cell)-1], '/') {
			if _, ok := value.ParseNetwork(cell); ok {
				return true
			}
		}
	}
	return false
}

// others joins the parts of a key but that with the networks. It returns nil if there are none.
func (x *networkIndex) others(parts []*batch.Column, into *column.Texts) *batch.Column {
	if len(parts) == 1 {
		return nil
	}
	return into.Join(slices.Concat(parts[:x.part], parts[x.part+1:]))
}

// indexNetworks lists the rows by the networks in one part of their key. A plain address there is a network of one.
// It returns two rows that have the same network, if any do.
func (t *Table) indexNetworks(keys []int, part int) (repeated [2]uint32) {
	x := &networkIndex{part: part, byOthers: map[string]*Networks{}}
	lists, row := map[string]*[]Network{}, uint32(0)
	var joined column.Texts
	_ = t.scan(keys, func(b *batch.Batch) error { // Index has found no fault
		parts := columnsOf(b)
		others := x.others(parts, &joined)
		for i := range b.Rows() {
			row++
			network, ok := parseNetworkOrAddress(parts[part].Cell(i))
			if !ok || lacksPart(parts, i) {
				continue
			}
			var key []byte
			if others != nil {
				key = others.Cell(i)
			}
			list := lists[string(key)]
			if list == nil {
				list = new([]Network)
				lists[string(key)] = list
			}
			*list = append(*list, Network{network, row})
		}
		return nil
	})
	for key, list := range lists {
		n := NewNetworks(*list)
		x.byOthers[key], repeated = n, earlier(repeated, n.repeated)
	}
	t.networks = x
	return repeated
}

func parseNetworkOrAddress(cell []byte) (netip.Prefix, bool) {
	if network, ok := value.ParseNetwork(cell); ok {
		return network, true
	}
	address, ok := value.ParseAddress(cell)
	return netip.PrefixFrom(address, address.BitLen()), ok
}

// find fills in the rows whose keys had no match by their bytes.
func (x *networkIndex) find(rows []uint32, parts []*batch.Column, joined *column.Texts, fault func(row int, err error)) {
	others, networks := x.others(parts, joined), x.byOthers[""]
	for i, row := range rows {
		if row != 0 {
			continue
		}
		if others != nil {
			networks = x.byOthers[string(others.Cell(i))]
		}
		if networks == nil {
			continue
		}
		var err error
		if rows[i], err = value.Locate(parts[x.part].Cell(i), networks.Find); err != nil {
			fault(i, err)
		}
	}
}
