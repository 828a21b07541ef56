package eval

import (
	"cmp"
	"slices"

	"github.com/rowfold/rowfold/aggregate/internal/syntax"
)

// dividingLast rewrites arithmetic so that it has one division, at its end. It is then
// rounded only once, and a / 60 * 60 is a again.
func dividingLast(e *syntax.Expr) *syntax.Expr {
	if !IsArithmetic(e) || !slices.ContainsFunc(e.Args, func(arg *syntax.Expr) bool { return hasQuotient(arg, isLongDivision) }) {
		return e
	}
	f := fractionOf(e, isLongDivision)
	if f.size > maxOperands {
		return e
	}
	return &syntax.Expr{Op: syntax.Div, Args: []*syntax.Expr{f.over, f.under}, Pos: e.Pos}
}

// Fraction returns two expressions that divide nowhere and whose quotient is e, for a caller that rounds
// in its own way. It gives e and nil if e has no division, or too many.
func Fraction(e *syntax.Expr) (over, under *syntax.Expr) {
	if f := fractionOf(e, func(e *syntax.Expr) bool { return e.Op == syntax.Div }); f.size <= maxOperands {
		return f.over, f.under
	}
	return e, nil
}

// maxOperands limits a fraction. Denominators repeat, so nested quotients grow quickly.
const maxOperands = 4096

// IsArithmetic says whether e is a sum, difference, product, quotient or negation.
func IsArithmetic(e *syntax.Expr) bool { return syntax.Neg <= e.Op && e.Op <= syntax.Div }

// hasQuotient says whether the number that e gives comes from a division that is to be put off.
func hasQuotient(e *syntax.Expr, putOff func(*syntax.Expr) bool) bool {
	has := func(arg *syntax.Expr) bool { return hasQuotient(arg, putOff) }
	if c, ok := choiceOf(e); ok {
		return TypeOf(e) == Number && (has(c.first) || has(c.second))
	}
	return putOff(e) || (IsArithmetic(e) || functionOf(e).keepsRatios) && slices.ContainsFunc(e.Args, has)
}

// A fraction is two expressions that can each be computed exactly.
type fraction struct {
	over, under *syntax.Expr // under is nil for one
	size        int          // at least the number of operands in either
}

// fractionOf gives up, with a size over maxOperands, once it has that many.
func fractionOf(e *syntax.Expr, putOff func(*syntax.Expr) bool) fraction {
	if !hasQuotient(e, putOff) {
		return fraction{over: e, size: 1}
	}
	with := func(op syntax.Op, name string, args ...*syntax.Expr) *syntax.Expr {
		return &syntax.Expr{Op: op, Text: name, Args: args, Pos: e.Pos}
	}
	times := func(a, b *syntax.Expr) *syntax.Expr {
		if a == nil || b == nil {
			return cmp.Or(a, b)
		}
		return with(syntax.Mul, "", a, b)
	}
	c, isChoice := choiceOf(e)
	if !isChoice {
		c.first, c.second = e.Args[0], e.Args[len(e.Args)-1]
	}
	a := fractionOf(c.first, putOff)
	switch {
	case a.size > maxOperands:
		return a
	case e.Op == syntax.Neg:
		return fraction{with(e.Op, "", a.over), a.under, a.size}
	case e.Op == syntax.Call && !isChoice:
		return fraction{with(e.Op, e.Text, a.over), with(e.Op, e.Text, a.under), a.size}
	}
	b := fractionOf(c.second, putOff)
	size := a.size + b.size
	switch {
	case isChoice:
		one := with(syntax.Number, "1")
		takesFirst := cmp.Or(c.condition, with(syntax.Not, "", with(syntax.IsNull, "", c.first)))
		over := with(syntax.Call, ifFunction, takesFirst, a.over, b.over)
		return fraction{over, with(syntax.Call, ifFunction, takesFirst, cmp.Or(a.under, one), cmp.Or(b.under, one)), 2 * size}
	case e.Op == syntax.Mul:
		return fraction{times(a.over, b.over), times(a.under, b.under), size}
	case e.Op == syntax.Div:
		// Both sides have b's denominator once more, so that a zero there is not lost.
		return fraction{times(times(a.over, b.under), b.under), times(times(a.under, b.over), b.under), size + b.size}
	}
	return fraction{with(e.Op, "", times(a.over, b.under), times(b.over, a.under)), times(a.under, b.under), 2 * size}
}
