package detect

import (
	"math"
	"slices"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/reader/internal/format"
)

func isAmount(cell []byte) bool { return content.Of(format.Amount(cell)).Has(content.Numbers) }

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
	total  decimal.Decimal // what the row in question has

	all, data, group sum   // of every row; of those that are no subtotals; of those since the last subtotal
	subtotals        int   // that were the sums of their groups
	refuted          bool  // a row that is marked as a subtotal was none
	step             int64 // the greatest common divisor of the numbers, in units of the total's last digit
	exceeded, signed bool  // some number is greater than the total; is negative
	previous         float64
	rises            bool // some number is greater than the one above it
}

// units returns the size of a number in units of the total's last digit.
func (c *columnSum) units(value float64) int64 {
	return int64(min(math.Round(math.Abs(value)*math.Pow10(c.total.Scale())), 1e18))
}

// odds estimates how seldom so many numbers add up to the total by chance: the more values that it might
// have had, the more seldom. So 10+20=30 is worth 3, and 10+25+7=42 is worth 168.
func (c *columnSum) odds(s sum) float64 {
	more := float64(min(s.terms-1, 3)) // few numbers are as large as several others together
	factor := more * more
	if c.signed { // unless those cancel out
		factor = min(factor, 2)
	}
	return factor * float64(c.units(c.total.Float64())/max(c.step, 1))
}

// mostLevels allows for SQL's CUBE of three keys.
const mostLevels = 7

// levels returns how many times over the rows add up to the total, if that is twice or more, as it
// is where each level of subtotals repeats them. Otherwise it returns 0. A count such as
// 1 to 6 is a multiple of the next number too, but has just two terms for each level.
func (c *columnSum) levels() float64 {
	levels := math.Round(c.all.value / c.total.Float64())
	if 2 <= levels && levels <= mostLevels && (!c.exceeded || c.signed) && (sum{c.all.value / levels, c.all.terms}).equals(c.total, 2*int(levels)+1) {
		return levels
	}
	return 0
}

// sums tell whether a row holds the sum of some others, or of their last group.
type sums struct {
	columns []columnSum
	width   int // how many cells of the row are numbers

	rows, marked int // all the rows so far, and those that are marked as it is
}

// newSums is given the row, and the column of its label or -1.
func newSums(total row, label int) *sums {
	s := &sums{}
	for column, cell := range total.cells {
		if column == 0 && label > 0 && label < len(total.cells)-1 || !isAmount(cell) {
			continue // a first column may number the rows, and 3 is the sum of 1 and 2
		}
		s.width++
		for _, mark := range []byte{'.', ','} {
			if d, err := decimal.Parse(format.Amount(cell), mark); err == nil {
				s.columns = append(s.columns, columnSum{column: column, mark: mark, total: d})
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
		d, err := decimal.Parse(format.Amount(r.cells[c.column]), c.mark)
		if err != nil {
			continue
		}
		value := d.Float64()
		c.exceeded, c.signed = c.exceeded || value > c.total.Float64(), c.signed || value < 0
		c.rises, c.previous = c.rises || c.all.terms > 0 && value > c.previous, value
		for n := c.units(value); n != 0 && c.step != 1; {
			c.step, n = n, c.step%n
		}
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
// twice: within a few rows, the row's mark has proved common, or each sum has passed its number.
// Only a subtotal of the last group can be told no sooner than at the end.
func (s *sums) mayMatch(mayBeSubtotal bool) bool {
	const enough, enoughForBalance = 20, 200
	return s.rows < enough || !s.isMarkCommon() && (mayBeSubtotal || slices.ContainsFunc(s.columns, func(c columnSum) bool {
		return math.Abs(c.all.value) <= (mostLevels+1)*math.Abs(c.total.Float64()) && (!c.exceeded || c.signed && s.rows < enoughForBalance)
	}))
}

func (s *sums) isMarkCommon() bool { return 2*s.marked > s.rows }

func (s *sums) rise() bool {
	return slices.ContainsFunc(s.columns, func(c columnSum) bool { return c.rises })
}

func (s *sums) hasSubtotals() bool {
	return slices.ContainsFunc(s.columns, func(c columnSum) bool { return c.subtotals > 0 && !c.refuted })
}

// odds multiplies the odds of the columns that match, each under its better mark. It returns how many do.
func (s *sums) odds(ofColumn func(*columnSum) float64) (odds float64, matches int) {
	odds = 1 / float64(max(s.width, 1)) // each column is another chance
	last := -1
	for i := range s.columns {
		if c := &s.columns[i]; c.column != last {
			if n := ofColumn(c); n > 0 {
				odds, matches, last = odds*n, matches+1, c.column
			}
		}
	}
	return odds, matches
}

// asSum returns the odds that the row is a sum. If its label recurs, each of those rows must be one too.
func (s *sums) asSum(recurs bool) (odds float64, matches int) {
	const fewest = 2
	return s.odds(func(c *columnSum) float64 {
		switch {
		case s.isMarkCommon():
		case !recurs && c.all.equals(c.total, fewest):
			return max(c.odds(c.all), 1)
		case !c.refuted && c.data.terms >= fewest && (c.data.equals(c.total, fewest) || c.subtotals > 0 && c.group.equals(c.total, 1)):
			return max(c.odds(c.data), 1)
		}
		return 0
	})
}

// asGrandTotal returns the odds that the row is a sum of rows that have their own subtotals among them.
func (s *sums) asGrandTotal() (odds float64, matches int) {
	return s.odds(func(c *columnSum) float64 { return min(c.levels(), 1) * c.odds(c.all) })
}
