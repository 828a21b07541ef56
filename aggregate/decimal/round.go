package decimal

import (
	"cmp"
	"math/big"
	"math/bits"
)

// QuoScale is the least number of decimal places, and of significant digits,
// to which [Decimal.Quo] rounds.
const QuoScale = 18

// A rounding says what becomes of a quotient that is not whole.
type rounding uint8

const (
	down     rounding = iota // towards -∞
	halfEven                 // to nearest, ties to even
	halfAway                 // to nearest, ties away from zero
	halfUp                   // to nearest, ties towards +∞
)

// grows says whether an inexact quotient's magnitude is rounded up. half
// compares the dropped fraction with one half.
func (r rounding) grows(negative, odd bool, half int) bool {
	switch {
	case r == down:
		return negative
	case half != 0:
		return half > 0
	case r == halfEven:
		return odd
	default:
		return r == halfAway || !negative
	}
}

// divide returns d / e rounded to the given places. e is not zero.
func divide(d, e Decimal, places int, mode rounding) Decimal {
	// At these scales, the quotient of the coefficients is the result's.
	scale := max(d.scale, e.scale+places)
	d, e = d.rescale(scale), e.rescale(scale-places)
	sign := d.Sign() * e.Sign()

	if divisor, ok := e.int64Coef(); ok && d.wide == nil && d.coef != minInt128 {
		by := magnitude(divisor)
		quotient, rest := d.coef.divide(by)
		if rest != 0 && mode.grows(sign < 0, quotient.lo&1 != 0, cmp.Compare(rest, by-rest)) {
			quotient, _ = quotient.add(extend(1)) // by is at least 2, so there is room
		}
		return Decimal{coef: quotient.negIf(int64(sign)), scale: places}
	}
	by := e.bigCoef()
	quotient, rest := new(big.Int).QuoRem(d.bigCoef(), by, new(big.Int))
	if rest.Sign() != 0 && mode.grows(sign < 0, quotient.Bit(0) != 0, rest.Lsh(rest, 1).CmpAbs(by)) {
		quotient.Add(quotient, big.NewInt(int64(sign)))
	}
	return fromBig(quotient, places)
}

// Quo returns d / e, or false if e is zero. It rounds half to even at
// [QuoScale] places, or further right where that keeps QuoScale significant
// digits, and drops trailing zeros. The result depends on the values of d and
// e, not on their scales.
func (d Decimal) Quo(e Decimal) (quotient Decimal, ok bool) {
	if x, y := d.coef, e.coef; d.wide == nil && e.wide == nil && x.isInt64() && y.isInt64() && x.lo != 0 && y.lo != 0 {
		if quotient, ok = quoShort(int64(x.lo), int64(y.lo), e.scale-d.scale); ok {
			return quotient, true
		}
	}
	if e.Sign() == 0 || d.Sign() == 0 {
		return Decimal{}, e.Sign() != 0
	}
	// Compare the two as if each had its point before its first digit.
	x, y := d.abs(), e.abs()
	x.scale, y.scale = d.digits(), e.digits()
	zeros := (y.scale - e.scale) - (x.scale - d.scale) // after the quotient's point
	if zeros > 0 && x.Cmp(y) >= 0 {
		zeros--
	}
	return divide(d, e, QuoScale+max(zeros, 0), halfEven).trim(), true
}

// quoShort is Quo for x × 10^exponent / y, by long division in steps of 18 digits.
// It avoids branches on the data, and reports false if the quotient needs over 128 bits.
func quoShort(x, y int64, exponent int) (quotient Decimal, ok bool) {
	a, b := magnitude(x), magnitude(y)
	digitsA, digitsB := digitsOf(a), digitsOf(b)
	_, less := bits.Sub64(a*uint64(pow10[maxPow10+1-digitsA]), b*uint64(pow10[maxPow10+1-digitsB]), 0)
	places := QuoScale + max(digitsB-digitsA-exponent-1+int(less), 0)
	shift := places + exponent
	if shift < 0 || shift+digitsA-digitsB >= 38 {
		return quotient, false
	}

	step := min(shift, maxPow10)
	hi, lo := bits.Mul64(a, uint64(pow10[step]))
	hi, rest := hi/b, hi%b
	lo, rest = bits.Div64(rest, lo, b)
	for shift -= step; shift > 0; shift -= step {
		step = min(shift, maxPow10)
		factor := uint64(pow10[step])
		var digits, carry, over uint64
		over, digits = bits.Mul64(rest, factor)
		digits, rest = bits.Div64(over, digits, b)
		over, lo = bits.Mul64(lo, factor)
		lo, carry = bits.Add64(lo, digits, 0)
		hi = hi*factor + over + carry
	}
	_, up := bits.Sub64(b-rest, rest+lo&1, 0) // over a half, or a half and odd
	lo, up = bits.Add64(lo, up, 0)
	hi += up

	// As 2^64 is 1 more than a multiple of 5, the two halves tell whether the last digit is 0.
	for (hi%5+lo%5)%5|lo&1 == 0 && places > 0 {
		if lo&0xff == 0 { // there may be many more
			return Decimal{coef: int128{lo, int64(hi)}.negIf(x ^ y), scale: places}.trim(), true
		}
		lo, _ = bits.Div64(hi%10, lo, 10)
		hi, places = hi/10, places-1
	}
	return Decimal{coef: int128{lo, int64(hi)}.negIf(x ^ y), scale: places}, true
}

func (d Decimal) abs() Decimal {
	if d.Sign() < 0 {
		return d.Neg()
	}
	return d
}

// trim drops the zeros that end d's fraction.
func (d Decimal) trim() Decimal {
	for step := 16; step > 0; {
		if shorter, ok := d.dropZeros(step); ok {
			d = shorter
		} else {
			step /= 2
		}
	}
	return d
}

// dropZeros drops n zeros from the end of d's fraction, if it has that many.
func (d Decimal) dropZeros(n int) (Decimal, bool) {
	switch {
	case n > d.scale:
		return d, false
	case d.wide != nil:
		quotient, rest := new(big.Int).QuoRem(d.wide, bigPow10(n), new(big.Int))
		return fromBig(quotient, d.scale-n), rest.Sign() == 0
	case d.coef.lo&(1<<n-1) != 0: // a multiple of 10^n is one of 2^n
		return d, false
	}
	quotient, rest := d.coef.divide(uint64(pow10[n]))
	return Decimal{coef: quotient.negIf(d.coef.hi), scale: d.scale - n}, rest == 0
}

// Floor returns the greatest whole number that is not above d.
func (d Decimal) Floor() Decimal { return d.round(0, down) }

// Round returns d with at most the given places, rounding half away from zero.
// Negative places count as 0.
func (d Decimal) Round(places int) Decimal { return d.round(max(places, 0), halfAway) }

func (d Decimal) round(places int, mode rounding) Decimal {
	if d.scale <= places {
		return d
	}
	return divide(d, New(1, 0), places, mode)
}
