package chart

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/rowfold/rowfold/aggregate"
)

// maxSampledTimes is how many different times are kept to find the width of a bucket.
const maxSampledTimes = 100_000

// A Period is the stretch of time that a key covers.
type Period struct {
	Column      int
	First, Last time.Time
	Step        float64 // the seconds from one bucket to the next
	Undated     int     // rows with no time
}

// NewPeriod measures a column that holds some time.
func NewPeriod(r Result, column int) Period {
	origin := r.firstPresent(column).Time
	p := Period{Column: column, First: origin, Last: origin}
	sample := map[float64]struct{}{}
	for row := range r.Groups {
		when := r.Cell(row, column)
		if when.Kind != aggregate.Time {
			p.Undated++
			continue
		}
		if when.Time.Before(p.First) {
			p.First = when.Time
		}
		if when.Time.After(p.Last) {
			p.Last = when.Time
		}
		if len(sample) < maxSampledTimes {
			sample[Seconds(when.Time, origin)] = struct{}{}
		}
	}
	const mostBuckets = 1e15 // so that an int can count them
	p.Step = bucketWidth(slices.Sorted(maps.Keys(sample)))
	if known := r.Columns()[column].Step.Seconds(); known > 0 { // every gap may be several buckets long
		p.Step /= max(math.Round(p.Step/known), 1)
	}
	p.Step = max(p.Step, p.Length()/mostBuckets)
	return p
}

// Length is the seconds from the first time to the last.
func (p Period) Length() float64 { return Seconds(p.Last, p.First) }

// At returns the seconds from the first time to a row's, if it has one.
func (p Period) At(r Result, row int) (at float64, ok bool) {
	when := r.Cell(row, p.Column)
	return Seconds(when.Time, p.First), when.Kind == aggregate.Time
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

// Seconds returns a time as a number. A Duration could not span three centuries.
func Seconds(t, since time.Time) float64 {
	return float64(t.Unix()-since.Unix()) + float64(t.Nanosecond()-since.Nanosecond())/1e9
}

// Ends words the first and last times as briefly as keeps them exact. The last has the zone, unless both are dates.
func (p Period) Ends() (first, last string) {
	layout := time.DateOnly
	for _, t := range []time.Time{p.First, p.Last} {
		switch hour, minute, second := t.Clock(); {
		case t.Nanosecond() != 0:
			layout = time.DateTime + ".999999999"
		case second != 0 && len(layout) < len(time.DateTime):
			layout = time.DateTime
		case hour+minute != 0 && layout == time.DateOnly:
			layout = "2006-01-02 15:04"
		}
	}
	if layout == time.DateOnly {
		return p.First.Format(layout), p.Last.Format(layout)
	}
	first, last = p.First.Format(layout), p.Last.Format(layout+" MST")
	if zone := p.First.Format(" MST"); zone != p.Last.Format(" MST") {
		first += zone
	}
	return first, last
}
