package tally

import (
	"slices"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/aggregate/internal/grow"
	"github.com/rowfold/rowfold/aggregate/internal/wire"
	"github.com/rowfold/rowfold/aggregate/radix"
)

// Bags keeps each group's distinct numbers and how often each came, for exact
// percentiles. Numbers are appended as they come, and a full bag is sorted and
// its repeats united, so memory follows the distinct values and not the rows.
type Bags struct {
	bags    []bag
	scale   int
	wide    sparse[wideBag]
	held    int // bytes behind the bags
	scratch []radix.Pair
}

// A bag's runs hold a biased integer as Key, and its count as Value.
type bag struct {
	runs   []radix.Pair
	sorted int // so many runs are in order, with no repeats
}

const (
	bias     = 1 << 63 // makes integers sort as unsigned
	minSweep = 256     // smaller bags are not worth sorting early
	keepSize = 32 << 20
)

// Add folds a batch in.
func (b *Bags) Add(groups []uint32, n *column.Numbers) {
	aligned := b.align(n.Scale)
	for row, v := range n.Ints[:len(groups)] {
		switch bag := &b.bags[groups[row]]; {
		case v > column.Wide && aligned && len(bag.runs) < cap(bag.runs):
			bag.runs = append(bag.runs, radix.Pair{Key: uint64(v) + bias, Value: 1})
		case v > column.Wide:
			b.add(groups[row], v, n.Scale, 1)
		case v == column.Wide:
			b.addWide(groups[row], wideRun{n.At(row), 1})
		}
	}
}

// add adds an integer at any scale up to ours.
func (b *Bags) add(group uint32, v int64, scale int, count uint64) {
	scaled, ok := column.Times(v, column.Pow10[b.scale-scale])
	if !ok {
		b.addWide(group, wideRun{decimal.New(v, scale), count})
		return
	}
	bag := &b.bags[group]
	if len(bag.runs) == cap(bag.runs) {
		if len(bag.runs) >= minSweep {
			b.sweep(bag)
		}
		b.held -= grow.Size(bag.runs)
		bag.runs = grow.Room(bag.runs, max(len(bag.runs), 2))
		b.held += grow.Size(bag.runs)
	}
	bag.runs = append(bag.runs, radix.Pair{Key: uint64(scaled) + bias, Value: count})
}

// align makes our scale at least this one, and says whether they are equal.
func (b *Bags) align(scale int) bool {
	if old := b.scale; scale > old {
		b.scale = scale
		for group := range b.bags {
			runs := b.bags[group].runs
			b.bags[group] = bag{runs: runs[:0]}
			for _, run := range runs {
				b.add(uint32(group), int64(run.Key-bias), old, run.Value)
			}
		}
	}
	return scale == b.scale
}

// sweep sorts a bag's new runs into its old ones.
func (b *Bags) sweep(bag *bag) {
	if bag.sorted == len(bag.runs) {
		return
	}
	b.scratch = grow.Room(b.scratch[:0], len(bag.runs))[:len(bag.runs)]
	fresh := bag.runs[bag.sorted:]
	radix.Sort(fresh, b.scratch)
	old, united := b.scratch[:copy(b.scratch, bag.runs[:bag.sorted])], bag.runs[:0]
	for len(fresh) > 0 {
		run := fresh[0]
		for fresh = fresh[1:]; len(fresh) > 0 && fresh[0].Key == run.Key; fresh = fresh[1:] {
			run.Value += fresh[0].Value
		}
		for ; len(old) > 0 && old[0].Key < run.Key; old = old[1:] {
			united = append(united, old[0])
		}
		if len(old) > 0 && old[0].Key == run.Key {
			run.Value += old[0].Value
			old = old[1:]
		}
		united = append(united, run)
	}
	bag.runs = append(united, old...)
	bag.sorted = len(bag.runs)
}

// Seal sorts every bag. After it, Percentile is safe for concurrent use.
func (b *Bags) Seal() {
	for group := range b.bags {
		b.sweep(&b.bags[group])
	}
	for i := range b.wide.items {
		b.wide.items[i].sweep()
	}
	b.scratch = nil
}

// Percentile returns the number a share of the way, from 0 to 1, through a
// group's sorted numbers, on the straight line between its two neighbours.
func (b *Bags) Percentile(group uint32, share decimal.Decimal) (d decimal.Decimal, ok bool) {
	c := cursor{runs: b.bags[group].runs, scale: b.scale}
	if wide := b.wide.find(group); wide != nil {
		c.wide = wide.runs
	}
	count := c.total()
	if count <= 0 {
		return d, false
	}
	place := decimal.New(count-1, 0).Mul(share)
	rank, _ := place.Floor().Scaled(0)
	below := c.advanceTo(uint64(rank))
	above := c.advanceTo(uint64(min(rank+1, count-1)))
	return below.Add(above.Sub(below).Mul(place.Sub(place.Floor()))), true
}

