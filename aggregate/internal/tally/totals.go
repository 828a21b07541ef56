package tally

import (
	"math"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/aggregate/internal/cell"
	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/internal/grow"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/wire"
)

// Totals keeps a Total for each group, in two parts: a cell of integers at one
// scale, and a wideTotal for whatever would not fit in it.
type Totals struct {
	Kernel   kernel.Kernel
	Extremes bool // the least and greatest are wanted; otherwise merging garbles them

	cells  []cell.Cell
	scale  int
	reach  int64 // no cell's sum is further from zero
	wide   sparse[wideTotal]
	places int
	block  columns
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
		}
	}
	if !n.Regular {
		t.addWide(groups, n)
	}
}

// AddCell adds numbers that were folded elsewhere, at this scale.
func (t *Totals) AddCell(group uint32, c cell.Cell, scale int) {
	t.align(scale)
	t.addCell(group, c, scale)
	sum := t.cells[group].Sum
	t.reach = max(t.reach, sum, -max(sum, -math.MaxInt64))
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
		t.wide.need(group).add(new(widen(c, scale)))
		return
	}
	if target.Overflows(sum) {
		t.wide.need(group).add(new(widen(*target, t.scale)))
		*target = cell.Empty
	}
	target.Add(cell.Cell{Sum: sum, Count: c.Count, Max: greatest, NotMin: ^least})
}

// Of returns a group's total.
func (t *Totals) Of(group uint32) (total Total) {
	if c := t.cells[group]; c.Count > 0 {
		total = widen(c, t.scale)
	}
	if wide := t.wide.find(group); wide != nil {
		total.add(&Total{wide.Count, wide.sum(), wide.Min, wide.Max})
	}
	return total
}

// Sum returns a group's count and sum. It is quicker than Of.
func (t *Totals) Sum(group uint32) (count int64, sum decimal.Decimal) {
	c := &t.cells[group]
	count, sum = c.Count, decimal.New(c.Sum, t.scale)
	if wide := t.wide.find(group); wide != nil {
		return count + wide.Count, sum.Add(wide.sum())
	}
	return count, sum
}

// Cells returns the cell of each of a run of groups and their scale, if those hold all of the totals.
func (t *Totals) Cells(from, to uint32) (cells []cell.Cell, scale int, ok bool) {
	return t.cells[from:to], t.scale, len(t.wide.items) == 0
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
	counts, sums, least, greatest := t.block.sized(len(groups))
	gatherSums(counts, sums, t.cells, groups)
	dst = wire.AppendInts(wire.AppendInts(dst, counts), sums)
	if t.Extremes {
		for i, group := range groups { // from the sum, they are zero for a group of one row
			if least[i], greatest[i] = 0, 0; counts[i] > 0 {
				least[i], greatest[i] = sums[i]-t.cells[group].Min(), sums[i]-t.cells[group].Max
			}
		}
		dst = wire.AppendInts(wire.AppendInts(dst, least), greatest)
	}
	return t.wide.encode(dst, groups, func(dst []byte, w *wideTotal) []byte {
		return w.Max.Encode(w.Min.Encode(w.sum().Encode(wire.AppendUint(dst, w.Count))))
	})
}

// Merge is part of Tally.
func (t *Totals) Merge(r *wire.Reader, groups []uint32) {
	const maxPlaces = 1 << 16
	scale := r.UpTo(column.MaxScale)
	t.places, t.reach = max(t.places, r.UpTo(maxPlaces)), math.MaxInt64
	aligned := t.align(scale) == 1

	counts, sums, least, greatest := t.block.sized(len(groups))
	r.Counts(counts, len(groups))
	r.Ints(sums, len(groups))
	if t.Extremes {
		r.Ints(least, len(groups))
		r.Ints(greatest, len(groups))
	} else {
		least, greatest = sums, sums // so that both are zero
	}
	cells, done := t.cells, 0
	cell.Touch(cells, groups)
	if aligned && !t.Extremes {
		done = addSums(cells, groups, counts, sums)
	}
	for i := done; i < len(groups); i++ {
		group := groups[i]
		c := cell.Cell{Sum: sums[i], Count: counts[i], Max: sums[i] - greatest[i], NotMin: ^(sums[i] - least[i])}
		switch target := &cells[group]; {
		case c.Count == 0:
		case aligned && !target.Overflows(c.Sum):
			target.Add(c)
		default:
			t.addCell(group, c, scale)
		}
	}
	eachListed(r, groups, func(group uint32) {
		t.wide.need(group).add(&Total{r.Count(), r.Decimal(), r.Decimal(), r.Decimal()})
	})
}

// gatherSums is a function of its own so that its loop has all the registers, and many loads under way.
//
//go:noinline
func gatherSums(counts, sums []int64, cells []cell.Cell, groups []uint32) {
	counts, sums = counts[:len(groups)], sums[:len(groups)]
	for i, group := range groups {
		counts[i], sums[i] = cells[group].Count, cells[group].Sum
	}
}

// addSums adds to cells whose extremes are not wanted, and returns how many it added before one would overflow.
func addSums(cells []cell.Cell, groups []uint32, counts, sums []int64) int {
	counts, sums = counts[:len(groups)], sums[:len(groups)]
	for i, group := range groups {
		c := &cells[group]
		if c.Overflows(sums[i]) {
			return i
		}
		c.Sum, c.Count, c.Max, c.NotMin = c.Sum+sums[i], c.Count+counts[i], 0, ^0
	}
	return len(groups)
}

// columns is scratch space for the cells of a block, taken apart.
type columns []int64

func (c *columns) sized(n int) (counts, sums, least, greatest []int64) {
	all := grow.Room((*c)[:0], 4*n)[:4*n]
	*c = all
	return all[:n], all[n : 2*n], all[2*n : 3*n], all[3*n:]
}
