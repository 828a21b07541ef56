package report

import (
	"math"
	"strings"

	"github.com/rowfold/rowfold/merge/internal/chart"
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
	series *chart.SeriesSet
	axis   *binAxis

	times, bins         int
	timesEach, binsEach int // how many buckets and bins one cell takes in
}

// newGridSet makes a grid for each statistic of as many series as there is room for. times may be nil.
func newGridSet(r chart.Result, axis *binAxis, times *chart.Period, maxBins, maxTimes int) gridSet {
	axes, buckets := []int{axis.column}, 1
	if times != nil {
		axes, buckets = append(axes, times.Column), int(math.Round(times.Length()/times.Step))+1
	}
	s := gridSet{axis: axis, timesEach: divideUp(buckets, maxTimes), binsEach: divideUp(axis.count(), maxBins)}
	s.times, s.bins = divideUp(buckets, s.timesEach), divideUp(axis.count(), s.binsEach)
	s.series = chart.ChooseSeries(r, axes, chart.MaxCharts/len(r.Charted))
	for _, label := range s.series.Labels {
		for _, column := range r.Charted {
			caption := strings.TrimSuffix(r.Name(column)+" · "+label, " · ")
			s.grids = append(s.grids, grid{caption, column, make([]gridCell, s.times*s.bins)})
		}
	}

	for row := range r.Groups {
		series, chosen := s.series.Of(r, row)
		if !chosen || r.LacksAny(row, axes) {
			continue
		}
		cell := axis.place(r.Number(row, axis.column)) / s.binsEach
		if times != nil {
			at, dated := times.At(r, row)
			if !dated {
				continue
			}
			cell += int(math.Round(at/times.Step)) / s.timesEach * s.bins
		}
		for i, column := range r.Charted {
			s.grids[series*len(r.Charted)+i].cells[cell].add(row, r.Number(row, column), r.AddsUp(column))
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
		c.value = chart.Finite(c.value + value)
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
func (c gridCell) describe(r chart.Result, column int) string {
	if c.rows == 1 {
		return r.Label(c.row, r.Keys...) + ": " + r.Label(c.row, column)
	}
	return r.Label(c.row, r.Keys...) + " and " + chart.Counted(c.rows-1, "neighbour") + ": " + figure(c.value)
}

func (p page) noteGrids(r chart.Result, s gridSet) {
	p.noteSeries(r, s.series, "chart")
	const how markup = "Counts and sums are added up, and of any other statistic the greatest is shown."
	switch {
	case s.timesEach > 1 && s.binsEach > 1:
		p.note("Each cell takes in ? and ?. "+how, chart.Counted(s.timesEach, "time bucket"), chart.Counted(s.binsEach, "bin"))
	case s.timesEach > 1:
		p.note("Each cell takes in ?. "+how, chart.Counted(s.timesEach, "time bucket"))
	case s.binsEach > 1:
		p.note("Bins are drawn ? at a time. "+how, chart.Grouped(s.binsEach))
	}
	if s.axis.unbinned > 0 {
		p.note("The charts leave out ? with no bin.", chart.Counted(s.axis.unbinned, "group"))
	}
}
