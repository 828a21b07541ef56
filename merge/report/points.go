package report

import (
	"cmp"
	"slices"

	"github.com/rowfold/rowfold/merge/internal/chart"
)

const (
	// slicesOfTime is about as many as a chart has pairs of pixels.
	slicesOfTime = 400
	maxPoints    = 2 * slicesOfTime

	// stepTolerance is more than the part by which months or days differ in length.
	stepTolerance = 0.6
)

// A point is a value on a line.
type point struct {
	row    int
	at     float64 // in seconds from the start of the period
	value  float64
	joined bool // to the point before it
}

// A timeSlice stands for the points in a short stretch of time. It keeps the
// lowest and the highest, so that spikes survive.
type timeSlice struct {
	count       int
	first, last float64
	low, high   point
}

func (s *timeSlice) add(p point) {
	if s.count == 0 {
		*s = timeSlice{first: p.at, last: p.at, low: p, high: p}
	}
	s.count++
	s.first, s.last = min(s.first, p.at), max(s.last, p.at)
	if p.value < s.low.value {
		s.low = p
	}
	if p.value > s.high.value {
		s.high = p
	}
}

// A line takes any number of points, in any order, in bounded memory.
type line struct {
	count int
	each  []timeSlice // one for each point, as long as there are few
	fixed [slicesOfTime]timeSlice
}

func (l *line) add(p point, times chart.Period) {
	l.fixed[min(int(p.at/times.Length()*slicesOfTime), slicesOfTime-1)].add(p)
	if l.count++; !l.thinned() {
		var own timeSlice
		own.add(p)
		l.each = append(l.each, own)
	}
}

func (l *line) thinned() bool { return l.count > maxPoints }

// points returns those to draw, earliest first. A bucket with no value breaks the line.
func (l *line) points(step float64) []point {
	parts := l.each
	if l.thinned() {
		parts = slices.DeleteFunc(slices.Clone(l.fixed[:]), func(s timeSlice) bool { return s.count == 0 })
	}
	slices.SortFunc(parts, func(a, b timeSlice) int { return cmp.Compare(a.first, b.first) })

	var points []point
	for i, s := range parts {
		follows := i > 0 && s.first-parts[i-1].last <= (1+stepTolerance)*step
		unbroken := s.last-s.first <= (float64(s.count-1)+stepTolerance)*step
		earlier, later := s.low, s.high
		if earlier.at > later.at {
			earlier, later = later, earlier
		}
		if earlier.row == later.row {
			earlier.joined = follows && unbroken
			points = append(points, earlier)
			continue
		}
		earlier.joined, later.joined = follows, unbroken
		points = append(points, earlier, later)
	}
	return points
}
