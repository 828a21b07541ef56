package tally

import (
	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/aggregate/internal/grow"
)

type answer struct {
	number decimal.Decimal
	known  bool
}

// Seal works out every group's percentiles.
func (b *Bags) Seal() {
	b.answers = grow.Zeroed(b.answers[:0], len(b.bags)*len(b.Shares))
	for id := 1; id < len(b.bags); id++ {
		group := uint32(id)
		b.pack(group)
		scale, moved := b.unite(group)
		all := cursor{values: b.runs.values, counts: b.runs.counts, scale: scale}
		if wide := b.wide.find(group); wide != nil {
			wide.sweep()
			all.wide = wide.runs
		}
		if count := all.total(); count > 0 {
			for i, share := range b.Shares {
				b.answers[id*len(b.Shares)+i] = answer{all.percentile(count, share), true}
			}
		}
		if moved {
			b.replaceChunks(group, scale)
		}
	}
}

// Percentile returns what Seal found for one of the Shares, and whether the
// group had any numbers.
func (b *Bags) Percentile(group uint32, share int) (decimal.Decimal, bool) {
	if i := int(group)*len(b.Shares) + share; i < len(b.answers) {
		return b.answers[i].number, b.answers[i].known
	}
	return decimal.Decimal{}, false
}

// A cursor walks a group's runs and its wide bag as one.
type cursor struct {
	values, counts []int64
	scale          int
	wide           []wideRun
	passed         int64
}

// total is below zero if a damaged result's counts overflow.
func (c *cursor) total() (count int64) {
	var union int64
	for _, n := range c.counts {
		count += n
		union |= count | n
	}
	for _, run := range c.wide {
		count += run.count
		union |= count | run.count
	}
	return min(count, union)
}

// percentile returns the number a share of the way through the sorted numbers,
// on the straight line between its two neighbours.
func (c cursor) percentile(count int64, share decimal.Decimal) decimal.Decimal {
	place := decimal.New(count-1, 0).Mul(share)
	rank, _ := place.Floor().Scaled(0)
	below := c.advanceTo(rank)
	above := c.advanceTo(min(rank+1, count-1))
	return below.Add(above.Sub(below).Mul(place.Sub(place.Floor())))
}

// advanceTo returns the number of this rank, from 0. Ranks must not fall.
func (c *cursor) advanceTo(rank int64) decimal.Decimal {
	if len(c.wide) == 0 {
		i, passed := 0, c.passed
		for ; passed+c.counts[i] <= rank; i++ {
			passed += c.counts[i]
		}
		c.values, c.counts, c.passed = c.values[i:], c.counts[i:], passed
	}
	for {
		var next wideRun
		if len(c.values) > 0 {
			next = wideRun{decimal.New(c.values[0], c.scale), c.counts[0]}
		}
		isWide := len(c.values) == 0 || len(c.wide) > 0 && c.wide[0].number.Cmp(next.number) < 0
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
			c.values, c.counts = c.values[1:], c.counts[1:]
		}
	}
}
