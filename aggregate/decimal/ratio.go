package decimal

import (
	"math"
	"math/big"
	"strconv"
)

// FromFloat64 returns the shortest decimal that reads back as f.
// It panics if f is infinite or NaN.
func FromFloat64(f float64) Decimal {
	var buf [32]byte
	d, err := Parse(strconv.AppendFloat(buf[:0], f, 'e', -1, 64), '.')
	if err != nil {
		panic("decimal: " + err.Error())
	}
	return d
}

// Float64 returns the nearest float64, which is infinite if d is beyond their range.
func (d Decimal) Float64() float64 { return Ratio(d, 1) }

// Ratio returns the float64 nearest to sum / count, or NaN if count is zero.
func Ratio(sum Decimal, count int64) float64 {
	if count == 0 {
		return math.NaN()
	}
	// One division of two exact floats is correctly rounded.
	if coef, ok := sum.int64Coef(); ok && sum.scale <= maxPow10 {
		const exact = 1 << 53
		by := mul64(count, pow10[sum.scale])
		if magnitude(coef) <= exact && by.hi == 0 && by.lo <= exact {
			return float64(coef) / float64(int64(by.lo))
		}
	}
	by := New(count, -sum.scale)
	f, _ := new(big.Rat).SetFrac(sum.bigCoef(), by.bigCoef()).Float64()
	return f
}

// RoundRatio returns sum / count to the given places, with ties rounded
// towards +∞. Negative places count as 0. It panics if count is zero.
func RoundRatio(sum Decimal, count int64, places int) Decimal {
	return divide(sum, New(count, 0), max(places, 0), halfUp)
}

// CmpRatios compares a / m with b / n exactly. m and n must be positive.
func CmpRatios(a Decimal, m int64, b Decimal, n int64) int {
	return a.Mul(New(n, 0)).Cmp(b.Mul(New(m, 0)))
}

// SampleStddev returns the sample standard deviation of count values, given
// their sum and the sum of their squares. The variance is exact. Its root is
// rounded once, to the 53 bits of a float64 but with no limit on the exponent,
// and given in the fewest digits that identify it. Fewer than two values give 0.
func SampleStddev(count int64, sum, squares Decimal) Decimal {
	n := New(count, 0)
	spread := n.Mul(squares).Sub(sum.Mul(sum))
	if count < 2 || spread.Sign() <= 0 {
		return Decimal{}
	}
	pairs := n.Mul(New(count-1, -spread.scale))
	root := sqrtRatio(spread.bigCoef(), pairs.bigCoef())
	if f, accuracy := root.Float64(); accuracy == big.Exact {
		return FromFloat64(f)
	}
	return fromPlain(root.Append(nil, 'f', -1))
}

// sqrtRatio returns √(x/y), correctly rounded to 53 bits.
func sqrtRatio(x, y *big.Int) *big.Float {
	// Find at least 56 bits of the root, then one more that is set if any
	// later bit is, so that only a true tie looks like one.
	extra := max(0, 57-(x.BitLen()-y.BitLen())/2)
	square, rest := new(big.Int).Lsh(x, uint(2*extra)), new(big.Int)
	square.QuoRem(square, y, rest)
	root := new(big.Int).Sqrt(square)
	inexact := rest.Sign() != 0 || rest.Mul(root, root).Cmp(square) != 0
	root.Lsh(root, 1)
	if inexact {
		root.SetBit(root, 0, 1)
	}
	f := new(big.Float).SetPrec(53).SetInt(root)
	return f.SetMantExp(f, -extra-1)
}
