package column

import (
	"math/bits"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/batch"
)

// Parts are a long number cut into pieces that each have its sign: Whole + Fraction/10^18
// + Fine/10^36. They are added piece by piece, so scales never need to be aligned.
type Parts struct{ Whole, Fraction, Fine int64 }

// PartsAt returns the Parts of a Wide row, or nil if it has none.
func (n *Numbers) PartsAt(row int) *Parts {
	if row < len(n.Parts) && n.Parts[row].Whole != Missing {
		return &n.Parts[row]
	}
	return nil
}

// Rank is greater for a greater number, or else equal. It is only for Parts that DecodeLong made.
func (p *Parts) Rank() int64 { return p.Whole<<36 + p.Fraction>>24 }

// partUnit is how many of each part make one of the part before.
const partUnit = 1e18

// Divide starts a batch with what [decimal.Decimal.Quo] makes of a and b, for a sum to read.
// Each row is Missing, or else is Wide and held in Parts alone.
// It reports false if the operands are too long for that.
func (n *Numbers) Divide(a, b *Numbers) bool {
	scale := max(a.Scale, b.Scale)
	toA, toB := Pow10[scale-a.Scale], Pow10[scale-b.Scale]
	if a.Bound > partUnit/toA || b.Bound > partUnit/toB {
		return false
	}
	n.Start(len(a.Ints))
	n.Regular, n.Parts = false, batch.Sized(n.Parts, len(a.Ints))
	divisors, ints, quotients := b.Ints[:len(a.Ints)], n.Ints[:len(a.Ints)], n.Parts[:len(a.Ints)]
	for row, x := range a.Ints {
		y := divisors[row]
		if min(x, y) <= Wide || y == 0 {
			if x == Wide || y == Wide {
				return false
			}
			ints[row] = Missing
			continue
		}
		sign := (x^y)>>63 | 1
		over, under := uint64(max(x, -x)*toA), uint64(max(y, -y)*toB)
		whole, rest := over/under, over%under
		fraction, rest := nextDigits(rest, under, partUnit)
		var fine uint64
		if whole == 0 && fraction < partUnit/10 && rest != 0 {
			fine = fineDigits(fraction, rest, under)
		} else {
			fraction = roundHalfEven(fraction, rest, under)
		}
		ints[row], quotients[row] = Wide, Parts{int64(whole) * sign, int64(fraction) * sign, int64(fine) * sign}
	}
	return true
}

// nextDigits is a step of long division, by as many digits as power has zeros.
func nextDigits(rest, divisor, power uint64) (digits, newRest uint64) {
	hi, lo := bits.Mul64(rest, power)
	return bits.Div64(hi, lo, divisor)
}

func roundHalfEven(digits, rest, divisor uint64) uint64 {
	_, up := bits.Sub64(divisor-rest, rest+digits&1, 0)
	return digits + up
}

// fineDigits goes on past a fraction that starts with zeros, until there are 18 significant digits.
func fineDigits(fraction, rest, divisor uint64) uint64 {
	power, worth := uint64(10), uint64(partUnit/10)
	for fraction*power < partUnit/10 {
		power, worth = power*10, worth/10
	}
	digits, rest := nextDigits(rest, divisor, power)
	return roundHalfEven(digits, rest, divisor) * worth
}

// A PartsSum adds up Parts. Each part is 128 bits wide, so it cannot overflow.
type PartsSum struct{ whole, fraction, fine partSum }

type partSum struct {
	lo uint64
	hi int64
}

func (s *partSum) add(v int64) {
	var carry uint64
	s.lo, carry = bits.Add64(s.lo, uint64(v), 0)
	s.hi += v>>63 + int64(carry)
}

// addTo returns d plus the sum, which is at this scale.
func (s partSum) addTo(d decimal.Decimal, scale int) decimal.Decimal {
	if s.lo != 0 {
		d = d.Add(decimal.New(int64(s.lo), scale))
	}
	if hi := s.hi + int64(s.lo>>63); hi != 0 { // lo was taken as signed
		half := decimal.New(1<<32, 0)
		d = d.Add(decimal.New(hi, scale).Mul(half).Mul(half))
	}
	return d
}

// Add adds a number.
func (s *PartsSum) Add(q *Parts) {
	s.whole.add(q.Whole)
	s.fraction.add(q.Fraction)
	s.fine.add(q.Fine)
}

// AddTo returns d plus the sum.
func (s *PartsSum) AddTo(d decimal.Decimal) decimal.Decimal {
	return s.fine.addTo(s.fraction.addTo(s.whole.addTo(d, 0), decimal.QuoScale), 2*decimal.QuoScale)
}
