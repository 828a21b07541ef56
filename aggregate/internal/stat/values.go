package stat

import (
	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/aggregate/internal/eval"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/aggregate/internal/tally"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/times"
	"github.com/rowfold/rowfold/internal/typed"
)

// Some statistics give back one of the values that they were fed. Their tallies keep
// it as text: a field as it was typed, so that 007 stays 007, a computed number
// written out, and a computed time as seconds.

// compileValues compiles e for a tally that keeps it.
func compileValues(in Rows, e *syntax.Expr) func() tally.Values {
	switch eval.TypeOf(e) {
	case eval.Number:
		return numberValues(in.Numbers(e))
	case eval.Time:
		return numberValues(in.Seconds(e))
	}
	var cells *batch.Column
	source := in.WithNotation(e, in.Read.noteMarks)
	appendCell := func(dst []byte, row int) []byte { return append(dst, cells.Cell(row)...) }
	return func() tally.Values {
		cells = source()
		return tally.Values{Lens: cells.Lens, Append: appendCell}
	}
}

func numberValues(source eval.Numbers) func() tally.Values {
	var numbers *column.Numbers
	values := tally.Values{Append: func(dst []byte, row int) []byte { return numbers.At(row).Append(dst) }}
	return func() tally.Values {
		numbers = source()
		values.Lens = batch.Sized(values.Lens, len(numbers.Ints))
		for row, v := range numbers.Ints {
			values.Lens[row] = uint32(min(uint64(v^column.Missing), 1))
		}
		return values
	}
}

// keptValues finishes a statistic from the values that a tally kept of its first argument.
func keptValues(c *call, place int, valueOf func(g *Groups, group uint32) []byte) Finisher {
	kind := typed.Text
	switch eval.TypeOf(c.args[0]) {
	case eval.Number:
		kind = typed.Number
	case eval.Time:
		kind = typed.Time
	}
	return func(g *Groups, out *typed.Column) {
		out.Reset(kind)
		clock := times.NewParser(c.planner.zone())
		for group := g.From; group < g.To; group++ {
			value := valueOf(g, group)
			if kind == typed.Text {
				meaning, number := meaningOf(value, g.Read[place], clock)
				if meaning == typed.MarkedNumber && g.Read[place].mixesMarks() {
					value = number.Append(nil)
				}
				out.AppendText(value)
				out.Explain(meaning, number)
			} else if d, isNumber := tally.ParseNumber(value, 0); isNumber {
				out.AppendNumber(d)
			} else {
				out.AppendMissing()
			}
		}
	}
}
