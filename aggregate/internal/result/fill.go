package result

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/aggregate/internal/eval"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/times"
)

// TimeBucket implements [blocks.Plan].
func (p *Plan) TimeBucket() (key int, buckets *times.Bucket, err error) {
	isBucket := func(key Item) bool { return eval.IsBucket(key.Expr) }
	key = slices.IndexFunc(p.Keys, isBucket)
	if key < 0 || slices.ContainsFunc(p.Keys[key+1:], isBucket) {
		return 0, nil, errors.New("a window needs exactly one key that is a bucket, such as bucket(time,'5m')")
	}
	buckets, err = eval.Buckets(p.Keys[key].Expr, p.Zone)
	return key, buckets, err
}

// KeysToFill implements [blocks.Plan].
func (p *Plan) KeysToFill() (places []int, err error) {
	for i, key := range p.Keys {
		if eval.CanFill(key.Expr) {
			places = append(places, i)
		}
	}
	if len(places) == 0 {
		return nil, errors.New("--fill needs a key that is a bucket or a bin, such as bucket(time,'5m') or bin(ms,50)")
	}
	for _, i := range places {
		if other := p.dependentKey(i); other != nil {
			return nil, fmt.Errorf("--fill would make rows that cannot occur, as %s and %s are made from the same value; group by only one of them", p.Keys[i].Name, other.Name)
		}
	}
	return places, nil
}

// A Period is the times that --since and --until keep. Either end may be nil.
type Period struct {
	Of           *syntax.Expr // a row's time
	Since, Until *time.Time
}

// WholeBuckets implements [blocks.Plan].
func (p *Plan) WholeBuckets(key int) (first, last int64) {
	first, last = math.MaxInt64, math.MinInt64
	e, period := p.Keys[key].Expr, p.Period
	if period.Of == nil || !eval.IsBucket(e) || !strings.EqualFold(eval.Unconverted(e.Args[0]).String(), eval.Unconverted(period.Of).String()) {
		return first, last
	}
	buckets, _ := eval.Buckets(e, p.Zone) // it has compiled
	if period.Since != nil {
		first = buckets.Next(buckets.Start(period.Since.Add(-time.Nanosecond).Unix()))
	}
	if period.Until != nil {
		last = buckets.Start(buckets.Start(period.Until.Unix()) - 1)
	}
	return first, last
}

// dependentKey returns a key that cannot have every value in every bucket or bin of another, or nil.
func (p *Plan) dependentKey(key int) *Item {
	for i, other := range p.Keys {
		if i != key && dependsOn(other.Expr, p.Keys[key].Expr) {
			return &other
		}
	}
	return nil
}

// Edges implements [blocks.Plan].
func (p *Plan) Edges(key int, present []decimal.Decimal, most int) (iter.Seq[decimal.Decimal], error) {
	e := p.Keys[key].Expr
	edges, err := eval.Edges(e, p.Zone, present)
	if err != nil {
		return nil, err
	}
	first, last, count := present[0], present[len(present)-1], 0
	for edge := range edges {
		if count++; count > most {
			return nil, nil
		}
		// Edges may have a thousand digits, so equal bins are counted from the width of the first.
		if count == 2 && eval.IntervalsOf(e.Text) == eval.EqualBins {
			if last.Sub(first).Cmp(edge.Sub(first).Mul(decimal.New(int64(most), 0))) >= 0 {
				return nil, nil
			}
			break
		}
	}
	return edges, nil
}
