// Package chart works out what the charts of a result show, for the HTML report and the
// terminal alike: the roles of its columns, the period that it covers, and its greatest series.
package chart

import (
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/merge/internal/pages"
	"github.com/rowfold/rowfold/merge/internal/places"
)

// MaxCharts is the most statistics of a result that are drawn.
const MaxCharts = 8

// A Result is a table with its columns sorted by role.
type Result struct {
	pages.Table
	Groups      int // the rows but for that of totals, which would dwarf them in a chart
	rules       []places.Rule
	Keys, Stats []int
	Charted     []int // the first few statistics that hold some number
}

// Groups returns how many rows a table has before any row of totals.
func Groups(t pages.Table) int {
	if totalled, ok := t.(interface{ HasTotal() bool }); ok && totalled.HasTotal() {
		return t.Len() - 1
	}
	return t.Len()
}

// Rules returns how to print each column for people: to a precision, if there is one.
func Rules(t pages.Table, precision *int) []places.Rule {
	rules := make([]places.Rule, len(t.Columns()))
	for i, column := range t.Columns() {
		if precision != nil {
			rules[i] = places.Fixed(column, *precision)
		} else {
			rules[i] = places.Readable(column, t.Len(), func(row int) aggregate.Value { return t.Cell(row, i) })
		}
	}
	return rules
}

// NewResult finds the roles of a table's columns. With no precision, numbers are rounded for reading.
func NewResult(t pages.Table, precision *int) Result {
	r := Result{Table: t, Groups: Groups(t), rules: Rules(t, precision)}
	for i, column := range t.Columns() {
		if column.Key {
			r.Keys = append(r.Keys, i)
			continue
		}
		r.Stats = append(r.Stats, i)
		if len(r.Charted) < MaxCharts && r.IsNumeric(i) {
			r.Charted = append(r.Charted, i)
		}
	}
	return r
}

// IsNumeric says whether the first value in a column is a number.
func (r Result) IsNumeric(column int) bool {
	v := r.firstPresent(column)
	return places.IsNumeric(v) || v.Numeric
}

func (r Result) firstPresent(column int) aggregate.Value {
	for row := range r.Groups {
		if v := r.Cell(row, column); v.Kind != aggregate.Missing {
			return v
		}
	}
	return aggregate.Value{}
}

// TimeColumn returns the first key that holds two or more times, or -1.
func (r Result) TimeColumn() int {
	for _, column := range r.Keys {
		first := r.firstPresent(column)
		for row := 0; first.Kind == aggregate.Time && row < r.Groups; row++ {
			if v := r.Cell(row, column); v.Kind == aggregate.Time && !v.Time.Equal(first.Time) {
				return column
			}
		}
	}
	return -1
}

// Number returns a cell as a finite number, or NaN if it holds none.
func (r Result) Number(row, column int) float64 { return Finite(r.Cell(row, column).Float64()) }

// Finite brings an infinity back to the greatest float64.
func Finite(f float64) float64 { return min(max(f, -math.MaxFloat64), math.MaxFloat64) }

// LacksAny says whether a row has no time or number in one of the columns.
func (r Result) LacksAny(row int, columns []int) bool {
	return slices.ContainsFunc(columns, func(column int) bool {
		kind := r.Cell(row, column).Kind
		return kind == aggregate.Missing || kind == aggregate.Text
	})
}

// AddsUp says whether a statistic of two groups together is the sum of theirs.
func (r Result) AddsUp(column int) bool { return r.Columns()[column].Traits().Adds }

// Text returns a cell as the table shows it.
func (r Result) Text(row, column int) string { return r.within(row, column, MaxKeyLength) }

// within returns a cell in about limit characters. A number that is too long
// takes an exponent, since cutting it would change its size.
func (r Result) within(row, column, limit int) string {
	v := r.Cell(row, column)
	text := string(r.rules[column].Append(nil, v))
	if len(text) > limit && places.IsNumeric(v) {
		if n, ok := new(big.Float).SetString(text); ok {
			return n.Text('g', 6)
		}
	}
	return Clip(text, limit)
}

// Label returns the cells of some columns as a chart shows them, with a word for a missing one.
func (r Result) Label(row int, columns ...int) string {
	return Joined(columns, " · ", func(column int) string {
		switch v := r.Cell(row, column); {
		case v.Kind == aggregate.Missing:
			return "(missing)"
		case places.IsNumeric(v) && !r.Columns()[column].Key:
			return WithCommas(r.within(row, column, maxFigureLength))
		}
		return r.Text(row, column)
	})
}

// Name returns a column's name, at a length that can be shown.
func (r Result) Name(column int) string { return Clip(r.Columns()[column].Name, MaxKeyLength) }

// Names lists the names of some columns.
func (r Result) Names(columns []int) string { return Joined(columns, ", ", r.Name) }

// Heading returns a title, such as "count, mean(ms) by host".
func (r Result) Heading() string {
	const mostNames = 5 // a pivot may have hundreds
	heading := r.Names(r.Stats[:min(len(r.Stats), mostNames)])
	if more := len(r.Stats) - mostNames; more > 0 {
		heading += " and " + Counted(more, "more column")
	}
	if len(r.Keys) > 0 {
		heading += " by " + r.Names(r.Keys)
	}
	return Clip(heading, MaxKeyLength)
}

// Joined joins the text of each of some columns.
func Joined(columns []int, separator string, text func(column int) string) string {
	parts := make([]string, len(columns))
	for i, column := range columns {
		parts[i] = text(column)
	}
	return strings.Join(parts, separator)
}

// Largest returns up to limit indexes below n, in descending order of their size.
// Ties go to the earlier index, and NaN comes last.
func Largest(n, limit int, size func(i int) float64) []int {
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
