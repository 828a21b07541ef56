package tally

import (
	"encoding/binary"
	"math"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/aggregate/internal/cell"
	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/aggregate/internal/grow"
	"github.com/rowfold/rowfold/aggregate/internal/wire"
	"github.com/rowfold/rowfold/reader/split/kernel"
)

// A Total is the count, sum, least and greatest of some numbers.
type Total struct {
	Count         int64
	Sum, Min, Max decimal.Decimal
}

func (t *Total) add(o *Total) {
	if t.Count == 0 {
		*t = *o
		return
	}
	t.Count += o.Count
	t.Sum = t.Sum.Add(o.Sum)
	if o.Min.Cmp(t.Min) < 0 {
		t.Min = o.Min
	}
	if o.Max.Cmp(t.Max) > 0 {
		t.Max = o.Max
	}
}

func widen(c cell.Cell, scale int) *Total {
	return &Total{c.Count, decimal.New(c.Sum, scale), decimal.New(c.Min(), scale), decimal.New(c.Max, scale)}
}

// Totals keeps a Total for each group, in two parts: a cell of integers at one
// scale, and a wide Total for whatever would not fit in it.
type Totals struct {
	Kernel kernel.Kernel

	cells   []cell.Cell
	scale   int
	reach   int64 // no cell's sum is further from zero
	wide    sparse[Total]
	places  int
	decoded []cell.Cell
}

// Add folds a batch in.
func (t *Totals) Add(groups []uint32, n *column.Numbers) {
	t.places = max(t.places, n.Places)
	factor := t.align(n.Scale)
	most, ok := column.Times(n.Bound, int64(len(groups)))
	if ok && t.reach < column.Limit && factor == 1 {
		t.reach += most
		if n.Regular {
			cell.Fold(t.Kernel, t.cells, groups, n.Ints)
			return
		}
	} else {
		t.reach = math.MaxInt64
	}
	for row, v := range n.Ints[:len(groups)] {
		switch c := &t.cells[groups[row]]; {
		case v > column.Wide && factor == 1 && !c.Overflows(v):
			c.Add(cell.Of(v))
		case v > column.Wide:
			t.addCell(groups[row], cell.Of(v), n.Scale)
		case v == column.Wide:
			d := n.At(row)
			t.wide.need(groups[row]).add(&Total{1, d, d, d})
		}
	}
}

// align makes the cells' scale at least this one, and returns what numbers at
// this scale must be multiplied by.
func (t *Totals) align(scale int) (factor int64) {
	if old := t.scale; scale > old {
		t.scale = scale
		for group, c := range t.cells {
			if c.Count > 0 {
				t.cells[group] = cell.Empty
				t.addCell(uint32(group), c, old)
			}
		}
		var ok bool
		if t.reach, ok = column.Times(t.reach, column.Pow10[scale-old]); !ok {
			t.reach = math.MaxInt64
		}
	}
	return column.Pow10[t.scale-scale]
}

// addCell adds a cell at any scale up to ours, and widens it if it must.
func (t *Totals) addCell(group uint32, c cell.Cell, scale int) {
	factor, target := column.Pow10[t.scale-scale], &t.cells[group]
	sum, sumFits := column.Times(c.Sum, factor)
	least, leastFits := column.Times(c.Min(), factor)
	greatest, greatestFits := column.Times(c.Max, factor)
	if !sumFits || !leastFits || !greatestFits {
		t.wide.need(group).add(widen(c, scale))
		return
	}
	if target.Overflows(sum) {
		t.wide.need(group).add(widen(*target, t.scale))
		*target = cell.Empty
	}
	target.Add(cell.Cell{Sum: sum, Count: c.Count, Max: greatest, NotMin: ^least})
}

// Of returns a group's total.
func (t *Totals) Of(group uint32) (total Total) {
	if c := t.cells[group]; c.Count > 0 {
		total = *widen(c, t.scale)
	}
	if wide := t.wide.find(group); wide != nil {
		total.add(wide)
	}
	return total
}

// Places is the most decimals that any number had.
func (t *Totals) Places() int { return t.places }

// Grow is part of Tally.
func (t *Totals) Grow(n int) {
	old := len(t.cells)
	t.cells = grow.Room(t.cells, n-old)[:n]
	for group := old; group < n; group++ {
		t.cells[group] = cell.Empty
	}
}

// Reset is part of Tally.
func (t *Totals) Reset() {
	t.cells, t.scale, t.reach, t.places = t.cells[:0], 0, 0, 0
	t.wide.reset()
}

// Size is part of Tally.
func (t *Totals) Size() int { return grow.Size(t.cells) + t.wide.size() }

// Encode is part of Tally.
func (t *Totals) Encode(dst []byte, groups []uint32) []byte {
	dst = wire.AppendUint(wire.AppendUint(dst, t.scale), t.places)
	for _, group := range groups {
		c := &t.cells[group]
		dst = wire.AppendUint(dst, c.Count)
		if c.Count > 0 {
			dst = binary.AppendVarint(dst, c.Sum)
		}
		if c.Count > 1 {
			dst = binary.AppendVarint(binary.AppendVarint(dst, c.Min()), c.Max)
		}
	}
	return t.wide.encode(dst, groups, func(dst []byte, w *Total) []byte {
		return w.Max.Encode(w.Min.Encode(w.Sum.Encode(wire.AppendUint(dst, w.Count))))
	})
}

// Merge is part of Tally.
func (t *Totals) Merge(r *wire.Reader, groups []uint32) {
	const maxPlaces = 1 << 16
	scale := r.UpTo(column.MaxScale)
	t.places, t.reach = max(t.places, r.UpTo(maxPlaces)), math.MaxInt64
	aligned := t.align(scale) == 1

	// Decoding comes first, so that its branches do not hold up the cache misses.
	t.decoded = t.decoded[:0]
	for range groups {
		c := cell.Empty
		if count := r.Count(); count > 0 {
			c = cell.Of(r.Int())
			if c.Count = count; count > 1 {
				c.NotMin, c.Max = ^r.Int(), r.Int()
			}
		}
		t.decoded = append(t.decoded, c)
	}
	for i, c := range t.decoded {
		if target := &t.cells[groups[i]]; aligned && !target.Overflows(c.Sum) {
			target.Add(c)
		} else if c.Count > 0 {
			t.addCell(groups[i], c, scale)
		}
	}
	eachListed(r, groups, func(group uint32) {
		t.wide.need(group).add(&Total{r.Count(), r.Decimal(), r.Decimal(), r.Decimal()})
	})
}
