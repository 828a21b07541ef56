package groups

import (
	"iter"

	"github.com/rowfold/rowfold/aggregate/internal/tally"
	"github.com/rowfold/rowfold/internal/blocks"
)

// A blocks.Owner has a tally's place in its high half, and a group in its low half.

// DrainValues implements [blocks.Table]. It replaces each collector with an empty one, which frees its memory.
func (t *Table) DrainValues(take func(owner blocks.Owner, value []byte, count int64)) {
	for place, each := range t.Tallies {
		collector, ok := each.(tally.Collector)
		if !ok {
			continue
		}
		var owner blocks.Owner
		yield := func(value []byte, count int64) { take(owner, value, count) }
		for group := uint32(1); int(group) <= t.Len(); group++ {
			owner = blocks.Owner(place)<<32 | blocks.Owner(group)
			collector.Each(group, yield)
		}
		t.Tallies[place] = t.needs[place].NewTally(t.settings)
		t.Grow()
	}
}

// Conclude implements [blocks.Table].
func (t *Table) Conclude(owner blocks.Owner, total int64, sorted iter.Seq2[[]byte, int64]) {
	t.Tallies[owner>>32].(tally.Collector).Conclude(uint32(owner), total, sorted)
}
