package union

import (
	"math"
	"sync"
	"time"

	"github.com/rowfold/rowfold/internal/blocks"
	"github.com/rowfold/rowfold/internal/fault"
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

// RowsAhead returns how many rows are in time buckets that the clock has not reached,
// if the query has a count of rows, printed or not.
func (u *Union) RowsAhead() (rows int64, err error) {
	now := time.Now().Unix()
	err = eachBucket(u.snapshot().Snapshot, func(start, count int64) {
		if start > now {
			rows += count
		}
	})
	return rows, err
}

// NewestBucket returns the bounds of the latest time bucket that has a group, if any has.
// It passes over those that the clock has not reached, which one wrong time can make.
// An error matches [fault.ErrQuery] unless exactly one key is a bucket.
func (u *Union) NewestBucket() (start, end time.Time, ok bool, err error) {
	newest, now := int64(math.MinInt64), time.Now().Unix()
	err = eachBucket(u.snapshot().Snapshot, func(start, _ int64) {
		if start <= now {
			newest = max(newest, start)
		}
	})
	if err != nil || newest == math.MinInt64 {
		return start, end, false, err
	}
	plan := u.plan.Result()
	_, buckets, _ := plan.TimeBucket() // eachBucket has checked it
	zone := plan.Location()
	return time.Unix(newest, 0).In(zone), time.Unix(buckets.Next(newest), 0).In(zone), true, nil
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
	return rows, s.CopyTo(q.store, 0, func(dst, key []byte) ([]byte, bool) {
		start, ok := bucket(key)
		return append(dst, key...), !ok || !isOld(start)
	})
}
