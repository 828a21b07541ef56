package eval

import (
	"bytes"
	"math/bits"
	"slices"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
)

// A mapping is a function of one number.
type mapping struct {
	exact func(decimal.Decimal) decimal.Decimal

	// quick returns the same function on a column's integers and the scale of its
	// results, or nil if it cannot be done in 64 bits.
	quick func(from *column.Numbers) (convert func(int64) int64, scale int)
}

// maxQuick bounds the integers that a mapping is given, and the steps that it
// rounds them to, so that its results are within column.Limit.
const maxQuick = 1e18

func (p *Program) mapNumbers(e *syntax.Expr, m mapping) Numbers {
	source, out := p.Numbers(e), p.newNumbers()
	return func() *column.Numbers {
		n := source()
		convert, scale := m.quick(n)
		isQuick := convert != nil && n.Bound <= maxQuick
		if !isQuick {
			convert, scale = func(int64) int64 { return 0 }, 0
		}
		out.Map(n, scale, convert)
		if isQuick && n.Regular {
			return out
		}
		for row, v := range n.Ints {
			if v == column.Wide || v != column.Missing && !isQuick {
				out.Set(row, m.exact(n.At(row)))
			}
		}
		return out
	}
}

// atAnyScale is the quick form of a function that does not depend on where the point is.
func atAnyScale(convert func(int64) int64) func(*column.Numbers) (func(int64) int64, int) {
	return func(from *column.Numbers) (func(int64) int64, int) { return convert, from.Scale }
}

func (p *Program) negate(e *syntax.Expr) Numbers {
	return p.mapNumbers(e.Args[0], mapping{decimal.Decimal.Neg, atAnyScale(func(v int64) int64 { return -v })})
}

func (p *Program) abs(e *syntax.Expr) Numbers {
	return p.mapNumbers(e.Args[0], mapping{magnitude, atAnyScale(func(v int64) int64 { return max(v, -v) })})
}

func magnitude(d decimal.Decimal) decimal.Decimal {
	if d.Sign() < 0 {
		return d.Neg()
	}
	return d
}

// round takes halves away from zero. Negative places round to tens, hundreds and so on.
func (p *Program) round(e *syntax.Expr) Numbers {
	places := 0
	if len(e.Args) > 1 {
		places = p.wholeSetting(e.Args[1], -decimal.MaxExponent, decimal.MaxExponent)
	}
	step, perStep := decimal.New(1, places), decimal.New(1, -places)
	exact := func(d decimal.Decimal) decimal.Decimal {
		if places >= 0 {
			return d.Round(places)
		}
		return d.Mul(perStep).Round(0).Mul(step)
	}
	return p.mapNumbers(e.Args[0], mapping{exact, inSteps(step, func(v, step int64) int64 {
		return (v + (step/2 ^ v>>63 - v>>63)) / step // half a step is added with the sign of v
	})})
}

// inSteps is the quick form of a function that gives a whole number of steps.
func inSteps(step decimal.Decimal, count func(v, step int64) int64) func(*column.Numbers) (func(int64) int64, int) {
	var factor, divisor int64
	size, _ := step.Scaled(step.Scale())
	convert := func(v int64) int64 { return count(v*factor, divisor) * size }
	return func(from *column.Numbers) (func(int64) int64, int) {
		scale := max(from.Scale, step.Scale())
		if scale > column.MaxScale {
			return nil, 0
		}
		var stepFits bool
		factor = column.Pow10[scale-from.Scale]
		divisor, stepFits = step.Scaled(scale)
		if !stepFits || divisor > maxQuick || from.Bound > maxQuick/factor {
			return nil, 0
		}
		return convert, step.Scale()
	}
}

func stepsBelow(v, step int64) int64 { return v/step + v%step>>63 }

func (p *Program) floor(e *syntax.Expr) Numbers {
	return p.mapNumbers(e.Args[0], mapping{decimal.Decimal.Floor, inSteps(decimal.New(1, 0), stepsBelow)})
}

func (p *Program) bin(e *syntax.Expr) Numbers {
	width, ok := writtenNumber(e.Args[1])
	if !ok || width.Sign() <= 0 {
		p.Fail(e.Args[1], "a bin's width must be a number above zero; for times, use bucket(time, '5m')")
	}
	size, isWhole := width.Scaled(0)
	exact := func(d decimal.Decimal) decimal.Decimal {
		if isWhole { // so the fraction cannot matter
			if v, fits := d.Floor().Scaled(0); fits && -maxQuick < v && v < maxQuick && size < maxQuick {
				return decimal.New(stepsBelow(v, size)*size, 0)
			}
		}
		quotient, _ := d.Quo(width)
		edge := quotient.Floor().Mul(width)
		if edge.Cmp(d) > 0 { // the quotient was rounded up to a whole number
			return edge.Sub(width)
		}
		return edge
	}
	return p.mapNumbers(e.Args[0], mapping{exact, inSteps(width, stepsBelow)})
}

func (p *Program) logbin(e *syntax.Expr) Numbers {
	edges := []int64{0}
	for power := int64(1); power < maxQuick; power *= 10 {
		edges = append(edges, power, 2*power, 5*power)
	}
	edges = append(edges, maxQuick, 2*maxQuick)

	// Edges are at least twice apart, so at most one lies among the numbers of one bit length.
	var below [65]int
	for length := 1; length <= bits.Len64(maxQuick); length++ {
		i, _ := slices.BinarySearch(edges, 1<<(length-1))
		below[length] = i - 1
	}
	place := func(v int64) int {
		i := below[bits.Len64(uint64(v))]
		return i + int(truth(v >= edges[i+1]))
	}
	return p.mapNumbers(e.Args[0], mapping{logEdge, atAnyScale(func(v int64) int64 {
		if v < 0 {
			return -edges[place(-v-1)+1]
		}
		return edges[place(v)]
	})})
}

// logEdge returns the greatest of 0 and ±1, ±2 and ±5 times a power of ten that is not above d.
func logEdge(d decimal.Decimal) decimal.Decimal {
	if d.Sign() == 0 {
		return decimal.Decimal{}
	}
	var buffer [64]byte
	text := magnitude(d).Append(buffer[:0])
	whole, _, _ := bytes.Cut(text, []byte("."))
	first := len(text) - len(bytes.TrimLeft(text, "0."))
	places := max(first, 1) - len(whole)
	digit := [10]int64{0, 1, 2, 2, 2, 5, 5, 5, 5, 5}[text[first]-'0']
	edge := decimal.New(digit*int64(d.Sign()), places)
	if edge.Cmp(d) > 0 {
		return decimal.New(-[6]int64{1: 2, 2: 5, 5: 10}[digit], places)
	}
	return edge
}
