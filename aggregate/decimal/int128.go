package decimal

import (
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"
)

// An int128 is a signed integer in two's complement.
type int128 struct {
	lo uint64
	hi int64
}

var minInt128 = int128{hi: math.MinInt64}

// maxPow10 is the largest power of ten that fits in an int64.
const maxPow10 = 18

var pow10 = [maxPow10 + 1]int64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18,
}

func bigPow10(n int) *big.Int {
	if n <= maxPow10 {
		return big.NewInt(pow10[n])
	}
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil)
}

func extend(x int64) int128 { return int128{uint64(x), x >> 63} }

func magnitude(x int64) uint64 { return uint64(x ^ x>>63 - x>>63) }

func (x int128) isInt64() bool { return x.hi == int64(x.lo)>>63 }

func (x int128) neg() int128 {
	lo, borrow := bits.Sub64(0, x.lo, 0)
	return int128{lo, -x.hi - int64(borrow)}
}

// negIf returns -x if sign is negative, without a branch: signs in data are unpredictable.
func (x int128) negIf(sign int64) int128 {
	mask := sign >> 63
	lo, borrow := bits.Sub64(x.lo^uint64(mask), uint64(mask), 0)
	return int128{lo, x.hi ^ mask - mask - int64(borrow)}
}

// abs returns the two halves of x's magnitude.
func (x int128) abs() (hi, lo uint64) {
	x = x.negIf(x.hi)
	return uint64(x.hi), x.lo
}

func (x int128) cmp(y int128) int { return int(y.less(x)) - int(x.less(y)) }

// less returns 1 if x < y, and otherwise 0.
func (x int128) less(y int128) uint64 {
	_, borrow := bits.Sub64(x.lo, y.lo, 0)
	_, borrow = bits.Sub64(uint64(x.hi)^1<<63, uint64(y.hi)^1<<63, borrow)
	return borrow
}

func (x int128) add(y int128) (sum int128, ok bool) {
	lo, carry := bits.Add64(x.lo, y.lo, 0)
	hi := x.hi + y.hi + int64(carry)
	return int128{lo, hi}, (x.hi^hi)&(y.hi^hi) >= 0
}

func mul64(x, y int64) int128 {
	hi, lo := bits.Mul64(uint64(x), uint64(y))
	return int128{lo, int64(hi) - x>>63&y - y>>63&x}
}

func (x int128) mul(y int64) (product int128, ok bool) {
	product, ok = x.mulUnsigned(magnitude(y))
	return product.negIf(y), ok && product != minInt128
}

// mulUnsigned is mul for a factor that is not negative. It is small enough to be inlined.
func (x int128) mulUnsigned(y uint64) (product int128, ok bool) {
	middle, lo := bits.Mul64(x.lo, y)
	top, hi := bits.Mul64(uint64(x.hi), y)
	hi, carry := bits.Add64(hi, middle, 0)
	return int128{lo, int64(hi)}, int64(top+carry-uint64(x.hi>>63)&y) == int64(hi)>>63
}

// shift returns x × 10^places.
func (x int128) shift(places int) (product int128, ok bool) {
	if x.isInt64() && uint(places) <= maxPow10 {
		return mul64(int64(x.lo), pow10[places]), true
	}
	for ok = true; ok && places > 0; places -= maxPow10 {
		x, ok = x.mul(pow10[min(places, maxPow10)])
	}
	return x, ok
}

// divide returns the quotient and remainder of x's magnitude by y.
func (x int128) divide(y uint64) (quotient int128, remainder uint64) {
	hi, lo := x.abs()
	if hi >= y {
		quotient.hi, hi = int64(hi/y), hi%y
	}
	quotient.lo, remainder = bits.Div64(hi, lo, y)
	return quotient, remainder
}

func (x int128) big() *big.Int {
	if x.isInt64() {
		return big.NewInt(int64(x.lo))
	}
	z := big.NewInt(x.hi)
	return z.Lsh(z, 64).Add(z, new(big.Int).SetUint64(x.lo))
}

// narrow returns z as an int128, if its magnitude fits in 127 bits.
func narrow(z *big.Int) (int128, bool) {
	if z.BitLen() > 127 {
		return int128{}, false
	}
	var b [16]byte
	z.FillBytes(b[:])
	x := int128{binary.BigEndian.Uint64(b[8:]), int64(binary.BigEndian.Uint64(b[:]))}
	return x.negIf(int64(z.Sign())), true
}
