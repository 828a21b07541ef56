package eval

import (
	"cmp"
	"fmt"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/content"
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
	case e.Op == syntax.Neg:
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
	if p.mixesMarks(e) {
		return p.readNumbers(e, parseEitherMark)
	}
	out := p.newNumbers()
	mark, w, origin := p.markOf(e), p.checkOf(e, content.AskNumbers), p.markCheck(e)
	cellMark := mark
	parse := func(cell []byte) (decimal.Decimal, error) { return decimal.Parse(cell, cellMark) }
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

// parseEitherMark reads a number whose decimal mark is not known, unless that would change it.
func parseEitherMark(cell []byte) (decimal.Decimal, error) {
	holds := content.Of(cell)
	if holds.Has(content.EitherMark) {
		return decimal.Decimal{}, fmt.Errorf("%q may be from a field with decimal commas or from one with points: apply the function inside if or coalesce, to each field", cell)
	}
	return decimal.Parse(cell, holds.Mark())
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
