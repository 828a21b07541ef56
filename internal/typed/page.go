package typed

import (
	"strconv"
	"time"

	"github.com/rowfold/rowfold/aggregate/decimal"
)

// A Page is some rows of a result, column by column.
type Page struct {
	Columns []Column
	Rows    int
	Zone    *time.Location // in which times are shown
}

// Reset empties the page, gives it columns of these kinds, and keeps its memory.
func (p *Page) Reset(kinds []Kind) {
	if more := len(kinds) - cap(p.Columns); more > 0 {
		p.Columns = append(p.Columns[:cap(p.Columns)], make([]Column, more)...)
	}
	p.Columns, p.Rows = p.Columns[:len(kinds)], 0
	for i, kind := range kinds {
		p.Columns[i].Reset(kind)
	}
}

// AppendTime appends a cell to a column of Time.
func (c *Column) AppendTime(seconds int64, nanos int) {
	if nanos == 0 {
		c.AppendScaled(seconds, 0)
	} else {
		c.AppendNumber(decimal.New(seconds, 0).Add(decimal.New(int64(nanos), 9)))
	}
}

// Time returns a cell of a column of Time, which must not be missing.
func (c *Column) Time(row int, zone *time.Location) time.Time {
	if c.scales[row] == 0 {
		return time.Unix(c.ints[row], 0).In(zone)
	}
	d := c.Number(row)
	seconds, _ := d.Floor().Scaled(0)
	nanos, _ := d.Sub(d.Floor()).Scaled(9)
	return time.Unix(seconds, nanos).In(zone)
}

// Format appends a cell at full precision: numbers in plain decimal, times as
// RFC 3339, and nothing for a missing one.
func (c *Column) Format(dst []byte, row int, zone *time.Location) []byte {
	switch {
	case c.IsMissing(row):
		return dst
	case c.Kind == Text:
		return append(dst, c.Text(row)...)
	case c.Kind == Time:
		return c.Time(row, zone).AppendFormat(dst, time.RFC3339Nano)
	case c.Kind == Ratio:
		if f, inRange := c.Mean(row); inRange {
			return strconv.AppendFloat(dst, f, 'f', -1, 64)
		}
		return Quotient(c.Number(row), decimal.New(c.counts[row], 0)).Append(dst)
	case c.IsFloat(row):
		return strconv.AppendFloat(dst, c.Float64(row), 'f', -1, 64)
	case c.scales[row] == 0:
		return strconv.AppendInt(dst, c.ints[row], 10)
	}
	return c.Number(row).Append(dst)
}

// AppendRow appends a row of a page whose columns are of the same kinds.
func (p *Page) AppendRow(from *Page, row int) {
	for i := range p.Columns {
		p.Columns[i].AppendCell(&from.Columns[i], row)
	}
	p.Rows++
}

// Kinds returns the kind of each column.
func (p *Page) Kinds() []Kind {
	kinds := make([]Kind, len(p.Columns))
	for i := range kinds {
		kinds[i] = p.Columns[i].Kind
	}
	return kinds
}

// TextSize is how many bytes of text the page holds.
func (p *Page) TextSize() (size int) {
	for i := range p.Columns {
		size += len(p.Columns[i].text)
	}
	return size
}
