package aggregate

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/rowfold/rowfold/internal/syntax"
	"github.com/rowfold/rowfold/internal/times"
)

// MaxFilled is the most groups that a result may have after Fill.
const MaxFilled = 10_000_000

// BucketKey returns the place of the one key that is a time bucket, or an error
// that matches [ErrQuery].
func (p *Plan) BucketKey() (int, error) {
	isBucket := func(key item) bool { return key.Expr.Op == syntax.Call && key.Expr.Text == "bucket" }
	i := slices.IndexFunc(p.keys, isBucket)
	if i < 0 || slices.ContainsFunc(p.keys[i+1:], isBucket) {
		return 0, queryError{errors.New("filling in empty buckets needs exactly one key that is a bucket, such as bucket(time,'5m')")}
	}
	return i, nil
}

// Fill adds a group of no rows for each time bucket, from the first to the
// last, that any combination of the other keys lacks.
func (g *Groups) Fill() error {
	p := g.partial
	column, err := p.plan.BucketKey()
	if err != nil {
		return err
	}
	buckets, err := times.NewBucket(p.plan.keys[column].Expr.Args[1].Text, p.plan.zone)
	if err != nil {
		return err
	}
	series, first, last := g.series(column)

	var starts []int64
	for start := first; start <= last; start = buckets.Next(start) {
		if starts = append(starts, start); len(starts)*len(series) > MaxFilled {
			return fmt.Errorf("filling in the buckets from %s to %s would make over the limit of %d rows; widen the buckets, or filter out stray times",
				time.Unix(first, 0).In(p.plan.zone).Format(time.RFC3339), time.Unix(last, 0).In(p.plan.zone).Format(time.RFC3339), MaxFilled)
		}
	}
	var key []byte
	var bucket [timeKeySize]byte
	for _, cells := range series {
		for _, start := range starts {
			cells[column] = bucket[:putTimeKey(&bucket, times.Instant{Sec: start})]
			key = appendKey(key[:0], cells)
			if err := p.measure(p.add(key)); err != nil {
				return err
			}
		}
	}
	return nil
}

// series returns each combination of the keys but the bucket, and the first and last bucket.
func (g *Groups) series(bucket int) (series map[string][][]byte, first, last int64) {
	series, first, last = map[string][][]byte{}, math.MaxInt64, math.MinInt64
	cells := make([][]byte, len(g.keyTypes))
	for group := range g.Span(0, g.Len()) {
		for i := range cells {
			cells[i] = g.Key(group, i)
		}
		if len(cells[bucket]) == 0 {
			continue
		}
		start := readTimeKey(cells[bucket]).Sec
		first, last, cells[bucket] = min(first, start), max(last, start), nil
		if others := appendKey(nil, cells); series[string(others)] == nil {
			series[string(others)] = slices.Clone(cells)
		}
	}
	return series, first, last
}
