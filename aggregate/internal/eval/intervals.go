package eval

import (
	"iter"
	"slices"
	"time"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/times"
)

// Intervals are what a function sorts its first argument into. It gives each value's lower edge.
type Intervals uint8

// The kinds of interval. Most functions have none, which is zero.
const (
	TimeBuckets Intervals = iota + 1
	EqualBins
	LogBins
)

// IntervalsOf returns the intervals of the function that has this name.
func IntervalsOf(name string) Intervals {
	f, _ := findFunction(name)
	return f.intervals
}

// IsBucket says whether e gives buckets of time.
func IsBucket(e *syntax.Expr) bool { return functionOf(e).intervals == TimeBuckets }

// CanFill says whether e gives buckets or bins, so that [Edges] can list those that have no rows.
func CanFill(e *syntax.Expr) bool { return functionOf(e).edges != nil }

// Edges yields in order the lower edge of every interval of e, which has compiled, from
// the least that is present to the greatest. Present must be sorted, and hold at least
// the least and greatest edge of each sign. A time is in seconds since 1970.
func Edges(e *syntax.Expr, zone *time.Location, present []decimal.Decimal) (iter.Seq[decimal.Decimal], error) {
	if len(present) == 0 {
		return slices.Values(present), nil
	}
	return functionOf(e).edges(e, zone, present)
}

// Buckets returns the buckets of e, for which IsBucket holds.
func Buckets(e *syntax.Expr, zone *time.Location) (*times.Bucket, error) {
	return times.NewBucket(e.Args[1].Text, zone)
}

func bucketEdges(e *syntax.Expr, zone *time.Location, present []decimal.Decimal) (iter.Seq[decimal.Decimal], error) {
	buckets, err := Buckets(e, zone)
	next := func(edge decimal.Decimal) decimal.Decimal {
		start, _ := edge.Scaled(0)
		return decimal.New(buckets.Next(start), 0)
	}
	return stepThrough(present, next, false), err
}

func binEdges(e *syntax.Expr, _ *time.Location, present []decimal.Decimal) (iter.Seq[decimal.Decimal], error) {
	width, _ := writtenNumber(e.Args[1])
	return stepThrough(present, width.Add, false), nil
}

// logbinEdges fills each side of zero separately, since the bins never end on the way to it.
func logbinEdges(_ *syntax.Expr, _ *time.Location, present []decimal.Decimal) (iter.Seq[decimal.Decimal], error) {
	next := func(edge decimal.Decimal) decimal.Decimal {
		if edge.Sign() < 0 {
			return logEdge(edge.Mul(decimal.New(4, 1)))
		}
		return logEdge(edge.Mul(decimal.New(25, 1)))
	}
	return stepThrough(present, next, true), nil
}

// stepThrough yields the present edges, and those that next finds between them.
func stepThrough(present []decimal.Decimal, next func(decimal.Decimal) decimal.Decimal, jumpsZero bool) iter.Seq[decimal.Decimal] {
	return func(yield func(decimal.Decimal) bool) {
		for i, edge := range present {
			if i+1 == len(present) || jumpsZero && edge.Sign() != present[i+1].Sign() {
				if !yield(edge) {
					return
				}
				continue
			}
			for ; edge.Cmp(present[i+1]) < 0; edge = next(edge) {
				if !yield(edge) {
					return
				}
			}
		}
	}
}
