// Package typed holds the columns of a finished result.
package typed

import (
	"math"
	"math/big"

	"github.com/rowfold/rowfold/aggregate/decimal"
)

// A Kind is the type of a column.
type Kind uint8

// The kinds. Any cell may also be missing.
const (
	Text   Kind = iota + 1 // bytes, as they were in the input
	Number                 // exact decimals
	Ratio                  // a decimal over a count, as for a mean
	Float                  // the decimal of the float64 nearest to a root or quotient
	Time                   // seconds since 1970, as a decimal
)

// A Column is one key or statistic of some rows. Cells are appended in order.
type Column struct {
	Kind Kind

	// In a column of Text, ints holds where each cell ends in text. In any other it
	// holds each number's coefficient, its place in wide, or the bits of its float64.
	ints   []int64
	scales []uint8
	counts []int64 // of a Ratio
	wide   []decimal.Decimal
	text   []byte
}

// Three scales stand for something else.
const (
	floatScale   = math.MaxUint8 - 2
	wideScale    = math.MaxUint8 - 1
	missingScale = math.MaxUint8
)

// Reset empties the column, and keeps its memory.
func (c *Column) Reset(kind Kind) {
	*c = Column{kind, c.ints[:0], c.scales[:0], c.counts[:0], c.wide[:0], c.text[:0]}
}

// Len is the number of cells.
func (c *Column) Len() int { return len(c.ints) }

// AppendMissing appends a cell with no value.
func (c *Column) AppendMissing() {
	c.ints = append(c.ints, int64(len(c.text)))
	c.scales = append(c.scales, missingScale)
	if c.Kind == Ratio {
		c.counts = append(c.counts, 0)
	}
}

// AppendText appends a copy of text. Empty text is missing.
func (c *Column) AppendText(text []byte) {
	if len(text) == 0 {
		c.AppendMissing()
		return
	}
	c.text = append(c.text, text...)
	c.ints = append(c.ints, int64(len(c.text)))
	c.scales = append(c.scales, 0)
}

// AppendString appends text that is not missing, even if it is empty.
func (c *Column) AppendString(text string) {
	c.text = append(c.text, text...)
	c.ints = append(c.ints, int64(len(c.text)))
	c.scales = append(c.scales, 0)
}

// AppendScaled appends coefficient / 10^scale, for a scale from 0 to 250.
func (c *Column) AppendScaled(coefficient int64, scale int) {
	c.ints = append(c.ints, coefficient)
	c.scales = append(c.scales, uint8(scale))
}

// AppendNumber appends a number to a column of Number, Float or Time.
func (c *Column) AppendNumber(d decimal.Decimal) {
	if coefficient, fits := d.Scaled(d.Scale()); fits && d.Scale() < floatScale {
		c.AppendScaled(coefficient, d.Scale())
		return
	}
	c.AppendScaled(int64(len(c.wide)), wideScale)
	c.wide = append(c.wide, d)
}

// AppendRatio appends sum / count to a column of Ratio. The count must be above zero.
func (c *Column) AppendRatio(sum decimal.Decimal, count int64) {
	c.AppendNumber(sum)
	c.counts = append(c.counts, count)
}

// AppendQuotient appends over / under to a column of Float. It is missing if under is zero.
func (c *Column) AppendQuotient(over, under decimal.Decimal) {
	if under.Sign() == 0 {
		c.AppendMissing()
	} else if f, inRange := floatQuotient(over, under); inRange {
		c.AppendFloat(f)
	} else {
		c.AppendNumber(Quotient(over, under))
	}
}

// AppendFloat appends a finite number to a column of Float. Its digits are found only if they are asked for.
func (c *Column) AppendFloat(f float64) { c.AppendScaled(int64(math.Float64bits(f)), floatScale) }

// IsFloat says whether a cell is held as a float64, whose shortest decimal it stands for.
func (c *Column) IsFloat(row int) bool { return c.scales[row] == floatScale }

