package report

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"time"

	"github.com/rowfold/rowfold/aggregate"
)

// maxSeries is the number of colours in style.css.
const maxSeries = 8

// A moment is a row of the result, placed in time.
type moment struct {
	row int
	at  float64 // in seconds from an arbitrary start
}

// A series is the rows that differ only in time, earliest first.
type series struct {
	label   string
	moments []moment
}

// A history is a result arranged for line charts.
type history struct {
	first, last time.Time
	x           scale   // of moments
	step        float64 // the seconds from one bucket to the next
	series      []series
	allSeries   int // with those left out
	undated     int // rows with no time
}

func newHistory(r result, timeColumn int) history {
	var h history
	origin := r.firstPresent(timeColumn).Time
	h.first, h.last = origin, origin
	others := slices.DeleteFunc(slices.Clone(r.keys), func(column int) bool { return column == timeColumn })

	var (
		all    [][]moment
		totals []float64
		times  []float64
		key    []byte
	)
	index := map[string]int{}
	for row := range r.Len() {
		when := r.Cell(row, timeColumn)
		if when.Kind != aggregate.Time {
			h.undated++
			continue
		}
		if when.Time.Before(h.first) {
			h.first = when.Time
		}
		if when.Time.After(h.last) {
			h.last = when.Time
		}
		key = r.appendIdentity(key[:0], row, others)
		i, known := index[string(key)]
		if !known {
			i = len(all)
			index[string(key)] = i
			all, totals = append(all, nil), append(totals, 0)
		}
		at := seconds(when.Time, origin)
		all[i], times = append(all[i], moment{row, at}), append(times, at)
		if value := r.number(row, r.charted[0]); !math.IsNaN(value) {
			totals[i] += math.Abs(value)
		}
	}

	h.x = scale{seconds(h.first, origin), seconds(h.last, origin), true}
	h.step, h.allSeries = bucketWidth(times), len(all)
	for _, i := range largest(len(all), maxSeries, func(i int) float64 { return totals[i] }) {
		slices.SortFunc(all[i], func(a, b moment) int { return cmp.Compare(a.at, b.at) })
		h.series = append(h.series, series{r.label(all[i][0].row, others...), all[i]})
	}
	return h
}

// appendIdentity appends bytes that are equal only for rows that are equal in the given columns.
func (r result) appendIdentity(dst []byte, row int, columns []int) []byte {
	for _, column := range columns {
		v := r.Cell(row, column)
		dst = v.Append(append(dst, byte(v.Kind)))
		dst = binary.LittleEndian.AppendUint32(dst, uint32(len(dst)))
	}
	return dst
}

// bucketWidth returns a short step between the times, which it sorts. It is
// not the very shortest, since a change of clocks can cut one bucket short.
func bucketWidth(times []float64) float64 {
	slices.Sort(times)
	times = slices.Compact(times)
	if len(times) < 2 {
		return 0
	}
	steps := times[:len(times)-1]
	for i := range steps {
		steps[i] = times[i+1] - times[i]
	}
	slices.Sort(steps)
	return steps[len(steps)/10]
}

// A point is a value on a line.
type point struct {
	moment
	value  float64
	joined bool // to the point before it
}

// points returns a series's values in one column. A missing value or an
// absent bucket breaks the line.
func (h history) points(r result, s series, column int) []point {
	// Months differ in length and so do days, but never by this much.
	const gapInSteps = 1.6
	var points []point
	previous := math.Inf(-1)
	for _, m := range s.moments {
		value := r.number(m.row, column)
		if math.IsNaN(value) {
			previous = math.Inf(-1)
			continue
		}
		points = append(points, point{m, value, m.at-previous <= gapInSteps*h.step})
		previous = m.at
	}
	return points
}

// slicesOfTime is about as many as a chart has pairs of pixels.
const slicesOfTime = 400

// thin keeps the lowest and the highest point in each slice of time, so that
// spikes survive. Two points stay joined only if there was no break between them.
func (h history) thin(points []point) []point {
	if len(points) <= 2*slicesOfTime {
		return points
	}
	slice := func(i int) int { return min(int(h.x.at(points[i].at)/100*slicesOfTime), slicesOfTime-1) }
	var kept []point
	next := 0 // the first point after the last one kept
	keep := func(i int) {
		if i < next {
			return
		}
		p := points[i]
		p.joined = !slices.ContainsFunc(points[next:i+1], func(p point) bool { return !p.joined })
		kept, next = append(kept, p), i+1
	}
	for start, end := 0, 0; start < len(points); start = end {
		low, high := start, start
		for ; end < len(points) && slice(end) == slice(start); end++ {
			if points[end].value < points[low].value {
				low = end
			}
			if points[end].value > points[high].value {
				high = end
			}
		}
		keep(min(low, high))
		keep(max(low, high))
	}
	return kept
}
