package result

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/aggregate/internal/eval"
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
