// Package decimal does exact arithmetic on decimal numbers.
//
// Sums of floats depend on the order of their terms; sums of Decimals do not,
// so a file gives the same answer however it is cut up. Numbers of up to 38
// digits are held inline and never allocate. Longer ones widen to [math/big].
package decimal

import (
	"math/big"
	"math/bits"
)

// A Decimal is an immutable number, coefficient / 10^scale. The zero value is 0.
// Compare Decimals with [Decimal.Cmp]: 1.5 and 1.50 differ under ==.
type Decimal struct {
	coef  int128   // the coefficient, unless wide is set
	scale int      // never negative
	wide  *big.Int // the coefficient, only if it does not fit in coef
}

// New returns coef / 10^scale. A negative scale multiplies.
func New(coef int64, scale int) Decimal {
	if scale < 0 {
		return Decimal{coef: extend(coef), scale: scale}.rescale(0)
	}
	return Decimal{coef: extend(coef), scale: scale}
}

// fromBig returns coef / 10^scale, and takes ownership of coef.
func fromBig(coef *big.Int, scale int) Decimal {
	if small, ok := narrow(coef); ok {
		return Decimal{coef: small, scale: scale}
	}
	return Decimal{wide: coef, scale: scale}
}

// bigCoef returns the coefficient, which the caller must not change.
func (d Decimal) bigCoef() *big.Int {
	if d.wide != nil {
		return d.wide
	}
	return d.coef.big()
}

// int64Coef returns the coefficient if it fits.
func (d Decimal) int64Coef() (int64, bool) {
	return int64(d.coef.lo), d.wide == nil && d.coef.isInt64()
}

// rescale returns the same number at a scale no smaller than its own.
func (d Decimal) rescale(scale int) Decimal {
	if scale == d.scale {
		return d
	}
	if d.wide == nil {
		if coef, ok := d.coef.shift(scale - d.scale); ok {
			return Decimal{coef: coef, scale: scale}
		}
	}
	return fromBig(new(big.Int).Mul(d.bigCoef(), bigPow10(scale-d.scale)), scale)
}

// align returns the coefficients of d and e at the larger of their scales, if both fit.
func align(d, e Decimal) (x, y int128, ok bool) {
	x, y, ok = d.coef, e.coef, true
	if d.scale < e.scale {
		x, ok = x.shift(e.scale - d.scale)
	} else if e.scale < d.scale {
		y, ok = y.shift(d.scale - e.scale)
	}
	return x, y, ok && d.wide == nil && e.wide == nil
}

// Scale returns the number of decimal places as typed: 2 for 1.50, 0 for 1e3.
func (d Decimal) Scale() int { return d.scale }

// Sign returns -1, 0 or +1.
func (d Decimal) Sign() int {
	if d.wide != nil {
		return d.wide.Sign()
	}
	return d.coef.cmp(int128{})
}

// Cmp returns -1, 0 or +1 as d is less than, equal to or greater than e.
func (d Decimal) Cmp(e Decimal) int {
	// As in Add, both are multiplied so that no branch asks which has more places.
	scale := max(d.scale, e.scale)
	if byD, byE := uint(scale-d.scale), uint(scale-e.scale); byD+byE <= maxPow10 && d.wide == nil && e.wide == nil {
		x, fitsX := d.coef.mulUnsigned(uint64(pow10[byD]))
		y, fitsY := e.coef.mulUnsigned(uint64(pow10[byE]))
		if fitsX && fitsY {
			return x.cmp(y)
		}
	}
	if x, y, ok := align(d, e); ok {
		return x.cmp(y)
	}
	return d.rescale(scale).bigCoef().Cmp(e.rescale(scale).bigCoef())
}

// Add returns d + e, at the larger of their scales.
func (d Decimal) Add(e Decimal) Decimal {
	// A running sum has the most places. Terms are multiplied up to it even if by 1,
	// since their scales vary too much for a branch to be foreseen.
	if by := d.scale - e.scale; uint(by) <= maxPow10 && d.wide == nil && e.wide == nil {
		term, fits := e.coef.mulUnsigned(uint64(pow10[by]))
		if sum, ok := d.coef.add(term); ok && fits {
			return Decimal{coef: sum, scale: d.scale}
		}
	}
	return d.addAny(e)
}

func (d Decimal) addAny(e Decimal) Decimal {
	scale := max(d.scale, e.scale)
	if x, y, ok := align(d, e); ok {
		if sum, ok := x.add(y); ok {
			return Decimal{coef: sum, scale: scale}
		}
	}
	return fromBig(new(big.Int).Add(d.rescale(scale).bigCoef(), e.rescale(scale).bigCoef()), scale)
}

// Sub returns d - e, at the larger of their scales.
func (d Decimal) Sub(e Decimal) Decimal { return d.Add(e.Neg()) }

// Neg returns -d.
func (d Decimal) Neg() Decimal {
	if d.wide != nil || d.coef == minInt128 {
		return fromBig(new(big.Int).Neg(d.bigCoef()), d.scale)
	}
	return Decimal{coef: d.coef.neg(), scale: d.scale}
}

// Mul returns d × e, at the sum of their scales.
func (d Decimal) Mul(e Decimal) Decimal {
	scale := d.scale + e.scale
	if d.wide == nil && e.wide == nil {
		x, y := d.coef, e.coef
		if !y.isInt64() {
			x, y = y, x
		}
		if x.isInt64() {
			if y.isInt64() {
				return Decimal{coef: mul64(int64(x.lo), int64(y.lo)), scale: scale}
			}
		} else if y.isInt64() {
			if product, ok := x.mul(int64(y.lo)); ok {
				return Decimal{coef: product, scale: scale}
			}
		}
	}
	return fromBig(new(big.Int).Mul(d.bigCoef(), e.bigCoef()), scale)
}

// Scaled returns d × 10^scale, if that is a whole number that fits.
func (d Decimal) Scaled(scale int) (int64, bool) {
	coef, ok := d.int64Coef()
	switch by := scale - d.scale; {
	case ok && uint(by) <= maxPow10:
		product := mul64(coef, pow10[by])
		return int64(product.lo), product.isInt64()
	case ok && uint(-by) <= maxPow10:
		return coef / pow10[-by], coef%pow10[-by] == 0
	case by > maxPow10:
		return 0, d.Sign() == 0
	case by >= 0:
		return 0, false
	default:
		whole, rest := new(big.Int).QuoRem(d.bigCoef(), bigPow10(-by), new(big.Int))
		return whole.Int64(), rest.Sign() == 0 && whole.IsInt64()
	}
}

// Rat returns d as a new fraction.
func (d Decimal) Rat() *big.Rat {
	return new(big.Rat).SetFrac(d.bigCoef(), bigPow10(d.scale))
}

// digitsOf returns the number of digits in n, which is at most 2^63.
func digitsOf(n uint64) int {
	atLeast := min(bits.Len64(n)*1233>>12, maxPow10) // 1233 / 2^12 is nearly log10(2)
	_, below := bits.Sub64(n, uint64(pow10[atLeast]), 0)
	return atLeast + 1 - int(below)
}

// digits returns the number of digits in the coefficient.
func (d Decimal) digits() int {
	if coef, ok := d.int64Coef(); ok {
		return digitsOf(magnitude(coef))
	}
	const log2 = 0.30102999566398
	coef := d.bigCoef()
	n := int(float64(coef.BitLen()) * log2)
	if coef.CmpAbs(bigPow10(n)) >= 0 {
		n++
	}
	return n
}
