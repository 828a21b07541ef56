package report

import (
	"math"

	"github.com/rowfold/rowfold/merge/internal/chart"
)

const maxHistogramBins = 120

// histograms draws a column for each bin, in order and with no gaps in the axis.
func (p page) histograms(r chart.Result, axis *binAxis) {
	s := newGridSet(r, axis, nil, maxHistogramBins, 1)
	p.put(`<div class="multiples">` + "\n")
	for _, g := range s.grids {
		p.histogram(r, s, g)
	}
	p.put("</div>\n")
	p.noteGrids(r, s)
}

func (p page) histogram(r chart.Result, s gridSet, g grid) {
	y, ticks := s.values(g.column).roundedWithTicks()
	p.put(`<figure class="card histogram"><figcaption>? <span>by ?</span></figcaption><div class="plot">`+"\n", g.caption, r.Name(s.axis.column))
	p.verticalAxis(ticks)
	p.put(`<svg role="img" aria-label="?">`, g.caption)
	p.levelLines(ticks)
	width := 100 / float64(s.bins)
	for i, c := range g.cells {
		if c.rows == 0 {
			continue
		}
		zero, end := y.at(0), y.at(c.value)
		class := markup("bin")
		if end < zero {
			class = "bin negative"
		}
		const filled = 0.94 // of a bin's width, so that neighbours stand apart
		p.put(`<rect class="?" x="?%" width="?%" y="?%" height="?%"><title>?</title></rect>`+"\n",
			class, width*float64(i), width*filled, 100-max(zero, end), math.Abs(end-zero), c.describe(r, g.column))
	}
	p.put("</svg>\n")
	p.axis(s.axis.ticks(s.bins * s.binsEach))
	p.put("</div></figure>\n")
}
