package detect

import (
	"bytes"
	"math"
	"slices"
	"unicode"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/content"
)

// withoutUnit trims a currency or a percent sign.
func withoutUnit(cell []byte) []byte {
	return bytes.TrimFunc(cell, func(r rune) bool { return r == '%' || unicode.Is(unicode.Sc, r) || unicode.IsSpace(r) })
}

func isAmount(cell []byte) bool {
	if len(cell) == 0 || 'A' <= cell[0] && cell[0] <= 'z' || bytes.IndexByte(cell, ':') >= 0 { // most words and times
		return false
	}
	return content.Of(withoutUnit(cell)).Has(content.Numbers)
}

// A sum adds up some numbers. Floats will do, as it is only compared with one that may be rounded.
type sum struct {
	value float64
	terms int // that are not zero
}

func (s *sum) add(value float64) {
	if s.value += value; value != 0 {
		s.terms++
	}
}

// equals says whether a number is the sum of at least so many others. One with cents may be
// the sum of numbers that were rounded to be shown.
func (s sum) equals(d decimal.Decimal, terms int) bool {
	value := d.Float64()
	slack := 1e-12 * math.Abs(value)
	if d.Scale() >= 2 && s.terms > 2 {
		slack += min(math.Sqrt(float64(s.terms))*math.Pow10(-d.Scale()), 1e-3*math.Abs(value))
	}
	return s.terms >= terms && value != 0 && math.Abs(s.value-value) <= slack
}

// A columnSum adds up one column, under one decimal mark.
type columnSum struct {
	column int
	mark   byte
	last   decimal.Decimal // what the last row has

	all, data, group sum  // of every row; of those that are no subtotals; of those since the last subtotal
	subtotals        int  // that were the sums of their groups
	refuted          bool // a row that is marked as a subtotal was none
}

// sums tell whether a last row holds the sum of the rows above it, or of their last group.
type sums struct {
	columns []columnSum

	// Nothing but its numbers sets the row apart, so it takes more of them, in all its columns.
	unmarked bool

	rows, marked int // all the rows so far, and those that are marked as the last is
}

// newSums is given the last row, and the column of its label or -1.
func newSums(last row, label int) *sums {
	s := &sums{unmarked: label < 0}
	for column, cell := range last.cells {
		if column == 0 && label > 0 && label < len(last.cells)-1 {
			continue // it numbers the rows, and 3 is the sum of 1 and 2
		}
		for _, mark := range []byte{'.', ','} {
			if d, err := decimal.Parse(withoutUnit(cell), mark); err == nil {
				s.columns = append(s.columns, columnSum{column: column, mark: mark, last: d})
			}
		}
	}
	return s
}

func (s *sums) add(r row, isSubtotal bool) {
	if s.rows++; isSubtotal {
		s.marked++
	}
	for i := range s.columns {
		c := &s.columns[i]
		if c.column >= len(r.cells) {
			continue
		}
		d, err := decimal.Parse(withoutUnit(r.cells[c.column]), c.mark)
		if err != nil {
			continue
		}
		value := d.Float64()
		switch c.all.add(value); {
		case !isSubtotal:
			c.data.add(value)
			c.group.add(value)
		case c.group.equals(d, 1) || c.data.equals(d, 1):
			c.subtotals, c.group = c.subtotals+1, sum{}
		default:
			c.refuted = true
		}
	}
}

// mayMatch is false once there is no need to go on, which spares an ordinary table from being read
// twice: within a few rows, a sum has passed the last row's number, or its mark has proved common.
func (s *sums) mayMatch() bool {
	const enough = 20
	if !s.unmarked {
		return s.rows < enough || !s.isMarkCommon()
	}
	return s.inEveryColumn(func(c columnSum) bool { return math.Abs(c.all.value) < 1.01*math.Abs(c.last.Float64()) })
}

func (s *sums) isMarkCommon() bool { return 2*s.marked > s.rows }

// inEveryColumn says whether a test holds of each column under either mark.
func (s *sums) inEveryColumn(test func(columnSum) bool) bool {
	return !slices.ContainsFunc(s.columns, func(c columnSum) bool {
		return !slices.ContainsFunc(s.columns, func(other columnSum) bool { return other.column == c.column && test(other) })
	})
}

func (s *sums) hasSubtotals() bool {
	return slices.ContainsFunc(s.columns, func(c columnSum) bool { return c.subtotals > 0 && !c.refuted })
}

// match says whether the last row is a sum. If its label recurs, each of those rows must be one too.
func (s *sums) match(recurs bool) bool {
	const fewest, fewestUnmarked = 2, 4
	if s.unmarked {
		return s.mayMatch() && s.inEveryColumn(func(c columnSum) bool { return c.all.equals(c.last, fewestUnmarked) })
	}
	return !s.isMarkCommon() && slices.ContainsFunc(s.columns, func(c columnSum) bool {
		return !recurs && c.all.equals(c.last, fewest) ||
			!c.refuted && c.data.terms >= fewest && (c.data.equals(c.last, fewest) || c.subtotals > 0 && c.group.equals(c.last, 1))
	})
}
