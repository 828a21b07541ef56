package report

import (
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/merge/internal/places"
	"github.com/rowfold/rowfold/merge/render"
)

const maxCharts = 8

// A result is a table with its columns sorted by role.
type result struct {
	render.Table
	groups      int // the rows but for that of totals, which would dwarf them in a chart
	rules       []places.Rule
	keys, stats []int
	charted     []int // the first few statistics that hold some number
}

func newResult(t render.Table) result {
	r := result{Table: t, groups: t.Len()}
	if totalled, ok := t.(interface{ HasTotal() bool }); ok && totalled.HasTotal() {
		r.groups--
	}
	for i, column := range t.Columns() {
		r.rules = append(r.rules, places.Readable(column, t.Len(), func(row int) aggregate.Value { return t.Cell(row, i) }))
		if column.Key {
			r.keys = append(r.keys, i)
			continue
		}
		r.stats = append(r.stats, i)
		if v := r.firstPresent(i); len(r.charted) < maxCharts && (places.IsNumeric(v) || v.Numeric) {
			r.charted = append(r.charted, i)
		}
	}
	return r
}

func (r result) firstPresent(column int) aggregate.Value {
	for row := range r.groups {
		if v := r.Cell(row, column); v.Kind != aggregate.Missing {
			return v
		}
	}
	return aggregate.Value{}
}

// timeColumn returns the first key that holds two or more times, or -1.
func (r result) timeColumn() int {
	for _, column := range r.keys {
		first := r.firstPresent(column)
		for row := 0; first.Kind == aggregate.Time && row < r.groups; row++ {
			if v := r.Cell(row, column); v.Kind == aggregate.Time && !v.Time.Equal(first.Time) {
				return column
			}
		}
	}
	return -1
}

// number returns a cell as a finite number, or NaN if it holds none.
func (r result) number(row, column int) float64 { return finite(r.Cell(row, column).Float64()) }

func finite(f float64) float64 { return min(max(f, -math.MaxFloat64), math.MaxFloat64) }

// lacksAny says whether a row has no time or number in one of the columns.
func (r result) lacksAny(row int, columns []int) bool {
	return slices.ContainsFunc(columns, func(column int) bool {
		kind := r.Cell(row, column).Kind
		return kind == aggregate.Missing || kind == aggregate.Text
	})
}

// addsUp says whether a statistic of two groups together is the sum of theirs.
func (r result) addsUp(column int) bool { return r.Columns()[column].Traits().Adds }

// text returns a cell as the table shows it.
func (r result) text(row, column int) string { return r.within(row, column, maxKeyLength) }

// within returns a cell in about limit characters. A number that is too long
// takes an exponent, since cutting it would change its size.
func (r result) within(row, column, limit int) string {
	v := r.Cell(row, column)
	text := string(r.rules[column].Append(nil, v))
	if len(text) > limit && places.IsNumeric(v) {
		if n, ok := new(big.Float).SetString(text); ok {
			return n.Text('g', 6)
		}
	}
	return clip(text, limit)
}

// label returns the cells of some columns as a chart shows them, with a word for a missing one.
func (r result) label(row int, columns ...int) string {
	return joined(columns, " · ", func(column int) string {
		switch v := r.Cell(row, column); {
		case v.Kind == aggregate.Missing:
			return "(missing)"
		case places.IsNumeric(v) && !r.Columns()[column].Key:
			return withCommas(r.within(row, column, maxFigureLength))
		}
		return r.text(row, column)
	})
}

func (r result) name(column int) string { return clip(r.Columns()[column].Name, maxKeyLength) }

func (r result) names(columns []int) string { return joined(columns, ", ", r.name) }

// heading returns the title of the page, such as "count, mean(ms) by host".
func (r result) heading() string {
	const mostNames = 5 // a pivot may have hundreds
	heading := r.names(r.stats[:min(len(r.stats), mostNames)])
	if more := len(r.stats) - mostNames; more > 0 {
		heading += " and " + counted(more, "more column")
	}
	if len(r.keys) > 0 {
		heading += " by " + r.names(r.keys)
	}
	return clip(heading, maxKeyLength)
}

func joined(columns []int, separator string, text func(column int) string) string {
	parts := make([]string, len(columns))
	for i, column := range columns {
		parts[i] = text(column)
	}
	return strings.Join(parts, separator)
}

// largest returns up to limit indexes below n, in descending order of their size.
// Ties go to the earlier index, and NaN comes last.
func largest(n, limit int, size func(i int) float64) []int {
	var best []int
	var sizes []float64
	for i := range n {
		s := size(i)
		if math.IsNaN(s) {
			s = -1
		}
		at := len(best)
		for at > 0 && sizes[at-1] < s {
			at--
		}
		if at < limit {
			kept := min(len(best), limit-1)
			best, sizes = slices.Insert(best[:kept], at, i), slices.Insert(sizes[:kept], at, s)
		}
	}
	return best
}
