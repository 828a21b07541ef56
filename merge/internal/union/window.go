package union

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/rowfold/rowfold/internal/blocks"
	"github.com/rowfold/rowfold/internal/fault"
	"github.com/rowfold/rowfold/internal/partial"
	"github.com/rowfold/rowfold/merge/internal/partition"
)

// bucketOf returns a function that gives the start of a key's time bucket, if it has one.
func bucketOf(plan blocks.Plan) (start func(key []byte) (int64, bool), err error) {
	place, _, err := plan.TimeBucket()
	keys := blocks.CountKeys(plan.Columns())
	return func(key []byte) (int64, bool) {
		cell := blocks.KeyCell(key, place, keys)
		return blocks.ReadTime(cell).Sec, len(cell) > 0
	}, fault.Query(err)
}

// eachBucket shows visit the bucket of each group that has one, and how many rows
// the group has, if the query counts them. No two calls overlap.
func eachBucket(s *partition.Snapshot, visit func(start, rows int64)) error {
	bucket, err := bucketOf(s.Layout.Plan)
	if err != nil {
		return err
	}
	var mutex sync.Mutex
	return s.Each(func(_ int, t blocks.Table) error {
		mutex.Lock()
		defer mutex.Unlock()
		for key, rows := range t.RowCounts() {
			if start, ok := bucket(key); ok {
				visit(start, rows)
			}
		}
		return nil
	})
}

// Buckets is part of [partial.Union]. An error matches [fault.ErrQuery] unless exactly one key is a bucket.
func (u *Union) Buckets() ([]partial.Bucket, error) {
	rows := map[int64]int64{}
	if err := eachBucket(u.snapshot().Snapshot, func(start, count int64) { rows[start] += count }); err != nil {
		return nil, err
	}
	buckets := make([]partial.Bucket, 0, len(rows))
	for _, start := range slices.Sorted(maps.Keys(rows)) {
		bucket := u.BucketAt(time.Unix(start, 0))
		bucket.Rows = rows[start]
		buckets = append(buckets, bucket)
	}
	return buckets, nil
}

// BucketAt is part of [partial.Union]. Buckets must have succeeded.
func (u *Union) BucketAt(t time.Time) partial.Bucket {
	plan := u.plan.Result()
	_, buckets, _ := plan.TimeBucket()
	start, zone := buckets.Start(t.Unix()), plan.Location()
	return partial.Bucket{Start: time.Unix(start, 0).In(zone), End: time.Unix(buckets.Next(start), 0).In(zone)}
}

// DropBefore forgets the groups whose time bucket starts before t. It returns how many
// rows they had, if the query has a count of rows, printed or not. Nothing may be
// finishing or saving u meanwhile.
func (u *Union) DropBefore(t time.Time) (rows int64, err error) {
	u.whole.Lock()
	defer u.whole.Unlock()
	isOld := func(start int64) bool { return time.Unix(start, 0).Before(t) }
	q := u.queries[0]
	s, found := q.store.Snapshot(), false
	err = eachBucket(s, func(start, count int64) {
		if isOld(start) {
			rows, found = rows+count, true
		}
	})
	if err != nil || !found {
		return 0, err
	}
	bucket, _ := bucketOf(s.Layout.Plan)
	old := q.store
	defer old.Close()
	q.store = u.newStore(q.plan)
	return rows, s.CopyTo(q.store, func(dst, key []byte) ([]byte, bool) {
		start, ok := bucket(key)
		return append(dst, key...), !ok || !isOld(start)
	})
}
