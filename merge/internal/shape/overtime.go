package shape

import (
	"cmp"
	"math"
	"slices"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/blocks"
	"github.com/rowfold/rowfold/internal/times"
	"github.com/rowfold/rowfold/internal/typed"
)

// overTime fills in running and earlier slots. A series is the groups that have the same
// values of some keys, in the order of their buckets.
func (s *shaper) overTime(in stream, derived []blocks.Derived, series []int) (stream, error) {
	if len(derived) == 0 {
		return in, nil
	}
	var running []int
	for _, d := range derived {
		if d.How == blocks.Running {
			running = append(running, d.Slot)
		}
	}
	terms, err := s.withTerms(in, running)
	if err != nil {
		return in, err
	}
	firsts := slices.Repeat([]int64{noBucket}, in.cores)
	sorted, err := s.sort(terms.watched(func(core int, page *typed.Page) error {
		first := firsts[core]
		for row := range page.Rows {
			first = min(first, s.bucketAt(page, row))
		}
		firsts[core] = first
		return nil
	}), plainOrder(append(slices.Clone(series), s.bucketKey)))
	if err != nil {
		return in, err
	}
	empty, err := s.withTerms(s.emptySlots(), s.derivedBy(blocks.Running))
	if err != nil {
		return in, err
	}
	t := timeline{shaper: s, sorted: sorted, derived: derived, series: series, first: slices.Min(firsts), kinds: slices.Clone(terms.kinds)}
	for _, d := range derived {
		if d.How == blocks.Earlier {
			t.kinds[d.Slot] = t.kinds[d.From]
		}
	}
	t.emptyTerms, err = firstRow(empty)
	return stream{t.kinds, 1, t.each}, err
}

// noBucket stands for a missing bucket, which sorts last.
const noBucket = math.MaxInt64

// bucketAt returns the start of a row's bucket.
func (s *shaper) bucketAt(page *typed.Page, row int) int64 {
	if start, _, ok := page.Columns[s.bucketKey].Scaled(row); ok {
		return start
	}
	return noBucket
}

// A timeline is groups that are sorted by series and then by bucket.
type timeline struct {
	*shaper
	sorted     *Sorted
	derived    []blocks.Derived
	series     []int
	kinds      []typed.Kind // once the slots are filled in
	first      int64        // the earliest bucket of any series
	emptyTerms *typed.Page  // a group with no rows, and its terms in the running slots
}

// each shows visit the groups with their slots filled in.
func (t *timeline) each(visit visitor) error {
	out, w := t.newOutput(t.kinds, visit), t.sorted.walk(t.series)
	totals, started := make([]decimal.Decimal, len(t.derived)), make([]bool, len(t.derived))
	lookbacks, readers := t.newLookbacks()
	for index := 0; w.nextSeries() && out.err == nil; {
		clear(totals)
		clear(started)
		for start := index; w.inSeries(); index++ {
			bucket := t.bucketAt(&w.page, w.row)
			for _, l := range lookbacks {
				if err := l.find(bucket, start, index); err != nil {
					return err
				}
			}
			for i, d := range t.derived {
				c, term := &out.Columns[d.Slot], w.column(d.Slot)
				if d.How == blocks.Earlier {
					readers[i].appendEarlier(c, d, w)
					continue
				}
				if !term.IsMissing(w.row) {
					totals[i], started[i] = totals[i].Add(term.Number(w.row)), true
				}
				if started[i] && bucket != noBucket {
					c.AppendNumber(totals[i])
				} else {
					c.AppendMissing()
				}
			}
			w.copyRow(out)
			w.advance()
		}
	}
	return cmp.Or(w.err, out.flush())
}

// A lookback follows a walk through a timeline, some lags behind it.
type lookback struct {
	*timeline
	lags    []times.Lag
	buckets *times.Bucket
	rows    rowReader

	target int64 // the earlier bucket, or noBucket if the result has none
	index  int   // of the last row of the series that is not after the target
	page   *typed.Page
	row    int // in page, which is nil if there is no such row
}

// newLookbacks returns one for each way back, and which of them each derived slot reads.
func (t *timeline) newLookbacks() (all, bySlot []*lookback) {
	bySlot = make([]*lookback, len(t.derived))
	for i, d := range t.derived {
		if d.How != blocks.Earlier {
			continue
		}
		same := slices.IndexFunc(all, func(l *lookback) bool { return slices.Equal(l.lags, d.Lags) })
		if same < 0 {
			_, buckets, _ := t.plan.TimeBucket() // the plan has checked it
			same, all = len(all), append(all, &lookback{timeline: t, lags: d.Lags, buckets: buckets, rows: rowReader{sorted: t.sorted}, index: -1})
		}
		bySlot[i] = all[same]
	}
	return all, bySlot
}

// find looks back from a bucket, among the rows from start up to end.
func (l *lookback) find(bucket int64, start, end int) error {
	l.target, l.page = bucket, nil
	for i := 0; i < len(l.lags) && l.target != noBucket; i++ {
		var exists bool
		if l.target, exists = l.buckets.Before(l.target, l.lags[i]); !exists || l.target < l.first {
			l.target = noBucket
		}
	}
	if l.target == noBucket {
		return nil
	}
	isAfter := func(index int) bool {
		page, row := l.rows.at(index)
		return page == nil || l.bucketAt(page, row) > l.target
	}
	// Targets nearly always move forward, but go back when the clocks do.
	for l.index = max(l.index, start-1); l.index >= start && isAfter(l.index); {
		l.index--
	}
	for l.index+1 < end && !isAfter(l.index+1) {
		l.index++
	}
	if l.index >= start {
		l.page, l.row = l.rows.at(l.index)
	}
	return l.rows.err
}

// appendEarlier appends what a slot holds in the target bucket. If that has no group, it
// is what the slot would hold if the bucket were filled in.
func (l *lookback) appendEarlier(c *typed.Column, d blocks.Derived, now *walk) {
	switch {
	case l.target == noBucket:
		c.AppendMissing()
	case d.From == l.bucketKey:
		c.AppendTime(l.target, 0)
	case l.page != nil && (d.FromHow == blocks.Running || l.bucketAt(l.page, l.row) == l.target):
		c.AppendCell(&l.page.Columns[d.From], l.row)
	case d.FromHow == 0:
		c.AppendCell(&l.emptyTerms.Columns[d.From], 0)
	case d.FromHow == blocks.Sum && !slices.Contains(l.per, l.bucketKey): // all buckets have the same
		c.AppendCell(now.column(d.From), now.row)
	case d.FromHow == blocks.Running && !l.emptyTerms.Columns[d.From].IsMissing(0):
		c.AppendScaled(0, 0)
	default:
		c.AppendMissing()
	}
}
