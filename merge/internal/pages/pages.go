// Package pages reads any table as typed columns, a page of rows at a time. That is the
// one form in which a result is held and written; a cell is only a view of a page.
package pages

import (
	"errors"
	"strings"
	"time"
	"unsafe"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/typed"
)

// A Table is a render.Table.
type Table interface {
	Columns() []aggregate.Column
	Len() int
	Cell(row, column int) aggregate.Value
}

// Check returns an error if there is no table, or one of its cells could not be read.
func Check(t Table) error {
	if _, isResult := t.(embedder); t == nil || isResult && len(t.Columns()) == 0 {
		return errors.New("there is no table to write")
	}
	if s := sourceOf(t); s != nil {
		return Err(s)
	}
	return nil
}

// RowsIn returns about how many of t's rows fit in so many bytes, from 1 up to most.
func RowsIn(t Table, bytes, most int) int {
	if s := sourceOf(t); s != nil {
		return min(bytes/s.rows.RowSize()+1, most)
	}
	return most
}

// Read fills a page with rows of t that start at from: at least one, and none at
// or past to. A column may have another kind in another page, as a key has in the
// row of totals. Several goroutines may read at once.
func Read(page *typed.Page, t Table, from, to int) error {
	if s := sourceOf(t); s != nil {
		return s.read(page, from, to)
	}
	// Cells may differ in kind and zone, so each row is a page of its own.
	page.Reset(make([]typed.Kind, len(t.Columns())))
	page.Rows, page.Zone = 1, time.UTC
	for i := range page.Columns {
		c, v := &page.Columns[i], t.Cell(from, i)
		c.Reset(max(v.Kind, typed.Text))
		switch v.Kind {
		case aggregate.Missing:
			c.AppendMissing()
		case aggregate.Text:
			c.AppendString(v.Text)
			if v.Numeric {
				c.Explain(meaningOf(v), v.Number)
			}
		case aggregate.Ratio:
			c.AppendRatio(v.Number, v.Count)
		case aggregate.Time:
			c.AppendTime(v.Time.Unix(), v.Time.Nanosecond())
			page.Zone = v.Time.Location()
		default:
			c.AppendNumber(v.Number)
		}
	}
	return nil
}

// meaningOf tells a number that was typed plainly from one whose marks had to be read, such as 1.250,5.
func meaningOf(v aggregate.Value) typed.Meaning {
	if plain, err := decimal.Parse([]byte(v.Text), '.'); err != nil || plain.Cmp(v.Number) != 0 || strings.Contains(v.Text, ",") {
		return typed.MarkedNumber
	}
	return typed.PlainNumber
}

// Text returns a cell of a column of text. It lasts until the page is next filled.
func Text(c *typed.Column, row int) string {
	text := c.Text(row)
	return unsafe.String(unsafe.SliceData(text), len(text))
}

// Value returns one cell of a page. Its Text lasts until the page is next filled.
func Value(page *typed.Page, row, column int) aggregate.Value {
	switch c := &page.Columns[column]; {
	case c.IsMissing(row):
		return aggregate.Value{}
	case c.Kind == typed.Text:
		v := aggregate.Value{Kind: aggregate.Text, Text: Text(c, row)}
		if meaning, value := c.Meaning(row); meaning.IsNumber() {
			v.Numeric, v.Number = true, value
		}
		return v
	case c.Kind == typed.Time:
		return aggregate.Value{Kind: aggregate.Time, Time: c.Time(row, page.Zone)}
	case c.Kind != typed.Ratio:
		return aggregate.Value{Kind: c.Kind, Number: c.Number(row)}
	default:
		if _, inRange := c.Mean(row); !inRange {
			return aggregate.Value{Kind: aggregate.Float, Number: typed.Quotient(c.Number(row), decimal.New(c.Count(row), 0))}
		}
		return aggregate.Value{Kind: aggregate.Ratio, Number: c.Number(row), Count: c.Count(row)}
	}
}
