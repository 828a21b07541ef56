package tally

import (
	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/internal/grow"
	"github.com/rowfold/rowfold/internal/wire"
)

// Counts counts rows.
type Counts struct {
	counts []int64
	block  []int64 // scratch
}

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

// AddMany counts so many rows of one group.
func (c *Counts) AddMany(group uint32, rows int64) { c.counts[group] += rows }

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
	c.block = c.block[:0]
	for _, group := range groups {
		c.block = append(c.block, c.counts[group])
	}
	return wire.AppendInts(dst, c.block)
}

// Merge is part of Tally.
func (c *Counts) Merge(r *wire.Reader, groups []uint32) {
	c.block = r.Counts(c.block, len(groups))
	for i, group := range groups {
		c.counts[group] += c.block[i]
	}
}
