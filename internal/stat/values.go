package stat

import (
	"bytes"
	"slices"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/column"
	"github.com/rowfold/rowfold/internal/eval"
	"github.com/rowfold/rowfold/internal/syntax"
	"github.com/rowfold/rowfold/internal/tally"
	"github.com/rowfold/rowfold/internal/times"
	"github.com/rowfold/rowfold/internal/token"
	"github.com/rowfold/rowfold/internal/typed"
)

// Some statistics give back one of the values that they were fed. Their tallies keep
// it as text: a field as it was typed, so that 007 stays 007, a computed number
// written out, and a computed time as seconds.

// compileValues compiles e for a tally that keeps it.
func compileValues(in Input, e *syntax.Expr) func() tally.Values {
	switch eval.TypeOf(e) {
	case eval.Number:
		return numberValues(in.Numbers(e))
	case eval.Time:
		return numberValues(in.Seconds(e))
	}
	var cells *batch.Column
	source := in.Present(e)
	appendCell := func(dst []byte, row int) []byte { return append(dst, cells.Cell(row)...) }
	var marks Reading
	point, comma := in.MarksOf(e)
	if point {
		marks |= readPoints
	}
	if comma {
		marks |= readCommas
	}
	return func() tally.Values {
		cells = source()
		if *in.Read&marks != marks && slices.Max(cells.Lens) > 0 {
			*in.Read |= marks
		}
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
				out.AppendText(value)
				out.Explain(meaningOf(value, g.Read[place], clock))
			} else if d, isNumber := tally.ParseNumber(value, 0); isNumber {
				out.AppendNumber(d)
			} else {
				out.AppendMissing()
			}
		}
	}
}

// meaningOf reads text as a number, or else as a time.
func meaningOf(text []byte, read Reading, clock *times.Parser) (typed.Meaning, decimal.Decimal) {
	if meaning, value := meaningAsNumber(text, read); meaning != typed.Unknown || !mayBeTime(text) {
		return meaning, value
	}
	t, err := clock.Parse(text)
	switch seconds := decimal.New(t.Sec, 0); {
	case err != nil:
		return typed.Unknown, decimal.Decimal{}
	case t.Nanos == 0:
		return typed.Seconds, seconds
	default:
		return typed.Seconds, seconds.Add(decimal.New(int64(t.Nanos), 9))
	}
}

// mayBeTime spares the parser, whose errors are costly. Paths and usual times, the
// commonest values to be picked, are told apart without the general reader.
func mayBeTime(text []byte) bool {
	if len(text) == 0 || text[0] == '/' {
		return false
	}
	return token.IsDigit(text[0]) && bytes.IndexByte(text, ':') >= 0 || times.LooksLikeTime(text)
}

// meaningAsNumber does not know which input the text came from, so where their decimal
// marks differ, it must not be two different numbers.
func meaningAsNumber(text []byte, read Reading) (typed.Meaning, decimal.Decimal) {
	var mark byte
	if read&readPoints != 0 {
		mark = '.'
	}
	value, isNumber := tally.ParseNumber(text, mark)
	isMarked := bytes.IndexByte(text, ',') >= 0
	if read&readCommas != 0 && (isMarked || bytes.IndexByte(text, '.') >= 0) {
		withComma, fitsComma := tally.ParseNumber(text, ',')
		switch fitsPoint := isNumber && mark == '.'; {
		case fitsPoint && fitsComma && withComma.Cmp(value) != 0:
			return typed.InDoubt, value
		case fitsComma:
			return typed.MarkedNumber, withComma
		}
	}
	switch {
	case !isNumber:
		return typed.Unknown, value
	case isMarked:
		return typed.MarkedNumber, value
	}
	return typed.PlainNumber, value
}
