// Package tabletest makes results for tests of the packages that print them.
package tabletest

import (
	"strings"
	"time"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/aggregate/decimal"
)

// A Row is the cells of one row.
type Row = []aggregate.Value

// A Table is a result held in slices.
type Table struct {
	Header []aggregate.Column
	Rows   []Row
}

// Columns returns the header.
func (t Table) Columns() []aggregate.Column { return t.Header }

// Len returns the number of rows.
func (t Table) Len() int { return len(t.Rows) }

// Cell returns one value.
func (t Table) Cell(row, column int) aggregate.Value { return t.Rows[row][column] }

// New returns a table with n rows, made by row.
func New(header []aggregate.Column, n int, row func(i int) Row) Table {
	t := Table{Header: header}
	for i := range n {
		t.Rows = append(t.Rows, row(i))
	}
	return t
}

// Header returns columns for comma-separated keys and statistics, such as
// "host" and "count,mean(ms)", whose input had so many decimals.
func Header(keys, stats string, decimals int) []aggregate.Column {
	var columns []aggregate.Column
	isComma := func(r rune) bool { return r == ',' }
	for _, name := range strings.FieldsFunc(keys, isComma) {
		columns = append(columns, aggregate.Column{Name: name, Key: true})
	}
	for _, name := range strings.FieldsFunc(stats, isComma) {
		function, _, _ := strings.Cut(name, "(")
		columns = append(columns, aggregate.Column{Name: name, Func: function, Decimals: decimals})
	}
	return columns
}

// Text returns a text value.
func Text(text string) aggregate.Value { return aggregate.Value{Kind: aggregate.Text, Text: text} }

// Time returns a time value.
func Time(t time.Time) aggregate.Value { return aggregate.Value{Kind: aggregate.Time, Time: t} }

// Scaled returns the number n / 10^scale.
func Scaled(n, scale int) aggregate.Value {
	return aggregate.Value{Kind: aggregate.Number, Number: decimal.New(int64(n), scale)}
}

// Number returns the number that text spells. It panics if there is none.
func Number(text string) aggregate.Value {
	n, err := decimal.Parse([]byte(text), '.')
	if err != nil {
		panic(err)
	}
	return aggregate.Value{Kind: aggregate.Number, Number: n}
}

// Mean returns the ratio of a sum to a count.
func Mean(sum string, count int64) aggregate.Value {
	return aggregate.Value{Kind: aggregate.Ratio, Number: Number(sum).Number, Count: count}
}
