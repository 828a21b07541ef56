// Package column holds one batch's values on their way from split to fold.
package column

import (
	"math"
	"math/bits"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/batch"
)

// Two values of Numbers.Ints stand for something else.
const (
	Missing = math.MinInt64
	Wide    = math.MinInt64 + 1 // the number is held as a Decimal
)

const (
	// MaxScale is the most decimals that a column's integers stand for. Beyond
	// it, one long fraction would push all ordinary numbers out of 64 bits.
	MaxScale = 9

	// Limit is above the size of every integer, so that two can be added.
	Limit = 1 << 62
)

// Pow10 holds the powers of ten up to MaxScale.
var Pow10 = [MaxScale + 1]int64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9}

// Numbers is a column of exact decimals, nearly always integers at one scale.
// A condition is a column of ones and zeros.
type Numbers struct {
	Ints  []int64 // each over 10^Scale
	Scale int     // only rises, until Forget
	Bound int64   // no integer is further from zero

	Regular bool // no row is Missing or Wide
	Places  int  // the most decimals of any number, until Forget

	Parts []Parts // by row; see PartsAt

	own  []int64
	wide []decimal.Decimal // by row
}

// Start makes room for a batch, whose every row must then be set.
func (n *Numbers) Start(rows int) {
	n.own = batch.Sized(n.own, rows)
	n.Ints, n.Bound, n.Regular = n.own, 0, true
}

// Adopt takes over what a splitter decoded.
func (n *Numbers) Adopt(d *batch.Decoded) {
	n.Ints, n.Scale, n.Bound, n.Regular = d.Values, d.Scale, d.Bound, true
	n.Places = max(n.Places, d.Scale)
}

// Forget resets the scale and places, which earlier batches raised.
func (n *Numbers) Forget() { n.Scale, n.Places = 0, 0 }

// RaiseScale takes on the scale of a cell that has more decimals than the column, and says whether it did.
// The batch must then be decoded again. That spares a small file from having all its rows left to the general parser.
func (n *Numbers) RaiseScale(cell []byte, mark byte) bool {
	d, err := decimal.Parse(cell, mark)
	if err != nil || d.Scale() <= n.Scale || d.Scale() > MaxScale {
		return false
	}
	n.Scale, n.Places = d.Scale(), max(n.Places, d.Scale())
	return true
}

// At returns the number in a row, which must not be missing.
func (n *Numbers) At(row int) decimal.Decimal {
	if n.Ints[row] == Wide {
		return n.wide[row]
	}
	return decimal.New(n.Ints[row], n.Scale)
}

// SetMissing leaves a row without a number.
func (n *Numbers) SetMissing(row int) { n.Ints[row], n.Regular = Missing, false }

// Set puts any number in a row. It may raise the scale of the whole column.
func (n *Numbers) Set(row int, d decimal.Decimal) {
	scale := d.Scale()
	n.Places = max(n.Places, scale)
	if scale > MaxScale {
		n.setWide(row, d)
		return
	}
	if scale > n.Scale {
		n.rescale(scale)
	}
	if v, ok := d.Scaled(n.Scale); ok && -Limit < v && v < Limit {
		n.Ints[row], n.Bound = v, max(n.Bound, v, -v)
	} else {
		n.setWide(row, d)
	}
}

func (n *Numbers) setWide(row int, d decimal.Decimal) {
	if len(n.wide) < len(n.Ints) {
		n.wide = batch.Sized(n.wide, len(n.Ints))
	}
	n.Ints[row], n.wide[row], n.Regular = Wide, d, false
	if row < len(n.Parts) {
		n.Parts[row].Whole = Missing
	}
}

// rescale may meet rows that are not set yet. What it makes of them is overwritten.
func (n *Numbers) rescale(scale int) {
	factor := Pow10[scale-n.Scale]
	for row, v := range n.Ints {
		if v <= Wide {
			continue
		}
		if scaled, ok := Times(v, factor); ok {
			n.Ints[row], n.Bound = scaled, max(n.Bound, scaled, -scaled)
		} else {
			n.setWide(row, n.At(row))
		}
	}
	n.Scale = scale
}

// Times multiplies v by a factor that is not negative, and says whether the
// product is within Limit.
func Times(v, factor int64) (int64, bool) {
	high, low := bits.Mul64(uint64(max(v, -v)), uint64(factor))
	return v * factor, high == 0 && low < Limit
}
