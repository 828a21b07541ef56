package merge

import (
	"math"
	"sync"
	"sync/atomic"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/radix"
)

// A criterion is one of the things that rows are ordered by. It is asked for
// only when those before it leave a tie.
type criterion func() ranking

// A ranking gives each group 64 bits that sort as the groups should.
type ranking struct {
	// rank may be nil, if the criterion turns out not to apply.
	rank func(g aggregate.Group, depth int) uint64

	prefetch func([]radix.Pair)

	// hasMore, for text, says whether groups of this rank may differ at the next depth.
	hasMore func(rank uint64) bool

	// exact, for numbers, orders groups that a float64 cannot tell apart.
	exact func(a, b aggregate.Group) int
}

const missingRank = math.MaxUint64

func (r *Result) criteria(plan *aggregate.Plan, o Options) (criteria []criterion) {
	byColumn := func(column int, desc bool) {
		if !r.columns[column].Key {
			criteria = append(criteria, func() ranking {
				return r.byNumber(desc,
					func(g aggregate.Group) float64 { return r.groups.Float64(g, column) },
					func(g aggregate.Group) aggregate.Value { return r.groups.Value(g, column) })
			})
			return
		}
		isTime := r.groups.IsTime(column)
		if !isTime && !o.Challenge {
			criteria = append(criteria, sync.OnceValue(func() ranking { return r.byNumericKey(column, desc) }))
		}
		text := r.byText(desc, o.Challenge && !isTime, func(g aggregate.Group) []byte { return r.groups.Key(g, column) })
		criteria = append(criteria, func() ranking { return text })
	}
	if o.Sort != "" {
		column, _ := plan.Column(o.Sort) // it has been checked
		byColumn(column, o.Desc)
	}
	for i, column := range r.columns {
		if column.Key {
			byColumn(i, o.Desc && o.Sort == "")
		}
	}
	return criteria
}

// byNumericKey applies only if every key of the column is a number, or missing.
func (r *Result) byNumericKey(column int, desc bool) ranking {
	var hasText atomic.Bool
	value := func(g aggregate.Group) aggregate.Value {
		key := r.groups.Key(g, column)
		if len(key) == 0 {
			return aggregate.Value{}
		}
		d, err := decimal.Parse(key, 0)
		if err != nil {
			hasText.Store(true)
		}
		return aggregate.Value{Kind: aggregate.Number, Number: d}
	}
	inChunks(r.groups.Len(), func(from, to int) {
		for g := range r.groups.Span(from, to) {
			if value(g); hasText.Load() {
				return
			}
		}
	})
	if hasText.Load() {
		return ranking{}
	}
	return r.byNumber(desc, func(g aggregate.Group) float64 { return value(g).Float64() }, value)
}

func (r *Result) byNumber(desc bool, float func(aggregate.Group) float64, value func(aggregate.Group) aggregate.Value) ranking {
	sign := 1
	if desc {
		sign = -1
	}
	return ranking{
		prefetch: func(pairs []radix.Pair) { r.groups.Prefetch(pairs, true) },
		rank: func(g aggregate.Group, _ int) uint64 {
			f := float(g)
			if math.IsNaN(f) {
				return missingRank
			}
			bits := math.Float64bits(float64(f*float64(sign)) + 0) // adding zero makes -0 into 0
			return bits ^ (uint64(int64(bits)>>63) | 1<<63)
		},
		exact: func(a, b aggregate.Group) int {
			x, y := value(a), value(b)
			if x.Kind == aggregate.Ratio && y.Kind == aggregate.Ratio { // they print alike, so they tie
				return 0
			}
			return sign * (x.Number.Cmp(y.Number) + x.Time.Compare(y.Time))
		},
	}
}

// byText ranks seven bytes at each depth, and then how many are left, up to eight.
func (r *Result) byText(desc, utf16 bool, text func(aggregate.Group) []byte) ranking {
	const step = 7
	var flip uint64
	if desc {
		flip = math.MaxUint64
	}
	return ranking{
		prefetch: func(pairs []radix.Pair) { r.groups.Prefetch(pairs, false) },
		rank: func(g aggregate.Group, depth int) uint64 {
			rest := text(g)[step*depth:]
			if len(rest) == 0 && !utf16 { // to the challenge, an empty key is text like any other
				return missingRank
			}
			rank := uint64(min(len(rest), step+1))
			for i, c := range rest[:min(len(rest), step)] {
				if utf16 {
					c = inUTF16Order(c)
				}
				rank |= uint64(c) << (8 * (step - i))
			}
			return rank ^ flip
		},
		hasMore: func(rank uint64) bool { return byte(rank^flip) == step+1 },
	}
}

// inUTF16Order moves the lead bytes of U+E000 to U+FFFF after those of the
// characters that UTF-16 writes as surrogates.
func inUTF16Order(c byte) byte {
	switch {
	case c < 0xee || c > 0xf4:
		return c
	case c < 0xf0:
		return c + 5
	}
	return c - 2
}
