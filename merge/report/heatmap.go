package report

import (
	"math"
	"slices"

	"github.com/rowfold/rowfold/merge/internal/chart"
)

const (
	maxHeatMapBins  = 44 // five pixels each
	maxHeatMapCells = 20_000
	maxHeatMapTimes = 288 // a day of five minutes

	// shades is the number of them in style.css.
	shades = 8
	// maxCellTooltips is the most cells on a page that can each be pointed at.
	maxCellTooltips = 2000
)

// heatMaps draws time across and bins upward, with a statistic as the shade.
func (p page) heatMaps(r chart.Result, axis *binAxis, timeColumn int) {
	times := chart.NewPeriod(r, timeColumn)
	maps := len(r.Charted)
	if len(r.Keys) > 2 {
		maps = chart.MaxCharts
	}
	room := maxHeatMapCells / maps / min(axis.count(), maxHeatMapBins)
	s := newGridSet(r, axis, &times, maxHeatMapBins, min(room, maxHeatMapTimes))

	// The axis runs on to the end of the last bucket.
	across := timeTicks(times.First, times.Last)
	for i := range across {
		across[i].at *= times.Length() / (times.Step * float64(s.times*s.timesEach))
	}
	filled := 0
	for _, g := range s.grids {
		filled += len(slices.DeleteFunc(slices.Clone(g.cells), gridCell.isBlank))
	}

	p.put(`<div class="multiples">` + "\n")
	for _, g := range s.grids {
		p.heatMap(r, s, g, across, filled <= maxCellTooltips)
	}
	p.put("</div>\n")
	p.notePeriod(times)
	p.noteGrids(r, s)
}

func (c gridCell) isBlank() bool { return c.value == 0 }

func (p page) heatMap(r chart.Result, s gridSet, g grid, across []tick, tooltips bool) {
	values, upward := s.values(g.column), s.axis.ticks(s.bins*s.binsEach)
	p.put(`<figure class="card heat"><figcaption>? <span>by ?</span></figcaption><div class="plot">`+"\n", g.caption, r.Name(s.axis.column))
	p.verticalAxis(upward)
	p.put(`<svg role="img" aria-label="?">`, g.caption)
	p.levelLines(upward)
	p.gridLines(across)
	p.put(`<svg viewBox="0 0 ? ?" preserveAspectRatio="none">`+"\n", s.times, s.bins)
	for shade := range shades {
		// With no tooltips, one path of squares keeps the page small.
		if !tooltips {
			p.put(`<path class="cell h?" d="`, shade)
		}
		for i, c := range g.cells {
			x, y := i/s.bins, s.bins-1-i%s.bins
			switch {
			case c.isBlank() || shadeOf(c.value, values) != shade:
			case tooltips:
				p.put(`<rect class="cell h?" x="?" y="?" width="1" height="1"><title>?</title></rect>`+"\n", shade, x, y, c.describe(r, g.column))
			default:
				p.put("M? ?h1v1h-1z", x, y)
			}
		}
		if !tooltips {
			p.put(`"/>` + "\n")
		}
	}
	p.put("</svg></svg>\n")
	p.axis(across)
	p.put("</div>\n")
	p.shadeLegend(values)
	p.put("</figure>\n")
}

// shadeOf goes by the square root, so that a thin tail shows beside the bulk.
func shadeOf(value float64, values scale) int {
	return min(int(math.Sqrt(values.at(value)/100)*shades), shades-1)
}

// shadeLegend gives the value at each end of the shades, and at their middle.
func (p page) shadeLegend(values scale) {
	p.put(`<p class="shades">`)
	for shade := range shades {
		switch shade {
		case 0:
			p.put("<span>?</span>", figure(values.low))
		case shades / 2:
			p.put("<span>?</span>", figure(values.low*0.75+values.high*0.25))
		}
		p.put(`<i class="h?"></i>`, shade)
	}
	p.put("<span>?</span></p>\n", figure(values.high))
}
