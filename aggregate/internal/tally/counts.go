package tally

import (
	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/aggregate/internal/grow"
	"github.com/rowfold/rowfold/aggregate/internal/wire"
)

// Counts counts rows.
type Counts struct{ counts []int64 }

// Add counts every row.
func (c *Counts) Add(groups []uint32) {
	counts := c.counts
	for _, group := range groups {
		counts[group]++
	}
}

// AddWhere counts the rows where a condition holds.
func (c *Counts) AddWhere(groups []uint32, condition *column.Numbers) {
	counts := c.counts
	for row, truth := range condition.Ints[:len(groups)] {
		counts[groups[row]] += truth & 1 // Missing is even
	}
}

// Of returns a group's count.
func (c *Counts) Of(group uint32) int64 { return c.counts[group] }

// Grow is part of Tally.
func (c *Counts) Grow(n int) { c.counts = grow.Zeroed(c.counts, n) }

// Reset is part of Tally.
func (c *Counts) Reset() { c.counts = c.counts[:0] }

// Size is part of Tally.
func (c *Counts) Size() int { return grow.Size(c.counts) }

// Encode is part of Tally.
func (c *Counts) Encode(dst []byte, groups []uint32) []byte {
	for _, group := range groups {
		dst = wire.AppendUint(dst, c.counts[group])
	}
	return dst
}

// Merge is part of Tally.
func (c *Counts) Merge(r *wire.Reader, groups []uint32) {
	for _, group := range groups {
		c.counts[group] += r.Count()
	}
}