// Quotient rounds over / under to the nearest float64 or, beyond their range, to
// a decimal. A quotient by one is left exact. Under must not be zero.
func Quotient(over, under decimal.Decimal) decimal.Decimal {
	if f, inRange := floatQuotient(over, under); inRange {
		return decimal.FromFloat64(f)
	}
	if under.Cmp(one) == 0 {
		return over
	}
	quotient, _ := over.Quo(under)
	return quotient
}

var one = decimal.New(1, 0)

// floatQuotient reports false for a quotient by one, and for one that no float64 is near.
func floatQuotient(over, under decimal.Decimal) (f float64, ok bool) {
	switch divisor, fits := under.Scaled(under.Scale()); {
	case under.Cmp(one) == 0:
		return 0, false
	case fits && divisor > 0:
		f = decimal.Ratio(shifted(over, under.Scale()), divisor)
	default:
		f, _ = new(big.Rat).Quo(over.Rat(), under.Rat()).Float64()
	}
	return f, f != 0 && !math.IsInf(f, 0)
}

// shifted returns d × 10^places, in as few digits as it can, since short numbers divide quickly.
func shifted(d decimal.Decimal, places int) decimal.Decimal {
	if coefficient, fits := d.Scaled(d.Scale()); fits {
		return decimal.New(coefficient, d.Scale()-places)
	}
	return d.Mul(decimal.New(1, -places))
}

// AppendCell appends a cell of another column of the same kind.
func (c *Column) AppendCell(from *Column, row int) {
	switch scale := from.scales[row]; {
	case scale == missingScale:
		c.AppendMissing()
		return
	case c.Kind == Text:
		c.AppendText(from.Text(row))
		c.Explain(from.Meaning(row))
	case scale == wideScale:
		c.AppendNumber(from.Number(row))
	default:
		c.AppendScaled(from.ints[row], int(scale))
	}
	if c.Kind == Ratio {
		c.counts = append(c.counts, from.counts[row])
	}
}

// IsMissing says whether a cell has no value.
func (c *Column) IsMissing(row int) bool { return c.scales[row] == missingScale }

// Text returns a cell of a column of Text. It must not be changed.
func (c *Column) Text(row int) []byte {
	if row == 0 {
		return c.text[:c.ints[0]]
	}
	return c.text[c.ints[row-1]:c.ints[row]]
}

// Scaled returns a number as coefficient / 10^scale, unless it is missing or too long.
func (c *Column) Scaled(row int) (coefficient int64, scale int, ok bool) {
	return c.ints[row], int(c.scales[row]), c.scales[row] < floatScale
}

// Number returns a cell that is not missing, or the sum of a Ratio.
func (c *Column) Number(row int) decimal.Decimal {
	switch c.scales[row] {
	case wideScale:
		return c.wide[c.ints[row]]
	case floatScale:
		return decimal.FromFloat64(math.Float64frombits(uint64(c.ints[row])))
	}
	return decimal.New(c.ints[row], int(c.scales[row]))
}

// Count returns what the Number of a Ratio is to be divided by.
func (c *Column) Count(row int) int64 { return c.counts[row] }

// Float64 returns the float64 nearest to a cell that is no Text, or NaN if it is missing.
func (c *Column) Float64(row int) float64 {
	const exact = 1 << 53 // one division of two exact floats is correctly rounded
	switch coefficient, scale := c.ints[row], int(c.scales[row]); {
	case scale == missingScale:
		return math.NaN()
	case scale == floatScale:
		return math.Float64frombits(uint64(coefficient))
	case c.Kind == Ratio:
		return decimal.Ratio(c.Number(row), c.counts[row])
	case scale < len(exactPowers) && -exact < coefficient && coefficient < exact:
		return float64(coefficient) / exactPowers[scale]
	}
	return c.Number(row).Float64()
}

var exactPowers = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22}

// Mean returns a cell of a Ratio as a float64, and whether that keeps its size.
func (c *Column) Mean(row int) (f float64, inRange bool) {
	f = c.Float64(row)
	return f, !math.IsInf(f, 0) && (f != 0 || c.Number(row).Sign() == 0)
}
