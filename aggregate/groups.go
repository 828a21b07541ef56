package aggregate

import (
	"fmt"
	"iter"

	"github.com/rowfold/rowfold/internal/eval"
	"github.com/rowfold/rowfold/internal/radix"
	"github.com/rowfold/rowfold/internal/stat"
	"github.com/rowfold/rowfold/internal/tally"
)

// Groups is a finished Partial, in no order. It is safe for concurrent use, and
// valid as long as the Partial is left alone.
type Groups struct {
	partial  *Partial
	keyTypes []eval.Type
}

// A Group is a handle on one of Groups.
type Group uint64

// Finish readies p's groups for reading. A query with no keys has one group,
// even of no rows.
func (p *Partial) Finish() (*Groups, error) {
	for i, read := range p.notes.read {
		if read == stat.ReadNumbers|stat.ReadTimes {
			return nil, fmt.Errorf("%[1]s holds times in some inputs and numbers in others; time(%[1]s) reads all as times", p.plan.tallies[i].Args[len(p.plan.tallies[i].Args)-1])
		}
	}
	if err := p.Settle(); err != nil {
		return nil, err
	}
	g := &Groups{partial: p}
	for _, key := range p.plan.keys {
		g.keyTypes = append(g.keyTypes, eval.TypeOf(key.Expr))
	}
	if len(g.keyTypes) == 0 {
		p.add(nil)
	}
	return g, p.eachPart(func(in *part) error {
		for _, t := range in.tallies {
			if bags, ok := t.(*tally.Bags); ok {
				bags.Seal()
			}
		}
		return nil
	})
}

// add makes sure that there is a group with this key, and returns its part.
func (p *Partial) add(key []byte) *part {
	in := p.parts[partitionOf(p.parts[0].keys.Hash(key), len(p.parts))]
	in.add(key)
	return in
}

// Len is the number of groups.
func (g *Groups) Len() (n int) {
	for _, in := range g.partial.parts {
		n += in.keys.Len()
	}
	return n
}

// Span yields the groups from one place in 0 to Len, up to another.
func (g *Groups) Span(from, to int) iter.Seq[Group] {
	return func(yield func(Group) bool) {
		before := 0
		for i, in := range g.partial.parts {
			for place := max(from-before, 0); place < min(to-before, in.keys.Len()); place++ {
				if !yield(Group(i)<<32 | Group(place+1)) {
					return
				}
			}
			before += in.keys.Len()
		}
	}
}

// Key returns one of a group's keys as bytes, which are empty if it is missing.
// Those of text and of times sort in their order. They must not be changed.
func (g *Groups) Key(group Group, column int) []byte {
	return keyCell(g.partial.parts[group>>32].keys.Key(uint32(group)), column, len(g.keyTypes))
}

// Prefetch brings some groups' keys into the cache.
// Each pair's Value is a Group. Sorted groups are scattered in memory; a tight loop
// waits for many at once, where formatting them would wait for each in turn.
//
//go:noinline
func (g *Groups) Prefetch(groups []radix.Pair, _ bool) (unused int64) {
	parts := g.partial.parts
	for _, p := range groups {
		unused += parts[p.Value>>32].keys.Touch(uint32(p.Value))
	}
	return unused
}

// IsTime says whether a key column holds times.
func (g *Groups) IsTime(column int) bool { return g.keyTypes[column] == eval.Time }

// Value returns one cell of the result.
func (g *Groups) Value(group Group, column int) Value {
	plan := g.partial.plan
	if column < len(g.keyTypes) {
		return keyValue(g.Key(group, column), g.keyTypes[column], plan.zone)
	}
	return plan.values[column-len(g.keyTypes)](g.partial.parts[group>>32], uint32(group))
}

// Float64 returns a statistic as a float64 that is in the same order among the
// groups, but for ties, or NaN if it is missing.
func (g *Groups) Float64(group Group, column int) float64 {
	v := g.Value(group, column)
	if v.Kind == Time {
		return float64(v.Time.Unix())
	}
	return v.Float64()
}

// Decimals returns the most decimals that were written in the field of which a
// column is the sum, mean, least or greatest, and whether it is such a column.
func (g *Groups) Decimals(column int) (most int, ok bool) {
	i := g.partial.plan.placesFrom[column-len(g.keyTypes)]
	if i < 0 {
		return 0, false
	}
	for _, in := range g.partial.parts {
		most = max(most, in.totals(i).Places())
	}
	return most, true
}
