package lookup

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"net/netip"
	"slices"
)

// A Network is a block of addresses, and the row that it leads to.
type Network struct {
	Prefix netip.Prefix // masked
	Row    uint32       // not 0
}

// Networks finds the longest of some networks that an address is in. It is safe for concurrent use.
//
// Nested networks are flattened into runs of addresses that have one answer, so
// a search is one binary search, however many lengths there are.
type Networks struct {
	v4, v6   runs
	repeated [2]uint32 // the rows of two that are the same, if any are
}

// A point is an address as a number of 128 bits. An IPv4 address fills the top 32.
type point struct{ high, low uint64 }

func pointOf(address netip.Addr) point {
	b := address.As16()
	if address.Is4() {
		return point{high: binary.BigEndian.Uint64(b[8:]) << 32}
	}
	return point{binary.BigEndian.Uint64(b[:8]), binary.BigEndian.Uint64(b[8:])}
}

func (a point) compare(b point) int {
	if a.high != b.high {
		return cmp.Compare(a.high, b.high)
	}
	return cmp.Compare(a.low, b.low)
}

// A block is a Network as numbers.
type block struct {
	first, last point
	row         uint32
}

// runs cuts all addresses into runs, of which the first starts at zero.
type runs struct {
	starts []point
	rows   []uint32

	// before[i] is the run that holds the least address whose top bits are i. It spares a
	// search of a large table most of its cache misses.
	before []uint32
	shift  uint
}

// NewNetworks returns nil if there are none. Of two that are the same, either may be found.
func NewNetworks(networks []Network) *Networks {
	if len(networks) == 0 {
		return nil
	}
	var v4, v6 []block
	for _, n := range networks {
		first, length := pointOf(n.Prefix.Addr()), n.Prefix.Bits()
		b := block{first, point{first.high | ^uint64(0)>>length, first.low | ^uint64(0)>>max(length-64, 0)}, n.Row}
		if n.Prefix.Addr().Is4() {
			v4 = append(v4, b)
		} else {
			v6 = append(v6, b)
		}
	}
	n := new(Networks)
	n.v4, n.v6 = n.flatten(v4), n.flatten(v6)
	return n
}

// earlier returns the pair of rows whose second comes first. Zeros are no pair.
func earlier(a, b [2]uint32) [2]uint32 {
	if a[1] == 0 || b[1] != 0 && b[1] < a[1] {
		return b
	}
	return a
}

func (n *Networks) flatten(blocks []block) runs {
	slices.SortFunc(blocks, func(a, b block) int {
		if order := a.first.compare(b.first); order != 0 {
			return order
		}
		return cmp.Or(b.last.compare(a.last), cmp.Compare(a.row, b.row))
	})
	r := runs{starts: make([]point, 1, len(blocks)+2), rows: make([]uint32, 1, len(blocks)+2)}
	start := func(at point, row uint32) {
		if n := len(r.starts) - 1; r.starts[n] == at {
			r.rows[n] = row
		} else {
			r.starts, r.rows = append(r.starts, at), append(r.rows, row)
		}
	}
	open := []block{{}} // the blocks round the present address, widest first, after one that stands for none
	closeLast := func() {
		last := open[len(open)-1].last
		open = open[:len(open)-1]
		low, carry := bits.Add64(last.low, 1, 0)
		if high, over := bits.Add64(last.high, 0, carry); over == 0 {
			start(point{high, low}, open[len(open)-1].row)
		}
	}
	for _, b := range blocks {
		for len(open) > 1 && open[len(open)-1].last.compare(b.first) < 0 {
			closeLast()
		}
		if outer := open[len(open)-1]; outer.first == b.first && outer.last == b.last && outer.row != 0 {
			n.repeated = earlier(n.repeated, [2]uint32{outer.row, b.row})
		}
		start(b.first, b.row)
		open = append(open, b)
	}
	for len(open) > 1 {
		closeLast()
	}

	topBits := min(bits.Len(uint(len(r.starts)/4)), 18)
	r.before, r.shift = make([]uint32, 1<<topBits+1), uint(64-topBits)
	run := 0
	for top := range uint64(1 << topBits) {
		for run+1 < len(r.starts) && r.starts[run+1].compare(point{high: top << r.shift}) <= 0 {
			run++
		}
		r.before[top] = uint32(run)
	}
	r.before[1<<topBits] = uint32(len(r.starts) - 1)
	return r
}

// Find returns the row of the longest network that has an address, or 0.
func (n *Networks) Find(address netip.Addr) uint32 {
	r, at := &n.v6, pointOf(address)
	if address.Is4() {
		r = &n.v4
	}
	top := at.high >> r.shift
	low, high := r.before[top], r.before[top+1]
	for low < high {
		middle := (low + high + 1) / 2
		if start := r.starts[middle]; start.high < at.high || start.high == at.high && start.low <= at.low {
			low = middle
		} else {
			high = middle - 1
		}
	}
	return r.rows[low]
}
