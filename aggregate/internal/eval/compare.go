package eval

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/times"
	"github.com/rowfold/rowfold/internal/token"
	"github.com/rowfold/rowfold/internal/value"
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

func (v *truthTable) is(op syntax.Op) bool { return *v == *verdictOf(op) }

// flipped returns the truthTable for the two sides the other way round.
func (v *truthTable) flipped() *truthTable { return &truthTable{v[2], v[1], v[0]} }

const emptyIsMissing = `an empty cell is missing, and equal to nothing: write "is null" or "is not null"`

func (p *Program) comparison(e *syntax.Expr) Numbers {
	a, b, v := e.Args[0], e.Args[1], verdictOf(e.Op)
	if a.Op == syntax.Text && !isNothing(b) {
		a, b, v = b, a, v.flipped()
	}
	typeA, typeB := TypeOf(a), TypeOf(b)
	if p.OfGroups && typeA == Number && b.Op == syntax.Text && quotedKind(b.Text) == value.Time {
		typeA = Time // max(t) is a number if it is of epochs, or of no rows
	}
	switch {
	case isNothing(b) && e.Op == syntax.Ne:
		return p.testCells(a, func(int, []byte) int64 { return 1 })
	case isNothing(b):
		p.Fail(b, emptyIsMissing)
		return nil
	case typeA == Time && b.Op == syntax.Text && !v.isOrder():
		return p.unless(e.Op == syntax.Ne, p.amongTimes(a, []*syntax.Expr{b}))
	case typeA == Time && (b.Op == syntax.Text || b.Op == syntax.Number && v.isOrder()):
		return p.orderTimes(a, p.Instants(a), b, v)
	case typeA == Time || typeB == Time:
		return p.compareTimes(p.Instants(a), p.Instants(b), v)
	case isFlag(a) || isFlag(b):
		return p.compareNumbers(p.flagOrLiteral(a), p.flagOrLiteral(b), v)
	case typeA == Number && b.Op == syntax.Text:
		return p.compareNumbers(p.comparand(a), p.repeatNumber(p.quantity(a, b)), v)
	case typeA != Text || typeB != Text:
		return p.compareNumbers(p.comparand(a), p.comparand(b), v)
	case b.Op != syntax.Text:
		return p.compareFields(a, b, v)
	case v.isOrder():
		return p.orderAgainst(a, b, v)
	}
	return p.unless(e.Op == syntax.Ne, p.amongQuoted(a, []*syntax.Expr{b}))
}

func (p *Program) unless(negated bool, test Numbers) Numbers {
	if negated {
		return p.not(test)
	}
	return test
}

// quantity reads quoted text that a computed number is compared with.
func (p *Program) quantity(computed, quoted *syntax.Expr) decimal.Decimal {
	v, unit := p.quotedValue(quoted), functionOf(computed).unit
	switch {
	case v.Err != nil || v.Kind != value.Number && v.Kind != value.Size && v.Kind != value.Duration:
		return p.Constant(quoted)
	case v.Kind == value.Number, v.Kind == cmp.Or(unit, value.Size):
	case unit == value.Text:
		p.Fail(quoted, "the other side is a number, which has no unit: write a number here too")
	default:
		p.Fail(quoted, "this is %s, and the other side is %s", v.Kind, unit)
	}
	return v.Number
}

// An onlyCompares is the fault of a cell that is no number to compute with, but is in order with numbers.
type onlyCompares struct {
	reader string // the expression that read it, as another may be nested in that
	text   string
	number decimal.Decimal
	advice string
}

func (e *onlyCompares) Error() string { return token.Quote([]byte(e.text)) + e.advice }

// explainNonNumber returns a better error than err for a size, an infinity, a time of day or an address.
func explainNonNumber(reader string, cell []byte, mark byte, err error) error {
	if d, ok := value.Infinity(cell); ok {
		return &onlyCompares{reader, string(cell), d, " is not a number to compute with; it can be compared, and so filtered out"}
	}
	if last := cell[len(cell)-1]; isLetter(last) {
		if d, sizeErr := value.Bytes(cell, mark); sizeErr == nil {
			return &onlyCompares{reader, string(cell), d, " is not a number; read a size with size(x)"}
		}
	}
	if _, ok := times.TryClock(cell); ok {
		return fmt.Errorf("%w; read a time of day with time(x, FORMAT), as in time(x, '%%H:%%M')", err)
	}
	if _, ok := value.ParseAddress(cell); ok {
		return fmt.Errorf("%w; for the least address, give --by x --top 1, and for the greatest add --desc", err)
	}
	return err
}

// comparand is Numbers for one side of a comparison, where a cell may also be a size or
// an infinity. Those are found among the faults, so that other cells pay nothing for them.
func (p *Program) comparand(e *syntax.Expr) Numbers {
	if c, ok := choiceOf(e); ok && TypeOf(e) <= Number {
		return p.chooseNumbers(c, p.comparand)
	}
	source := p.Numbers(e)
	if TypeOf(e) != Text && functionOf(e).unit != value.Size {
		return source
	}
	out := p.newNumbers()
	name := e.String()
	var all []bool
	return func() *column.Numbers {
		earlier := len(p.Faults)
		n := source()
		if len(p.Faults) == earlier {
			return n
		}
		all = batch.Sized(all, p.rows)
		out.Pick(all, n, n)
		standing := slices.DeleteFunc(p.Faults[earlier:], func(f Fault) bool {
			if inField, ok := errors.AsType[*fieldError](f.Err); ok {
				f.Err = inField.err
			}
			odd, ok := errors.AsType[*onlyCompares](f.Err)
			if ok = ok && odd.reader == name; ok {
				out.Set(f.Row, odd.number)
			}
			return ok
		})
		p.Faults = p.Faults[:earlier+len(standing)]
		return out
	}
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

func (p *Program) compareTimes(left, right Instants, v *truthTable) Numbers {
	return p.truths(func(truths []int64) {
		a, b := left(), right()
		for row := range a {
			if a[row] == NoTime || b[row] == NoTime {
				truths[row] = column.Missing
			} else {
				truths[row] = v[1+a[row].Compare(b[row])]
			}
		}
	})
}
