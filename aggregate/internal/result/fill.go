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
		for j, other := range p.Keys {
			if j != i && dependsOn(other.Expr, p.Keys[i].Expr) {
				return nil, fmt.Errorf("--fill would make rows that cannot occur, as %s and %s are made from the same value; group by only one of them", p.Keys[i].Name, other.Name)
			}
		}
	}
	return places, nil
}

// Edges implements [blocks.Plan].
func (p *Plan) Edges(key int, present []decimal.Decimal) (iter.Seq[decimal.Decimal], error) {
	return eval.Edges(p.Keys[key].Expr, p.Zone, present)
}
