package report

import (
	"math"
	"strings"
)

// A grid is a statistic of one series, by time and bin. A histogram's has one time.
type grid struct {
	caption string
	column  int
	cells   []gridCell // time by time, each with all its bins
}

// A gridCell stands for one row, or for several if a chart has no room for each.
type gridCell struct {
	rows  int
	row   int // the first
	value float64
}

// A gridSet is the grids of a result, which all have the same shape.
type gridSet struct {
	grids  []grid
	series *seriesSet
	axis   *binAxis

	times, bins         int
	timesEach, binsEach int // how many buckets and bins one cell takes in
}

// newGridSet makes a grid for each statistic of as many series as there is room for. times may be nil.
func newGridSet(r result, axis *binAxis, times *period, maxBins, maxTimes int) gridSet {
	axes, buckets := []int{axis.column}, 1
	if times != nil {
		axes, buckets = append(axes, times.column), int(math.Round(times.length()/times.step))+1
	}
	s := gridSet{axis: axis, timesEach: divideUp(buckets, maxTimes), binsEach: divideUp(axis.count(), maxBins)}
	s.times, s.bins = divideUp(buckets, s.timesEach), divideUp(axis.count(), s.binsEach)
	s.series = chooseSeries(r, axes, maxCharts/len(r.charted))
	for _, label := range s.series.labels {
		for _, column := range r.charted {
			caption := strings.TrimSuffix(r.name(column)+" · "+label, " · ")
			s.grids = append(s.grids, grid{caption, column, make([]gridCell, s.times*s.bins)})
		}
	}

	for row := range r.groups {
		series, chosen := s.series.of(r, row)
		if !chosen || r.lacksAny(row, axes) {
			continue
		}
		cell := axis.place(r.number(row, axis.column)) / s.binsEach
		if times != nil {
			at, dated := times.at(r, row)
			if !dated {
				continue
			}
			cell += int(math.Round(at/times.step)) / s.timesEach * s.bins
		}
		for i, column := range r.charted {
			s.grids[series*len(r.charted)+i].cells[cell].add(row, r.number(row, column), r.addsUp(column))
		}
	}
	return s
}

func (c *gridCell) add(row int, value float64, addsUp bool) {
	switch {
	case math.IsNaN(value):
		return
	case c.rows == 0:
		c.row, c.value = row, value
	case addsUp:
		c.value = finite(c.value + value)
	default:
		c.value = max(c.value, value)
	}
	c.rows++
}

// values returns the scale of a statistic, which the series share so that they can be compared.
func (s gridSet) values(column int) scale {
	values := fromZero()
	for _, g := range s.grids {
		if g.column == column {
			for _, c := range g.cells {
				values.include(c.value)
			}
		}
	}
	return values
}

// describe words a cell for its tooltip.
func (c gridCell) describe(r result, column int) string {
	if c.rows == 1 {
		return r.label(c.row, r.keys...) + ": " + r.label(c.row, column)
	}
	return r.label(c.row, r.keys...) + " and " + counted(c.rows-1, "neighbour") + ": " + figure(c.value)
}

func (p page) noteGrids(r result, s gridSet) {
	p.noteSeries(r, s.series, "chart")
	const how markup = "Counts and sums are added up, and of any other statistic the greatest is shown."
	switch {
	case s.timesEach > 1 && s.binsEach > 1:
		p.note("Each cell takes in ? and ?. "+how, counted(s.timesEach, "time bucket"), counted(s.binsEach, "bin"))
	case s.timesEach > 1:
		p.note("Each cell takes in ?. "+how, counted(s.timesEach, "time bucket"))
	case s.binsEach > 1:
		p.note("Bins are drawn ? at a time. "+how, grouped(s.binsEach))
	}
	if s.axis.unbinned > 0 {
		p.note("The charts leave out ? with no bin.", counted(s.axis.unbinned, "group"))
	}
}