// Grow is part of Tally.
func (b *Bags) Grow(n int) { b.bags = grow.Room(b.bags, n-len(b.bags))[:n] }

// Reset is part of Tally.
func (b *Bags) Reset() {
	for group, old := range b.bags {
		b.bags[group] = bag{runs: old.runs[:0]}
	}
	if b.held > keepSize || len(b.wide.items) > 0 { // another group gets each bag, so all would grow to the largest
		b.bags, b.held = nil, 0
	}
	b.bags, b.scale = b.bags[:0], 0
	b.wide.reset()
}

// Size is part of Tally.
func (b *Bags) Size() int { return grow.Size(b.bags) + b.held + b.wide.size() + grow.Size(b.scratch) }

// Encode is part of Tally.
func (b *Bags) Encode(dst []byte, groups []uint32) []byte {
	dst = wire.AppendUint(dst, b.scale)
	for _, group := range groups {
		b.sweep(&b.bags[group])
		runs, previous := b.bags[group].runs, uint64(bias)
		dst = wire.AppendUint(dst, len(runs))
		for _, run := range runs {
			dst = wire.AppendUint(wire.AppendUint(dst, run.Key-previous), run.Value)
			previous = run.Key
		}
	}
	return b.wide.encode(dst, groups, func(dst []byte, bag *wideBag) []byte {
		bag.sweep()
		dst = wire.AppendUint(dst, len(bag.runs))
		for _, run := range bag.runs {
			dst = wire.AppendUint(run.number.Encode(dst), run.count)
		}
		return dst
	})
}

// Merge is part of Tally.
func (b *Bags) Merge(r *wire.Reader, groups []uint32) {
	scale := r.UpTo(column.MaxScale)
	b.align(scale)
	for _, group := range groups {
		var v int64
		for range r.UpTo(r.Len()) {
			v += int64(r.Uint())
			b.add(group, v, scale, uint64(r.Count()))
		}
	}
	eachListed(r, groups, func(group uint32) {
		for range r.UpTo(r.Len()) {
			b.addWide(group, wideRun{r.Decimal(), uint64(r.Count())})
		}
	})
}

// A wideBag holds the numbers that are no integer at the bags' scale.
type wideBag struct {
	runs  []wideRun
	swept bool
}

type wideRun struct {
	number decimal.Decimal
	count  uint64
}

func (b *Bags) addWide(group uint32, run wideRun) {
	bag := b.wide.need(group)
	if len(bag.runs) == cap(bag.runs) {
		if len(bag.runs) >= minSweep {
			bag.sweep()
		}
		b.held -= grow.Size(bag.runs)
		bag.runs = grow.Room(bag.runs, max(len(bag.runs), 1))
		b.held += grow.Size(bag.runs)
	}
	bag.runs, bag.swept = append(bag.runs, run), false
}

func (w *wideBag) sweep() {
	if w.swept {
		return
	}
	slices.SortFunc(w.runs, func(a, b wideRun) int { return a.number.Cmp(b.number) })
	united := w.runs[:0]
	for _, run := range w.runs {
		if last := len(united) - 1; last >= 0 && united[last].number.Cmp(run.number) == 0 {
			united[last].count += run.count
		} else {
			united = append(united, run)
		}
	}
	w.runs, w.swept = united, true
}

// A cursor walks a group's two sorted bags as one.
type cursor struct {
	runs   []radix.Pair
	scale  int
	wide   []wideRun
	passed uint64
}

func (c *cursor) total() (count int64) {
	for _, run := range c.runs {
		count += int64(run.Value)
	}
	for _, run := range c.wide {
		count += int64(run.count)
	}
	return count
}

// advanceTo returns the number of this rank, from 0. Ranks must not fall.
func (c *cursor) advanceTo(rank uint64) decimal.Decimal {
	for ; len(c.wide) == 0 && c.passed+c.runs[0].Value <= rank; c.runs = c.runs[1:] {
		c.passed += c.runs[0].Value
	}
	for {
		var next wideRun
		if len(c.runs) > 0 {
			next = wideRun{decimal.New(int64(c.runs[0].Key-bias), c.scale), c.runs[0].Value}
		}
		isWide := len(c.runs) == 0 || len(c.wide) > 0 && c.wide[0].number.Cmp(next.number) < 0
		if isWide {
			next = c.wide[0]
		}
		if c.passed+next.count > rank {
			return next.number
		}
		c.passed += next.count
		if isWide {
			c.wide = c.wide[1:]
		} else {
			c.runs = c.runs[1:]
		}
	}
}
