package result

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/eval"
	"github.com/rowfold/rowfold/internal/syntax"
	"github.com/rowfold/rowfold/internal/times"
)

// isBucket says whether a key is a bucket of time.
func isBucket(key Item) bool { return key.Expr.Op == syntax.Call && key.Expr.Text == "bucket" }

func (p *Plan) buckets(key int) (*times.Bucket, error) {
	return times.NewBucket(p.Keys[key].Expr.Args[1].Text, p.Zone)
}

// TimeBucket implements [blocks.Plan].
func (p *Plan) TimeBucket() (key int, buckets *times.Bucket, err error) {
	key = slices.IndexFunc(p.Keys, isBucket)
	if key < 0 || slices.ContainsFunc(p.Keys[key+1:], isBucket) {
		return 0, nil, errors.New("a window needs exactly one key that is a bucket, such as bucket(time,'5m')")
	}
	buckets, err = p.buckets(key)
	return key, buckets, err
}

// KeysToFill implements [blocks.Plan].
func (p *Plan) KeysToFill() (places []int, err error) {
	for i, key := range p.Keys {
		if isBucket(key) || eval.IsBin(key.Expr) {
			places = append(places, i)
		}
	}
	if len(places) == 0 {
		return nil, errors.New("--fill needs a key that is a bucket or a bin, such as bucket(time,'5m') or bin(ms,50)")
	}
	for _, i := range places {
		for j, other := range p.Keys {
			if j != i && dependsOn(other.Expr, p.Keys[i]) {
				return nil, fmt.Errorf("--fill would make rows that cannot occur, as %s and %s are made from the same value; group by only one of them", p.Keys[i].Name, other.Name)
			}
		}
	}
	return places, nil
}

// Edges implements [blocks.Plan].
func (p *Plan) Edges(key int, present []decimal.Decimal) (iter.Seq[decimal.Decimal], error) {
	if !isBucket(p.Keys[key]) {
		return eval.BinEdges(p.Keys[key].Expr, present), nil
	}
	buckets, err := p.buckets(key)
	from, _ := present[0].Scaled(0)
	to, _ := present[len(present)-1].Scaled(0)
	return func(yield func(decimal.Decimal) bool) {
		for start := from; start <= to && yield(decimal.New(start, 0)); {
			start = buckets.Next(start)
		}
	}, err
}
