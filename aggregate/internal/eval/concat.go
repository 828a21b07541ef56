package eval

import (
	"slices"

	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/batch"
)

// operands lists what a chain of || joins.
func operands(e *syntax.Expr) []*syntax.Expr {
	if e.Op != syntax.Concat {
		return []*syntax.Expr{e}
	}
	return append(operands(e.Args[0]), operands(e.Args[1])...)
}

// concat compiles a chain of ||. As in SQL, it is missing where any operand is absent.
func (p *Program) concat(e *syntax.Expr) Texts {
	var sources []Texts
	var absences []absence
	for _, operand := range operands(e) {
		sources, absences = append(sources, p.Texts(operand)), append(absences, p.absent(operand))
	}
	columns := make([]*batch.Column, len(sources))
	var out column.Texts
	var joined *batch.Column
	blank := func(row int) { joined.Lens[row] = 0 }
	return func() *batch.Column {
		for i, source := range sources {
			columns[i] = source()
		}
		out.Start(p.rows)
		limit := p.textLimit()
		for row := range p.rows {
			for _, cells := range columns {
				if len(out.Buffer) <= limit {
					out.Copy(cells, row)
				}
			}
			p.endCell(&out, row, limit)
		}
		joined = blankOverLimit(&out, limit)
		for i, absent := range absences {
			absent(columns[i], blank)
		}
		return joined
	}
}

// An absence visits the rows where an expression, whose cells it is given, has no value at all.
type absence func(cells *batch.Column, visit func(row int))

// absent tells two kinds of empty cell apart, for || and length: a value that is
// not there, and text that the query itself made empty, as coalesce(x, ”) does.
// Columns do not record which, so it is worked out for the batches that have any.
func (p *Program) absent(e *syntax.Expr) absence {
	reasons := p.absentIfEmpty(e)
	return func(cells *batch.Column, visit func(row int)) {
		if !slices.Contains(cells.Lens, 0) {
			return
		}
		earlier := len(p.Faults)
		isAbsent := reasons().Ints
		p.Faults = p.Faults[:earlier] // computing the cells has found those that count
		for row, length := range cells.Lens {
			if length == 0 && isAbsent[row] != 0 {
				visit(row)
			}
		}
	}
}

// absentIfEmpty compiles a condition that is false where e, should it be empty, is empty text.
func (p *Program) absentIfEmpty(e *syntax.Expr) Numbers {
	f, isCall := called(e)
	c, isChoice := choiceOf(e)
	switch {
	case e.Op == syntax.Text, isFlag(e):
		return p.truths(func(truths []int64) { clear(truths) })
	case e.Op == syntax.Concat:
		return p.join(p.absentIfEmpty(e.Args[0]), p.absentIfEmpty(e.Args[1]), 1)
	case isCall && f.edits:
		return p.absentIfEmpty(e.Args[0])
	case isChoice && c.condition == nil:
		return p.join(p.absentIfEmpty(c.first), p.absentIfEmpty(c.second), 0)
	case isChoice:
		return p.pickNumbers(c, p.absentIfEmpty)
	}
	return p.isEmpty(p.Texts(e))
}
