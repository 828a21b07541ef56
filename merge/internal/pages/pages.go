// Package pages reads any table as typed columns, a page of rows at a time.
package pages

import (
	"time"
	"unsafe"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/typed"
)

// A Table is a render.Table.
type Table interface {
	Columns() []aggregate.Column
	Cell(row, column int) aggregate.Value
}

// A Reader is a Table that holds typed columns already.
type Reader interface {
	ReadPage(page *typed.Page, from, to int) error
	RowSize() int // about how many bytes a row takes
}

// Read fills a page with rows of t that start at from: at least one, and none at
// or past to. A column may have another kind in another page, as a key has in the
// row of totals. Several goroutines may read at once.
func Read(page *typed.Page, t Table, from, to int) error {
	if reader, ok := t.(Reader); ok {
		return reader.ReadPage(page, from, to)
	}
	// Cells may differ in kind and zone, so each row is a page of its own.
	page.Reset(make([]typed.Kind, len(t.Columns())))
	page.Rows, page.Zone = 1, time.UTC
	for i := range page.Columns {
		c, v := &page.Columns[i], t.Cell(from, i)
		c.Reset(max(typed.Kind(v.Kind), typed.Text))
		switch v.Kind {
		case aggregate.Missing:
			c.AppendMissing()
		case aggregate.Text:
			c.AppendString(v.Text)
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
		return aggregate.Value{Kind: aggregate.Kind(c.Kind), Number: c.Number(row)}
	default:
		if _, inRange := c.Mean(row); !inRange {
			return aggregate.Value{Kind: aggregate.Float, Number: typed.Quotient(c.Number(row), decimal.New(c.Count(row), 0))}
		}
		return aggregate.Value{Kind: aggregate.Ratio, Number: c.Number(row), Count: c.Count(row)}
	}
}
