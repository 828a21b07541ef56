package eval

import (
	"bytes"
	"cmp"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/column"
	"github.com/rowfold/rowfold/internal/syntax"
	"github.com/rowfold/rowfold/internal/times"
)

// A verdict gives a comparison's truth for less, equal and greater.
type verdict [3]int64

func verdictOf(op syntax.Op) *verdict {
	return &verdict{
		truth(op == syntax.Lt || op == syntax.Le || op == syntax.Ne),
		truth(op == syntax.Eq || op == syntax.Le || op == syntax.Ge),
		truth(op == syntax.Gt || op == syntax.Ge || op == syntax.Ne),
	}
}

func (v *verdict) isOrder() bool { return v[0] != v[2] }

// A way is how two expressions are compared.
type way int

const (
	asTexts way = iota
	asNumbers
	asTimes
	asFlags
	asFound // each pair of cells decides
)

func comparedAs(a, b *syntax.Expr) way {
	either := func(is func(*syntax.Expr) bool) bool { return is(a) || is(b) }
	switch {
	case either(func(e *syntax.Expr) bool { return TypeOf(e) == Time }):
		return asTimes
	case either(func(e *syntax.Expr) bool { _, ok := literal(e); return ok && e.Op == syntax.Field }):
		return asFlags
	case either(func(e *syntax.Expr) bool { return TypeOf(e) != Text }):
		return asNumbers
	case either(func(e *syntax.Expr) bool { return e.Op == syntax.Text && !times.LooksLikeTime([]byte(e.Text)) }):
		return asTexts
	}
	return asFound
}

func (p *Program) comparison(e *syntax.Expr) Numbers {
	a, b, v := e.Args[0], e.Args[1], verdictOf(e.Op)
	for i, side := range e.Args {
		if side.Op == syntax.Text && side.Text == "" {
			if e.Op == syntax.Ne {
				return p.compareCells(e.Args[1-i], e.Args[1-i], func(int, []byte, []byte) int64 { return 1 })
			}
			p.Fail(side, "an empty cell is missing, and equal to nothing: write \"is null\" or \"is not null\"")
		}
	}
	switch how := comparedAs(a, b); {
	case how == asTexts:
		return p.compareCells(a, b, func(_ int, x, y []byte) int64 { return compareTexts(v, x, y) })
	case how == asNumbers:
		return p.compareNumbers(p.Numbers(a), p.Numbers(b), v)
	case how == asFlags:
		return p.compareNumbers(p.flagOrLiteral(a), p.flagOrLiteral(b), v)
	case how == asTimes, v.isOrder() && (a.Op == syntax.Text || b.Op == syntax.Text):
		return p.compareTimes(p.Instants(a), p.Instants(b), v)
	}
	return p.compareCells(a, b, p.asFound(a, b, v))
}

func (p *Program) flagOrLiteral(e *syntax.Expr) Numbers {
	if word, ok := literal(e); ok {
		return p.flag(&syntax.Expr{Op: syntax.Text, Text: word})
	}
	if TypeOf(e) == Condition {
		return p.Numbers(e) // which "in" then computes once for all its items
	}
	return p.Condition(e)
}

func compareTexts(v *verdict, a, b []byte) int64 {
	if v.isOrder() {
		return v[1+bytes.Compare(a, b)]
	}
	return v[truth(string(a) == string(b))]
}

func (p *Program) compareNumbers(left, right Numbers, v *verdict) Numbers {
	return p.truths(func(truths []int64) {
		a, b := left(), right()
		_, toA, toB, _, fits := commonScale(a, b)
		if fits && a.Regular && b.Regular {
			compareIntegers(truths, a.Ints, b.Ints, toA, toB, v)
			return
		}
		for row, x := range a.Ints {
			switch y := b.Ints[row]; {
			case fits && min(x, y) > column.Wide:
				x, y = x*toA, y*toB
				truths[row] = v[truth(x > y)+truth(x >= y)]
			case min(x, y) == column.Missing:
				truths[row] = column.Missing
			default:
				truths[row] = v[1+a.At(row).Cmp(b.At(row))]
			}
		}
	})
}

func compareIntegers(truths, a, b []int64, toA, toB int64, v *verdict) {
	less, equal, greater := v[0], v[1], v[2]
	a, b = a[:len(truths)], b[:len(truths)]
	for row := range truths {
		difference := a[row]*toA - b[row]*toB
		truths[row] = equal ^ (equal^less)&(difference>>63) ^ (equal^greater)&(-difference>>63)
	}
}

func compareInstants(a, b times.Instant) int {
	if a.Sec != b.Sec {
		return cmp.Compare(a.Sec, b.Sec)
	}
	return cmp.Compare(a.Nanos, b.Nanos)
}

func (p *Program) compareTimes(left, right Instants, v *verdict) Numbers {
	return p.truths(func(truths []int64) {
		a, b := left(), right()
		for row := range a {
			if a[row] == NoTime || b[row] == NoTime {
				truths[row] = column.Missing
			} else {
				truths[row] = v[1+compareInstants(a[row], b[row])]
			}
		}
	})
}

func (p *Program) compareCells(a, b *syntax.Expr, compare func(row int, x, y []byte) int64) Numbers {
	left, right := p.Texts(a), p.Texts(b)
	return p.truths(func(truths []int64) {
		xs, ys := left(), right()
		for row := range truths {
			if x, y := xs.Cell(row), ys.Cell(row); len(x) > 0 && len(y) > 0 {
				truths[row] = compare(row, x, y)
			} else {
				truths[row] = column.Missing
			}
		}
	})
}

// asFound compares two cells as numbers if both are, else as times, else as
// text. A number or a time has no place in order among other things.
func (p *Program) asFound(a, b *syntax.Expr, v *verdict) func(row int, x, y []byte) int64 {
	clocks := [2]*times.Parser{times.NewParser(p.Zone), times.NewParser(p.Zone)}
	mayBeNumbers := a.Op != syntax.Text && b.Op != syntax.Text
	return func(row int, x, y []byte) int64 {
		var errX, errY error
		if mayBeNumbers {
			var m, n decimal.Decimal
			m, errX = decimal.Parse(x, byte(p.Mark))
			n, errY = decimal.Parse(y, byte(p.Mark))
			if errX == nil && errY == nil {
				return v[1+m.Cmp(n)]
			}
		}
		s, timeErrX := clocks[0].Parse(x)
		t, timeErrY := clocks[1].Parse(y)
		if timeErrX == nil && timeErrY == nil {
			return v[1+compareInstants(s, t)]
		}
		if (errX == nil) == (errY == nil) {
			if !times.LooksLikeTime(x) && !times.LooksLikeTime(y) {
				return compareTexts(v, x, y)
			}
			errX, errY = timeErrX, timeErrY
		}
		switch {
		case decimal.IsMissing(x) || decimal.IsMissing(y):
		case !v.isOrder():
			return compareTexts(v, x, y)
		case errX != nil:
			p.fault(row, a, errX)
		default:
			p.fault(row, b, errY)
		}
		return column.Missing
	}
}
