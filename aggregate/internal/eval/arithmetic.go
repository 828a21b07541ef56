package eval

import (
	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
)

func (p *Program) arithmetic(e *syntax.Expr) Numbers {
	e = dividingLast(e)
	operand := p.Numbers
	if e.Op == syntax.Sub && TypeOf(e.Args[0]) != Number && TypeOf(e.Args[1]) != Number &&
		(p.Seems(e.Args[0]) == Time || p.Seems(e.Args[1]) == Time) {
		operand = p.Seconds
	}
	if reciprocal, ok := shortReciprocal(e.Args[1]); ok && e.Op == syntax.Div {
		return p.divideBy(operand(e.Args[0]), p.Constant(e.Args[1]), reciprocal)
	}
	left, right, out := operand(e.Args[0]), operand(e.Args[1]), p.newNumbers()
	return func() *column.Numbers {
		a, b := left(), right()
		out.Start(p.rows)
		onDecimals(e.Op, a, b, out, onIntegers(e.Op, a, b, out))
		return out
	}
}

// IsQuotient says whether e is a division whose results are likely to be long.
func IsQuotient(e *syntax.Expr) bool { return isLongDivision(dividingLast(e)) }

func isLongDivision(e *syntax.Expr) bool {
	if e.Op != syntax.Div {
		return false
	}
	_, isShort := shortReciprocal(e.Args[1])
	return !isShort
}

// Terms is like Numbers, for a caller that only adds them up and so can take [column.Parts].
func (p *Program) Terms(e *syntax.Expr) Numbers {
	if e = dividingLast(e); !isLongDivision(e) {
		return p.Numbers(e)
	}
	left, right, general := p.Numbers(e.Args[0]), p.Numbers(e.Args[1]), p.Numbers(e)
	var out column.Numbers
	return func() *column.Numbers {
		if out.Divide(left(), right()) {
			return &out
		}
		return general()
	}
}

// shortReciprocal returns 1 / e, if e is a number such as 1000 for which that has few decimals.
func shortReciprocal(e *syntax.Expr) (reciprocal decimal.Decimal, ok bool) {
	one := decimal.New(1, 0)
	divisor, _ := writtenNumber(e)
	reciprocal, ok = one.Quo(divisor)
	return reciprocal, ok && e.Op == syntax.Number && reciprocal.Scale() <= column.MaxScale && reciprocal.Mul(divisor).Cmp(one) == 0
}

// divideBy multiplies by the reciprocal in the batches where that stays in 64 bits, as nothing is rounded there.
func (p *Program) divideBy(source Numbers, divisor, reciprocal decimal.Decimal) Numbers {
	divisors, reciprocals, out := p.repeatNumber(divisor), p.repeatNumber(reciprocal), p.newNumbers()
	return func() *column.Numbers {
		a, b := source(), reciprocals()
		out.Start(p.rows)
		onDecimals(syntax.Div, a, divisors(), out, b.Regular && onIntegers(syntax.Mul, a, b, out))
		return out
	}
}

// onIntegers computes a batch in 64 bits if its bounds allow, and says whether it did.
// What it makes of rows that are Missing or Wide means nothing.
func onIntegers(op syntax.Op, a, b, out *column.Numbers) bool {
	right, ints := b.Ints[:len(a.Ints)], out.Ints[:len(a.Ints)]
	switch op {
	case syntax.Add, syntax.Sub:
		scale, toA, toB, bound, ok := commonScale(a, b)
		if !ok {
			return false
		}
		if op == syntax.Sub {
			toB = -toB
		}
		for row, v := range a.Ints {
			ints[row] = v*toA + right[row]*toB
		}
		out.Scale, out.Bound = scale, bound
	case syntax.Mul:
		bound, ok := column.Times(a.Bound, b.Bound)
		if !ok || a.Scale+b.Scale > column.MaxScale {
			return false
		}
		for row, v := range a.Ints {
			ints[row] = v * right[row]
		}
		out.Scale, out.Bound = a.Scale+b.Scale, bound
	default:
		return false
	}
	return true
}

// commonScale returns the factors that bring two columns' integers to one
// scale, a bound on any sum of the two, and whether that is within the limit.
func commonScale(a, b *column.Numbers) (scale int, toA, toB, bound int64, ok bool) {
	scale = max(a.Scale, b.Scale)
	toA, toB = column.Pow10[scale-a.Scale], column.Pow10[scale-b.Scale]
	boundA, okA := column.Times(a.Bound, toA)
	boundB, okB := column.Times(b.Bound, toB)
	return scale, toA, toB, boundA + boundB, okA && okB && boundA+boundB < column.Limit
}

// onDecimals computes the rows that onIntegers has not.
func onDecimals(op syntax.Op, a, b, out *column.Numbers, integersDone bool) {
	if integersDone && a.Regular && b.Regular {
		return
	}
	for row, x := range a.Ints {
		switch least := min(x, b.Ints[row]); {
		case least == column.Missing:
			out.SetMissing(row)
		case least == column.Wide || !integersDone:
			if d, ok := calculate(op, a.At(row), b.At(row)); ok {
				out.Set(row, d)
			} else {
				out.SetMissing(row)
			}
		}
	}
}

func calculate(op syntax.Op, a, b decimal.Decimal) (d decimal.Decimal, ok bool) {
	switch op {
	case syntax.Add:
		return a.Add(b), true
	case syntax.Sub:
		return a.Sub(b), true
	case syntax.Mul:
		return a.Mul(b), true
	}
	return a.Quo(b)
}
