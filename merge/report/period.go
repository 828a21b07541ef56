package report

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/rowfold/rowfold/aggregate"
)

// maxSampledTimes is how many different times are kept to find the width of a bucket.
const maxSampledTimes = 100_000

// A period is the stretch of time that a key covers.
type period struct {
	column      int
	first, last time.Time
	step        float64 // the seconds from one bucket to the next
	undated     int     // rows with no time
}

func newPeriod(r result, column int) period {
	origin := r.firstPresent(column).Time
	p := period{column: column, first: origin, last: origin}
	sample := map[float64]struct{}{}
	for row := range r.groups {
		when := r.Cell(row, column)
		if when.Kind != aggregate.Time {
			p.undated++
			continue
		}
		if when.Time.Before(p.first) {
			p.first = when.Time
		}
		if when.Time.After(p.last) {
			p.last = when.Time
		}
		if len(sample) < maxSampledTimes {
			sample[seconds(when.Time, origin)] = struct{}{}
		}
	}
	const mostBuckets = 1e15 // so that an int can count them
	p.step = max(bucketWidth(slices.Sorted(maps.Keys(sample))), p.length()/mostBuckets)
	return p
}

// length is the seconds from the first time to the last.
func (p period) length() float64 { return seconds(p.last, p.first) }

// at returns the seconds from the first time to a row's, if it has one.
func (p period) at(r result, row int) (at float64, ok bool) {
	when := r.Cell(row, p.column)
	return seconds(when.Time, p.first), when.Kind == aggregate.Time
}

// bucketWidth returns the mean length of a bucket, given some different times in order.
func bucketWidth(times []float64) float64 {
	if len(times) < 2 {
		return 1
	}
	gaps := make([]float64, len(times)-1)
	for i := range gaps {
		gaps[i] = times[i+1] - times[i]
	}
	slices.Sort(gaps)
	// This is not the very shortest, since a change of clocks can cut one bucket short.
	short := gaps[len(gaps)/10]
	buckets := 0.0
	for _, gap := range gaps {
		buckets += math.Round(gap / short)
	}
	return (times[len(times)-1] - times[0]) / buckets
}

func (p page) notePeriod(times period) {
	p.note("From ? to ?.", times.first.Format(time.RFC3339), times.last.Format(time.RFC3339))
	if times.undated > 0 {
		p.note("The charts leave out ? with no time.", counted(times.undated, "group"))
	}
}
