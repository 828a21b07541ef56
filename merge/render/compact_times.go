package render

import (
	"math"
	"strings"

	"github.com/rowfold/rowfold/merge/internal/chart"
)

// levels are the tops of upright bars, by eighths.
var levels = [9]string{" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"}

// isOverTime says whether upright bars along a time axis can show the result.
func (s compactSection) isOverTime() bool {
	if len(s.Stats) == 0 || len(s.Charted) < len(s.Stats) || s.TimeColumn() < 0 {
		return false
	}
	for row := range s.Groups {
		for _, column := range s.Charted {
			if s.Number(row, column) < 0 {
				return false
			}
		}
	}
	return true
}

// A timeChart is one statistic of one series.
type timeChart struct {
	label, peak styledText
	greatest    float64
	bars        []float64
}

// addTimeCharts draws each statistic of each series to its own scale, beside its peak. Where a
// bar stands for several buckets it is the greatest of them, so that no spike is lost.
func (p *panel) addTimeCharts(s compactSection) {
	times := chart.NewPeriod(s.Result, s.TimeColumn())
	series := chart.ChooseSeries(s.Result, []int{times.Column}, chart.MaxCharts/len(s.Charted))
	charts := newTimeCharts(s, series)
	eachPoint := func(visit func(c *timeChart, row, column int, at float64)) {
		for row := range s.Groups {
			at, dated := times.At(s.Result, row)
			place, chosen := series.Of(s.Result, row)
			for i, column := range s.Charted {
				if dated && chosen && !math.IsNaN(s.Number(row, column)) {
					visit(&charts[place*len(s.Charted)+i], row, column, at)
				}
			}
		}
	}
	eachPoint(func(c *timeChart, row, column int, _ float64) {
		if n := s.Number(row, column); n > c.greatest || c.peak.text == "" {
			c.greatest, c.peak = n, styledText{"peak " + Escape(s.Label(row, column)), faint}
		}
	})

	labelWidth, peakWidth := 0, 0
	for _, c := range charts {
		labelWidth, peakWidth = max(labelWidth, min(widthOf(c.label), p.width/4)), max(peakWidth, widthOf(c.peak))
	}
	const widestBucket = 6
	buckets := math.Round(times.Length()/times.Step) + 1
	width := max(p.width-labelWidth-peakWidth-2*gap, 1)
	if buckets < float64(width) { // Each takes a whole number of columns.
		width = int(buckets) * min(width/int(buckets), widestBucket)
	}
	for i := range charts {
		charts[i].bars = make([]float64, width)
	}
	eachPoint(func(c *timeChart, row, column int, at float64) {
		bucket := math.Round(at / times.Step)
		from := min(int(bucket*float64(width)/buckets), width-1)
		for i := from; i < max(from+1, min(int((bucket+1)*float64(width)/buckets), width)); i++ {
			c.bars[i] = max(c.bars[i], s.Number(row, column))
		}
	})

	if s.title != "" {
		p.addLine(styledText{s.title, bold + cyan})
	}
	height := min(max(6/len(charts), 1), 3)
	for _, c := range charts {
		for line := height - 1; line > 0; line-- {
			p.addLine(blank(labelWidth+gap), styledText{c.line(line, height), cyan})
		}
		label := c.label.cut(labelWidth)
		p.addLine(label, blank(labelWidth-widthOf(label)+gap), styledText{c.line(0, height), cyan}, blank(gap), c.peak)
	}
	p.addTimeAxis(times, labelWidth+gap, width)
	if more := series.Candidates - len(series.Labels); more > 0 {
		p.addLine(styledText{"and " + chart.Grouped(more) + " more, with a smaller " + Escape(s.Name(s.Charted[0])), faint})
	}
	if times.Undated > 0 {
		p.addLine(styledText{"and " + chart.Counted(times.Undated, "group") + " with no time", faint})
	}
}

func newTimeCharts(s compactSection, series *chart.SeriesSet) []timeChart {
	var charts []timeChart
	for _, label := range series.Labels {
		for _, column := range s.Charted {
			text := label
			if len(s.Keys) == 1 || len(s.Charted) > 1 {
				text = strings.TrimPrefix(label+" "+s.Name(column), " ")
			}
			charts = append(charts, timeChart{label: styledText{text: Escape(text)}})
		}
	}
	return charts
}

// line returns one line of a chart so many high, counted from the bottom. Only zero has no bar.
func (c timeChart) line(line, height int) string {
	var text strings.Builder
	for _, value := range c.bars {
		eighths := 0
		if value > 0 {
			eighths = max(1, int(math.Round(value/c.greatest*float64(8*height))))
		}
		text.WriteString(levels[min(max(eighths-8*line, 0), 8)])
	}
	return text.String()
}

// addTimeAxis puts the first and last times under the ends of the bars, or as near as they fit.
func (p *panel) addTimeAxis(times chart.Period, indent, width int) {
	first, last := times.Ends()
	if space := width - len(first) - len(last); space >= len(" to ") {
		p.addLine(blank(indent), styledText{first, faint}, blank(space), styledText{last, faint})
		return
	}
	both := styledText{first + " to " + last, faint}
	p.addLine(blank(min(indent, p.width-widthOf(both))), both)
}
