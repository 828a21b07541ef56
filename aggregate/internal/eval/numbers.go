package eval

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/value"
)

// Numbers compiles e as a number. An expression that is asked for several times
// is computed once in each batch.
func (p *Program) Numbers(e *syntax.Expr) Numbers {
	return share(p, &p.shared.numbers, e, p.numbersOnce)
}

func (p *Program) numbersOnce(e *syntax.Expr) Numbers {
	c, isChoice := choiceOf(e)
	switch t := TypeOf(e); {
	case t == Condition, e.Op == syntax.Null:
		return p.Condition(e)
	case t == Time:
		p.Fail(e, "a number is needed here, not a time; one time minus another gives seconds")
	case isChoice:
		return p.chooseNumbers(c, p.Numbers)
	case e.Op == syntax.Number || e.Op == syntax.Text:
		return p.repeatNumber(p.Constant(e))
	case t == Text:
		return p.decode(e)
	case e.Op == syntax.Neg && dividingLast(e) == e:
		return p.negate(e)
	case e.Op != syntax.Call:
		return p.arithmetic(e)
	default:
		if f, ok := p.function(e); ok {
			return f.numbers(p, e)
		}
	}
	return nil
}

// Constant reads a literal as a number.
func (p *Program) Constant(e *syntax.Expr) decimal.Decimal {
	d, err := decimal.Parse([]byte(e.Text), 0)
	if err != nil {
		p.Fail(e, "%v", err)
	}
	return d
}

func (p *Program) repeatNumber(d decimal.Decimal) Numbers {
	var filled, out column.Numbers
	return func() *column.Numbers {
		if len(filled.Ints) < p.rows {
			filled.Start(2 * p.rows)
			for row := range filled.Ints {
				filled.Set(row, d)
			}
		}
		out = filled
		out.Ints = filled.Ints[:p.rows]
		return &out
	}
}

// decode is the pipeline's second stage. A kernel reads the common spellings,
// and the general parser all others.
func (p *Program) decode(e *syntax.Expr) Numbers {
	var source Texts
	if e.Op == syntax.Field {
		source = p.field(e, true)
	} else {
		source = p.Texts(e)
	}
	if parse := p.doubtfulParser(e); parse != nil {
		return p.readNumbers(e, parse)
	}
	out := p.newNumbers()
	mark, w, origin := p.markOf(e), p.checkOf(e, content.AskNumbers), p.markCheck(e)
	cellMark, name := mark, e.String()
	parse := func(cell []byte) (d decimal.Decimal, err error) {
		if d, err = decimal.Parse(cell, cellMark); err != nil {
			err = explainNonNumber(name, cell, cellMark, err)
		}
		return d, err
	}
	var left, rest []uint32
	return func() *column.Numbers {
		cells := source()
		var odd []uint32
		if cells.Decoded != nil {
			out.Adopt(cells.Decoded)
			odd = cells.Decoded.Odd
		} else {
			left = out.Decode(p.Kernel, cells, cmp.Or(mark, '.'), left)
			odd = left
		}
		if cells.Decoded == nil && len(odd) > len(cells.Lens)/2 && out.RaiseScale(cells.Cell(int(odd[0])), cmp.Or(mark, '.')) {
			left = out.Decode(p.Kernel, cells, cmp.Or(mark, '.'), left)
			odd = left
		}
		rest = out.DecodeLong(cells, cmp.Or(mark, '.'), odd, rest[:0])
		for _, row := range rest {
			if cellMark = mark; p.TypedNumbers && w != nil && w.place >= 0 && !cells.Quoted(int(row)) {
				cellMark = '.'
			}
			cell, faults := cells.Cell(int(row)), len(p.Faults)
			p.readNumber(out, int(row), e, cell, parse)
			if len(p.Faults) > faults && w != nil && w.isMisread(cell) {
				p.Faults = p.Faults[:faults]
			}
		}
		if origin != nil {
			origin.noteMarks(cells, out.Places > 0, nil)
		}
		return out
	}
}

// doubtfulParser returns nil unless e has no one decimal mark. Each cell must then prove its own.
func (p *Program) doubtfulParser(e *syntax.Expr) func(cell []byte) (decimal.Decimal, error) {
	var doubt string
	switch {
	case p.writesMark(e):
		doubt = "fits either decimal mark, and replace may have written its own: leave the marks as they are, and give --decimal-comma (1.234,5) or --decimal-point (1,234.5)"
	case p.mixesMarks(e):
		doubt = "may be from a field with decimal commas or from one with points: apply the function inside if or coalesce, to each field"
	default:
		return nil
	}
	return func(cell []byte) (decimal.Decimal, error) {
		holds := content.Of(cell)
		if holds.Has(content.EitherMark) {
			return decimal.Decimal{}, fmt.Errorf("%q %s", cell, doubt)
		}
		return decimal.Parse(cell, holds.Mark())
	}
}

// writesMark says whether the text of e may have a point or comma of the query's own, other than the mark that a flag gives.
func (p *Program) writesMark(e *syntax.Expr) bool {
	isOtherMark := func(r rune) bool { return (r == '.' || r == ',') && r != rune(p.Mark) }
	if f, ok := called(e); ok && f.insertsLast && strings.ContainsFunc(e.Args[len(e.Args)-1].Text, isOtherMark) {
		return true
	}
	return TypeOf(e) == Text && slices.ContainsFunc(e.Args, p.writesMark)
}

// size gives bytes.
func (p *Program) size(e *syntax.Expr) Numbers {
	if TypeOf(e.Args[0]) != Text {
		return p.Numbers(e.Args[0])
	}
	mark, name := p.markOf(e.Args[0]), e.String()
	if p.writesMark(e.Args[0]) {
		mark = 0
	}
	origin := p.markCheck(e.Args[0])
	return p.readNumbers(e.Args[0], func(cell []byte) (d decimal.Decimal, err error) {
		if origin.markIsOpen() {
			origin.noteMarkOfMeasure(cell)
		}
		if d, err = value.Bytes(cell, mark); err != nil {
			err = explainNonNumber(name, cell, mark, err)
		}
		return d, err
	})
}

func (p *Program) readNumber(out *column.Numbers, row int, e *syntax.Expr, cell []byte, parse func([]byte) (decimal.Decimal, error)) {
	if len(cell) == 0 || cell[len(cell)-1]-'0' > 9 && decimal.IsMissing(cell) {
		out.SetMissing(row)
	} else if d, err := parse(cell); err != nil {
		out.SetMissing(row)
		p.fault(row, e, err)
	} else {
		out.Set(row, d)
	}
}
