package report

import (
	"slices"
	"time"
)

// maxTooltips is the most points in a chart that can each be pointed at.
const maxTooltips = 400

// lines draws a chart over time for each statistic, with a line for each further key.
func (p page) lines(r result, timeColumn int) {
	h := newHistory(r, timeColumn)
	if len(r.keys) > 1 {
		p.put(`<ul class="legend">`)
		for i, s := range h.series {
			p.put(`<li class="key s?">?</li>`, i, s.label)
		}
		p.put("</ul>\n")
	}
	p.put(`<div class="multiples">` + "\n")
	thinned := false
	for _, column := range r.charted {
		lines := make([][]point, len(h.series))
		for i, s := range h.series {
			points := h.points(r, s, column)
			lines[i] = h.thin(points)
			thinned = thinned || len(lines[i]) < len(points)
		}
		p.lineChart(r, h, column, lines)
	}
	p.put("</div>\n")

	p.note("From ? to ?.", h.first.Format(time.RFC3339), h.last.Format(time.RFC3339))
	if len(h.series) < h.allSeries {
		p.note("The ? of ? with the greatest total ?.", len(h.series), counted(h.allSeries, "line"), r.name(r.charted[0]))
	}
	if thinned {
		p.note("Long lines show only the lowest and highest value in each of ? slices of time.", slicesOfTime)
	}
	if h.undated > 0 {
		p.note("The charts leave out ? with no time.", counted(h.undated, "group"))
	}
}

func (p page) lineChart(r result, h history, column int, lines [][]point) {
	var y scale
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

	p.put(`<figure class="card lines"><figcaption>?</figcaption><div class="plot">`+"\n", r.name(column))
	p.verticalAxis(ticks)
	p.put(`<svg role="img" aria-label="?">`, r.name(column))
	for _, t := range ticks {
		p.put(`<line class="grid" x2="100%" y1="?%" y2="?%"/>`, 100-t.at, 100-t.at)
	}
	times := timeTicks(h.first, h.last)
	p.gridLines(times)
	// A path cannot be given in percentages, so it is stretched instead.
	p.put(`<svg viewBox="0 0 100 100" preserveAspectRatio="none">` + "\n")
	for i, line := range slices.Backward(lines) { // The greatest goes on top.
		p.put(`<path class="s?" d="`, i)
		for _, point := range line {
			if point.joined {
				p.put("L?,?", h.x.at(point.at), 100-y.at(point.value))
			} else { // With round caps, a stroke of no length shows a lone point.
				p.put("M?,?h0", h.x.at(point.at), 100-y.at(point.value))
			}
		}
		p.put(`"><title>?</title></path>`+"\n", h.series[i].label)
	}
	p.put("</svg>")
	if points <= maxTooltips {
		for i, line := range lines {
			for _, point := range line {
				p.put(`<circle class="point s?" cx="?%" cy="?%" r="2"><title>?: ?</title></circle>`+"\n",
					i, h.x.at(point.at), 100-y.at(point.value), r.label(point.row, r.keys...), r.label(point.row, column))
			}
		}
	}
	p.put("</svg>\n")
	p.axis(times)
	p.put("</div></figure>\n")
}

func (p page) verticalAxis(ticks []tick) {
	const digitWidth, margin = 7, 8 // in pixels
	longest := 0
	for _, t := range ticks {
		longest = max(longest, len(t.label))
	}
	p.put(`<svg class="vertical" width="?">`, longest*digitWidth+margin)
	for _, t := range ticks {
		p.put(`<text x="?" y="?%">?</text>`, longest*digitWidth, 100-t.at, t.label)
	}
	p.put("</svg>")
}
