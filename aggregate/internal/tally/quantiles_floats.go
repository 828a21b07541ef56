package tally

import (
	"github.com/rowfold/rowfold/aggregate/decimal"
)

// Long floats, such as 8.746855884504896, share no scale. But one of up to 17
// digits has an integer that sorts as it does: its exponent times 10^17, plus its
// digits, with its sign. So they can go in multisets of their own, as integers.
const (
	floatDigits   = 17
	floatUnit     = 1e17
	leastExponent = -28 // of the power of ten above it; the greatest is floatDigits
)

func toFloating(d decimal.Decimal) (code int64, ok bool) {
	coefficient, ok := d.Scaled(d.Scale())
	digits, exponent := max(coefficient, -coefficient), floatDigits-d.Scale()
	if !ok || uint64(digits) >= floatUnit {
		return 0, false
	}
	for ; digits != 0 && digits < floatUnit/10; digits *= 10 {
		exponent--
	}
	return int64(d.Sign()) * (int64(exponent-leastExponent)*floatUnit + digits), exponent >= leastExponent
}

func fromFloating(code int64) decimal.Decimal {
	exponent := int(max(code/floatUnit, -code/floatUnit)) + leastExponent
	return decimal.New(code%floatUnit, max(floatDigits-exponent, 0))
}
