package report

import (
	"math"
	"slices"

	"github.com/rowfold/rowfold/merge/internal/chart"
)

// maxSeries is the number of colours in style.css.
const maxSeries = 8

// maxTooltips is the most points in a chart that can each be pointed at.
const maxTooltips = 400

// lines draws a chart over time for each statistic, with a line for each further key.
func (p page) lines(r chart.Result, timeColumn int) {
	times, series := chart.NewPeriod(r, timeColumn), chart.ChooseSeries(r, []int{timeColumn}, maxSeries)
	charts := collectLines(r, times, series)
	if len(r.Keys) > 1 {
		p.put(`<ul class="legend">`)
		for i, label := range series.Labels {
			p.put(`<li class="key s?">?</li>`, i, label)
		}
		p.put("</ul>\n")
	}
	p.put(`<div class="multiples">` + "\n")
	thinned := false
	for i, column := range r.Charted {
		var lines [][]point
		for j := range charts[i] {
			lines, thinned = append(lines, charts[i][j].points(times.Step)), thinned || charts[i][j].thinned()
		}
		p.lineChart(r, times, column, series.Labels, lines)
	}
	p.put("</div>\n")

	p.notePeriod(times)
	p.noteSeries(r, series, "line")
	if thinned {
		p.note("Long lines show only the lowest and highest value in each of ? slices of time.", slicesOfTime)
	}
}

// collectLines returns the line of each series, for each charted statistic.
func collectLines(r chart.Result, times chart.Period, series *chart.SeriesSet) [][]line {
	charts := make([][]line, len(r.Charted))
	for i := range charts {
		charts[i] = make([]line, len(series.Labels))
	}
	for row := range r.Groups {
		at, dated := times.At(r, row)
		place, chosen := series.Of(r, row)
		if !dated || !chosen {
			continue
		}
		for i, column := range r.Charted {
			if value := r.Number(row, column); !math.IsNaN(value) {
				charts[i][place].add(point{row: row, at: at, value: value}, times)
			}
		}
	}
	return charts
}

func (p page) lineChart(r chart.Result, times chart.Period, column int, labels []string, lines [][]point) {
	x, y := scale{0, times.Length(), true}, scale{}
	points := 0
	for _, line := range lines {
		points += len(line)
		for _, point := range line {
			y.include(point.value)
		}
	}
	// Start from zero, unless that would flatten the lines.
	if y.low == y.high || y.low > 0 && y.low < y.high/2 || y.high < 0 && y.high > y.low/2 {
		y.include(0)
	}
	y, ticks := y.roundedWithTicks()

	p.put(`<figure class="card lines"><figcaption>?</figcaption><div class="plot">`+"\n", r.Name(column))
	p.verticalAxis(ticks)
	p.put(`<svg role="img" aria-label="?">`, r.Name(column))
	p.levelLines(ticks)
	across := timeTicks(times.First, times.Last)
	p.gridLines(across)
	// A path cannot be given in percentages, so it is stretched instead.
	p.put(`<svg viewBox="0 0 100 100" preserveAspectRatio="none">` + "\n")
	for i, line := range slices.Backward(lines) { // The greatest goes on top.
		p.put(`<path class="s?" d="`, i)
		for _, point := range line {
			if point.joined {
				p.put("L?,?", x.at(point.at), 100-y.at(point.value))
			} else { // With round caps, a stroke of no length shows a lone point.
				p.put("M?,?h0", x.at(point.at), 100-y.at(point.value))
			}
		}
		p.put(`"><title>?</title></path>`+"\n", labels[i])
	}
	p.put("</svg>")
	if points <= maxTooltips {
		for i, line := range lines {
			for _, point := range line {
				p.put(`<circle class="point s?" cx="?%" cy="?%" r="2"><title>?: ?</title></circle>`+"\n",
					i, x.at(point.at), 100-y.at(point.value), r.Label(point.row, r.Keys...), r.Label(point.row, column))
			}
		}
	}
	p.put("</svg>\n")
	p.axis(across)
	p.put("</div></figure>\n")
}

func (p page) notePeriod(times chart.Period) {
	first, last := times.Ends()
	p.note("From ? to ?.", first, last)
	if times.Undated > 0 {
		p.note("The charts leave out ? with no time.", chart.Counted(times.Undated, "group"))
	}
}

// noteSeries says which series are left out. noun is what a chart draws one as.
func (p page) noteSeries(r chart.Result, s *chart.SeriesSet, noun string) {
	among := chart.Counted(s.Candidates, noun)
	if s.Overflowed {
		among = "the first " + among
	}
	if len(s.Labels) < s.Candidates || s.Overflowed {
		p.note("The ? of ? with the greatest total ?.", len(s.Labels), among, r.Name(r.Charted[0]))
	}
}
