package eval

import (
	"errors"
	"strconv"
	"time"

	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/times"
)

// Texts compiles e as text. Numbers, times and conditions are written out, each
// value in one way only.
func (p *Program) Texts(e *syntax.Expr) Texts {
	if e.Op == syntax.Field {
		return p.field(e, false)
	}
	return share(p, &p.shared.texts, e, p.textsOnce)
}

func (p *Program) textsOnce(e *syntax.Expr) Texts {
	switch TypeOf(e) {
	case Number:
		return rewrite(p, p.Numbers(e), func(dst []byte, n *column.Numbers, row int) []byte {
			if n.Ints[row] == column.Missing {
				return dst
			}
			return n.At(row).Append(dst)
		})
	case Condition:
		return rewrite(p, p.Numbers(e), func(dst []byte, n *column.Numbers, row int) []byte {
			if n.Ints[row] == column.Missing {
				return dst
			}
			return strconv.AppendBool(dst, n.Ints[row] == 1)
		})
	case Time:
		return p.writeTimes(p.Instants(e), func(dst []byte, t times.Instant) []byte {
			return time.Unix(t.Sec, int64(t.Nanos)).In(p.Zone).AppendFormat(dst, time.RFC3339Nano)
		})
	}
	switch e.Op {
	case syntax.Text, syntax.Null:
		return p.repeat(func() string { return e.Text })
	case syntax.Concat:
		return p.concat(e)
	}
	if c, ok := choiceOf(e); ok {
		return p.chooseTexts(c, p.Texts, p.Present)
	}
	if f, ok := p.function(e); ok {
		if f.timeFormat {
			return f.texts(p, e)
		}
		return checkingEncoding(p, e, f.texts(p, e))
	}
	return nil
}

// Present is like Texts, but where e holds numbers or times, NA and its like are missing.
func (p *Program) Present(e *syntax.Expr) Texts {
	if c, ok := choiceOf(e); ok && TypeOf(e) == Text {
		return p.chooseTexts(c, p.Present, p.Present)
	}
	return p.withoutMissingWords(e, p.Texts(e))
}

// repeat gives the same text in every row.
func (p *Program) repeat(text func() string) Texts {
	var one column.Texts
	var out batch.Column
	return func() *batch.Column {
		one.Start(1)
		one.Buffer = append(one.Buffer, text()...)
		one.EndCell()
		cell := one.Column()
		out.Text = cell.Text
		out.Resize(p.rows)
		for row := range out.Lens {
			out.Starts[row], out.Lens[row] = 0, cell.Lens[0]
		}
		return &out
	}
}

// rewrite makes a column of what write appends for each row of another.
func rewrite[C any](p *Program, source func() C, write func(dst []byte, from C, row int) []byte) Texts {
	var out column.Texts
	return func() *batch.Column {
		from := source()
		out.Start(p.rows)
		limit := p.textLimit()
		for row := range p.rows {
			if len(out.Buffer) <= limit {
				out.Buffer = write(out.Buffer, from, row)
			}
			p.endCell(&out, row, limit)
		}
		return blankOverLimit(&out, limit)
	}
}

// textLimit is the most that one expression may make of the current batch. It is low
// enough that a chain of them, each making more of the last, fits in memory.
func (p *Program) textLimit() int {
	const allowance = 16 << 20
	input := 0
	for i := range p.columns {
		input = max(input, len(p.columns[i].Text))
	}
	return allowance + 4*input
}

var errTooMuchText = errors.New("the text that the query makes is over the limit of 16 MiB and four times the rows that it is made from")

// endCell closes a cell that may be longer than those that it was made from.
func (p *Program) endCell(out *column.Texts, row, limit int) {
	out.EndCell()
	if len(out.Buffer) > limit {
		p.Faults = append(p.Faults, Fault{row, errTooMuchText})
	}
}

// blankOverLimit empties the cells that end past the limit, so that no other function works on them.
func blankOverLimit(out *column.Texts, limit int) *batch.Column {
	isOver := len(out.Buffer) > limit
	cells := out.Column()
	for row := len(cells.Lens) - 1; isOver && row >= 0 && int(cells.Starts[row]+cells.Lens[row])+batch.Pad > limit; row-- {
		cells.Lens[row] = 0
	}
	return cells
}
