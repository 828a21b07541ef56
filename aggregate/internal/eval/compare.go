package eval

import (
	"cmp"

	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/times"
)

// A truthTable gives a comparison's truth for less, equal and greater.
type truthTable [3]int64

func verdictOf(op syntax.Op) *truthTable {
	return &truthTable{
		truth(op == syntax.Lt || op == syntax.Le || op == syntax.Ne),
		truth(op == syntax.Eq || op == syntax.Le || op == syntax.Ge),
		truth(op == syntax.Gt || op == syntax.Ge || op == syntax.Ne),
	}
}

func (v *truthTable) isOrder() bool { return v[0] != v[2] }

// flipped returns the truthTable for the two sides the other way round.
func (v *truthTable) flipped() *truthTable { return &truthTable{v[2], v[1], v[0]} }

const emptyIsMissing = `an empty cell is missing, and equal to nothing: write "is null" or "is not null"`

func (p *Program) comparison(e *syntax.Expr) Numbers {
	a, b, v := e.Args[0], e.Args[1], verdictOf(e.Op)
	if a.Op == syntax.Text && !isNothing(b) {
		a, b, v = b, a, v.flipped()
	}
	typeA, typeB := TypeOf(a), TypeOf(b)
	switch {
	case isNothing(b) && e.Op == syntax.Ne:
		return p.testCells(a, func(int, []byte) int64 { return 1 })
	case isNothing(b):
		p.Fail(b, emptyIsMissing)
		return nil
	case typeA == Time || typeB == Time:
		return p.compareTimes(p.Instants(a), p.Instants(b), v)
	case isFlag(a) || isFlag(b):
		return p.compareNumbers(p.flagOrLiteral(a), p.flagOrLiteral(b), v)
	case typeA == Number && b.Op == syntax.Text && kindOf(b.Text) == durationKind:
		if !functionOf(a).milliseconds {
			p.Fail(b, "the other side is a number, which has no unit: write a number here too")
		}
		return p.compareNumbers(p.Numbers(a), p.repeatNumber(p.quotedValue(b).number), v)
	case typeA != Text || typeB != Text:
		return p.compareNumbers(p.Numbers(a), p.Numbers(b), v)
	case b.Op != syntax.Text:
		return p.compareFields(a, b, v)
	case v.isOrder():
		return p.orderAgainst(a, b, v)
	}
	return p.equalTo(a, b, v)
}

// isFlag says whether e is a bare true or false.
func isFlag(e *syntax.Expr) bool {
	_, ok := literal(e)
	return ok && e.Op == syntax.Field
}

func (p *Program) flagOrLiteral(e *syntax.Expr) Numbers {
	if e.Op == syntax.Text {
		return p.flag(e)
	}
	return p.test(e)
}

func (p *Program) compareNumbers(left, right Numbers, v *truthTable) Numbers {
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

func compareIntegers(truths, a, b []int64, toA, toB int64, v *truthTable) {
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

func (p *Program) compareTimes(left, right Instants, v *truthTable) Numbers {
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
