package detect

import (
	"bytes"
	"math"
	"slices"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/times"
	"github.com/rowfold/rowfold/internal/token"
	"github.com/rowfold/rowfold/reader/internal/format"
)

// isAmount says whether a cell is something that a table may add up: a number, or a duration.
func isAmount(cell []byte) bool {
	_, isDuration := duration(cell)
	return isDuration || content.Of(format.Amount(cell)).Has(content.Numbers)
}

func parseAmount(cell []byte, mark byte) (decimal.Decimal, error) {
	if d, ok := duration(cell); ok {
		return d, nil
	}
	return decimal.Parse(format.Amount(cell), mark)
}

// duration reads such as 2h30m.
func duration(cell []byte) (milliseconds decimal.Decimal, ok bool) {
	if len(cell) < 2 || !token.IsDigit(cell[0]) || cell[len(cell)-1] < 'a' {
		return milliseconds, false
	}
	milliseconds, err := times.Milliseconds(cell)
	return milliseconds, err == nil
}

// A sum adds up some numbers. Floats will do, as it is only compared with one that may be rounded.
type sum struct {
	value       float64
	terms       int // that are not zero
	count       int
	least, most float64
	places      int // the most that any has after its decimal mark
}

func (s *sum) add(value float64, places int) {
	if s.value += value; value != 0 {
		s.terms++
	}
	if s.count++; s.count == 1 {
		s.least, s.most = value, value
	}
	s.least, s.most, s.places = min(s.least, value), max(s.most, value), max(s.places, places)
}

// rounding is how far the sum of numbers that were rounded to be shown may be from their true sum.
// Each is off by half a unit at most, and the errors of many cancel out.
func (s sum) rounding() float64 {
	n := float64(s.count)
	return min(n/2, math.Sqrt(n)) * math.Pow10(-s.places)
}

// fit says how well a number fits as the sum of at least so many others: 1 if it is exact, 0 if it is
// not their sum, and in between if rounding explains the difference, as in 1.3 + 2.3 = 3.7.
func (s sum) fit(d decimal.Decimal, terms int) float64 {
	const mostError = 0.05 // or any small number would do
	value, unit := d.Float64(), math.Pow10(-d.Scale())
	off, noise := math.Abs(s.value-value), 1e-12*math.Abs(value)
	switch slack := s.rounding() + unit/2; {
	case s.terms < terms || value == 0:
		return 0
	case off <= noise:
		return 1
	case s.terms > 1 && off <= min(slack, mostError*math.Abs(value))+noise:
		return unit / (2 * slack)
	}
	return 0
}

func (s sum) equals(d decimal.Decimal, terms int) bool { return s.fit(d, terms) > 0 }

// oddsOfMean is 0 unless a number is the mean of the others. Then it is how many such values lie between the least and the greatest.
func (s sum) oddsOfMean(d decimal.Decimal) float64 {
	if s.count < 2 {
		return 0
	}
	n, slack := float64(s.count), math.Pow10(-d.Scale())/2
	off := math.Abs(s.value/n-d.Float64()) - 1e-12*math.Abs(d.Float64())
	if off > slack && s.places > 0 {
		slack += s.rounding() / n
	}
	if off > slack {
		return 0
	}
	return (s.most - s.least) / (2 * slack)
}

