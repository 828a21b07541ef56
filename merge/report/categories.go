package report

import (
	"cmp"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/rowfold/rowfold/merge/internal/chart"
)

const (
	maxCategories = 30
	maxKeyBeside  = 24 // in characters: a longer key, such as a URL, goes above its mark
)

// categories draws a row for each group: a range if the statistics are a
// minimum, mean and maximum, and a bar for any other.
func (p page) categories(r chart.Result) {
	bars, leading := r.Charted, r.Charted[0]
	spread := spreadColumns(r)
	if spread != nil {
		bars = slices.DeleteFunc(slices.Clone(bars), func(column int) bool { return slices.Contains(spread, column) })
		leading = spread[1]
	}

	rows := chart.Largest(r.Groups, maxCategories, func(row int) float64 { return math.Abs(r.Number(row, leading)) })
	if len(rows) == r.Groups {
		slices.Sort(rows) // All of them fit, so keep the order that was asked for.
	} else {
		slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(r.Number(b, leading), r.Number(a, leading)) })
	}

	p.put(`<div class="multiples">` + "\n")
	if spread != nil {
		p.ranges(r, rows, spread)
	}
	for _, column := range bars {
		p.bars(r, rows, column)
	}
	p.put("</div>\n")
	if len(rows) < r.Groups {
		p.note("The ? of ? whose ? is furthest from zero. <code>--sort</code> and <code>--top</code> choose others.",
			len(rows), chart.Counted(r.Groups, "group"), r.Name(leading))
	}
}

// spreadColumns returns the columns of the minimum, mean and maximum of one
// thing, or nil.
func spreadColumns(r chart.Result) []int {
	spread := []int{-1, -1, -1}
	for _, column := range slices.Backward(r.Charted) { // so that the first of each wins
		switch traits := r.Columns()[column].Traits(); {
		case traits.Least:
			spread[0] = column
		case traits.Mean:
			spread[1] = column
		case traits.Greatest:
			spread[2] = column
		}
	}
	if slices.Contains(spread, -1) {
		return nil
	}
	// Names can be changed with `as`, so the values are the evidence.
	for row := range r.Groups {
		low, mean, high := r.Number(row, spread[0]), r.Number(row, spread[1]), r.Number(row, spread[2])
		ordered := low <= mean && mean <= high
		if absent := math.IsNaN(low) && math.IsNaN(mean) && math.IsNaN(high); !ordered && !absent {
			return nil
		}
	}
	return spread
}

func (p page) bars(r chart.Result, rows []int, column int) {
	p.rowChart(r, "bars", rows, []int{column}, fromZero(), func(row int, x scale) {
		zero, end := x.at(0), x.at(r.Number(row, column))
		class := markup("bar")
		if end < zero {
			class = "bar negative"
		}
		p.put(`<rect class="?" x="?%" width="?%" y="50%" height="14" rx="2"/>`, class, min(zero, end), math.Abs(end-zero))
	})
}

func (p page) ranges(r chart.Result, rows, spread []int) {
	p.rowChart(r, "ranges", rows, spread, scale{}, func(row int, x scale) {
		at := func(i int) float64 { return x.at(r.Number(row, spread[i])) }
		p.put(`<line class="range" x1="?%" x2="?%" y1="50%" y2="50%"/><circle class="mean" cx="?%" cy="50%" r="4.5"/>`, at(0), at(2), at(1))
	})
}

// rowChart draws a line for each row: its keys, a mark on a scale that takes in
// the given columns, and their values.
func (p page) rowChart(r chart.Result, class markup, rows, columns []int, x scale, mark func(row int, x scale)) {
	layout := markup("rows")
	for _, row := range rows {
		if utf8.RuneCountInString(r.Label(row, r.Keys...)) > maxKeyBeside {
			layout = "rows stacked"
		}
		for _, column := range columns {
			x.include(r.Number(row, column))
		}
	}
	x, ticks := x.roundedWithTicks()
	p.put(`<figure class="card ?"><figcaption>?</figcaption><div class="?">`+"\n", class, chart.Joined(columns, " / ", r.Name), layout)
	for _, row := range rows {
		label := r.Label(row, r.Keys...)
		values := chart.Joined(columns, " / ", func(column int) string { return r.Label(row, column) })
		p.put(`<span class="key">?</span><svg role="img"><title>?: ?</title>`, label, label, values)
		p.gridLines(ticks)
		if !math.IsNaN(r.Number(row, columns[0])) {
			mark(row, x)
		}
		p.put(`</svg><span class="value">?</span>`+"\n", values)
	}
	p.axis(ticks)
	p.put("</div></figure>\n")
}