// A columnSum adds up one column, under one decimal mark.
type columnSum struct {
	column int
	mark   byte
	total  decimal.Decimal // what the row in question has

	all, data, group sum   // of every row; of those that are no subtotals; of those since the last subtotal
	subtotals        int   // that were the sums or means of their groups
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

// fitOfLevels is [sum.fit] for rows that add up to the total twice or more, as they do where each
// level of subtotals repeats them. A count such as 1 to 6 is a multiple of the next number too,
// but has just two terms for each level.
func (c *columnSum) fitOfLevels() float64 {
	levels, once := math.Round(c.all.value/c.total.Float64()), c.all
	once.value /= levels
	if 2 <= levels && levels <= mostLevels && (!c.exceeded || c.signed) && once.equals(c.total, 2*int(levels)+1) {
		return once.fit(c.total, 0)
	}
	return 0
}

// sums tell whether a row holds the sum of some others, or of their last group.
type sums struct {
	columns []columnSum
	width   int // how many cells of the row are numbers

	rows, marked int // all the rows so far, and those that are marked as it is

	// A total shares a date or id with all the rows that it sums up, or has none. A row with its own is data.
	total    row
	ids      []int // the columns where it may have one
	hasOwnID bool
}

func hasDigit(cell []byte) bool { return slices.ContainsFunc(cell, token.IsDigit) }

// areTwoOfAKind says whether cells are different dates, or different ids of one length.
func areTwoOfAKind(a, b []byte) bool {
	return !bytes.Equal(a, b) && hasDigit(b) && (len(a) == len(b) || (content.Of(a) & content.Of(b)).Has(content.Times))
}

// mayHavePeriod says whether any dates of the row may be those of a total's period. It lacks a label: its first cell, or one beside two dates.
func (t *Total) mayHavePeriod() bool {
	dates, lacksLabel := 0, false
	for i, cell := range t.row.cells {
		if isBlank(cell) && i == 0 {
			return true
		}
		lacksLabel = lacksLabel || isBlank(cell) && t.isLabelColumn(i)
		dates += count(content.Of(cell).Has(content.Times))
	}
	return lacksLabel && dates > 1
}

func (t *Total) newSums() *sums {
	s := &sums{total: t.row}
	mayHaveID := !t.mayHavePeriod()
	hasText := slices.ContainsFunc(t.row.cells, func(cell []byte) bool { return !isBlank(cell) && !isAmount(cell) })
	for column, cell := range t.row.cells {
		// A first column may number the rows, and 3 is the sum of 1 and 2.
		if column == 0 && t.column > 0 && t.column < len(t.row.cells)-1 || !isAmount(cell) {
			if mayHaveID && hasText && t.label <= dataLabel && hasDigit(cell) {
				s.ids = append(s.ids, column)
			}
			continue
		}
		s.width++
		for _, mark := range []byte{'.', ','} {
			if d, err := parseAmount(cell, mark); err == nil {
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
	for _, column := range s.ids {
		s.hasOwnID = s.hasOwnID || column < len(r.cells) && areTwoOfAKind(s.total.cells[column], r.cells[column])
	}
	for i := range s.columns {
		c := &s.columns[i]
		if c.column >= len(r.cells) {
			continue
		}
		d, err := parseAmount(r.cells[c.column], c.mark)
		if err != nil {
			continue
		}
		value := d.Float64()
		c.exceeded, c.signed = c.exceeded || value > c.total.Float64(), c.signed || value < 0
		c.rises, c.previous = c.rises || c.all.terms > 0 && value > c.previous, value
		for n := c.units(value); n != 0 && c.step != 1; {
			c.step, n = n, c.step%n
		}
		switch c.all.add(value, d.Scale()); {
		case !isSubtotal:
			c.data.add(value, d.Scale())
			c.group.add(value, d.Scale())
		case c.group.equals(d, 1) || c.data.equals(d, 1) || c.group.oddsOfMean(d) > 0:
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
	if s.hasOwnID {
		return false
	}
	return s.rows < enoughRows || !s.isMarkCommon() && (mayBeSubtotal || slices.ContainsFunc(s.columns, func(c columnSum) bool {
		return math.Abs(c.all.value) <= (mostLevels+1)*math.Abs(c.total.Float64()) && (!c.exceeded || c.signed && s.rows < enoughForBalance)
	}))
}

// How many rows are added up before a sum is ruled out, and how many if some are negative.
const enoughRows, enoughForBalance = 20, 200

// mayReach says whether more rows may yet bring some sum to the row's number.
// A patient search waits longer for negative numbers to bring it back.
func (s *sums) mayReach(patient bool) bool {
	if s.hasOwnID {
		return false
	}
	return patient && s.rows < enoughRows || slices.ContainsFunc(s.columns, func(c columnSum) bool {
		return math.Abs(c.all.value) < math.Abs(c.total.Float64()) || c.all.equals(c.total, 1) || c.signed && (patient || s.rows < enoughRows)
	})
}

func (s *sums) anyEqual() bool {
	return slices.ContainsFunc(s.columns, func(c columnSum) bool { return c.all.equals(c.total, 1) })
}

// markedHoldAll says whether the row, with those that are marked as it is, holds the sum of the rest, wherever they stand.
// With orMore it may hold more, as it does where only the largest parts are listed.
func (s *sums) markedHoldAll(orMore bool) bool {
	return slices.ContainsFunc(s.columns, func(c columnSum) bool {
		marked := s.marked + 1
		over := c.all.value - c.data.value + c.total.Float64() - c.data.value
		slack := min(c.all.rounding(), 0.01*math.Abs(c.data.value))
		return c.data.terms > marked && c.data.value != 0 && (math.Abs(over) <= slack || orMore && !c.signed && over > 0)
	})
}

func (s *sums) isMarkCommon() bool { return 2*s.marked > s.rows }

func (s *sums) rise() bool {
	return slices.ContainsFunc(s.columns, func(c columnSum) bool { return c.rises })
}

// isFiner says whether the row has a number with more decimals than any in its column.
func (s *sums) isFiner() bool {
	return slices.ContainsFunc(s.columns, func(c columnSum) bool { return c.data.count > 0 && c.total.Scale() > c.data.places })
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
			return max(c.odds(c.all)*c.all.fit(c.total, fewest), 1)
		case !c.refuted && c.data.terms >= fewest && (c.data.equals(c.total, fewest) || c.subtotals > 0 && c.group.equals(c.total, 1)):
			return max(c.odds(c.data)*max(c.data.fit(c.total, fewest), c.group.fit(c.total, 1)), 1)
		}
		return 0
	})
}

// asMean returns the odds that the row is the mean of the rows that are not marked as it is, or of their last group.
func (s *sums) asMean() (odds float64, matches int) {
	return s.odds(func(c *columnSum) float64 {
		if isBelowSum := c.subtotals == 1 && c.group.count == 0; isBelowSum || c.refuted || s.isMarkCommon() { // that sum is refused, with better advice
			return 0
		}
		return max(c.data.oddsOfMean(c.total), c.group.oddsOfMean(c.total))
	})
}

// asGrandTotal returns the odds that the row is a sum of rows that have their own subtotals among them.
func (s *sums) asGrandTotal() (odds float64, matches int) {
	return s.odds(func(c *columnSum) float64 { return c.fitOfLevels() * c.odds(c.all) })
}
