package stat

import (
	"bytes"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/aggregate/internal/eval"
	"github.com/rowfold/rowfold/aggregate/internal/tally"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/times"
	"github.com/rowfold/rowfold/internal/token"
	"github.com/rowfold/rowfold/internal/typed"
)

// A value that is kept as text does not know which input it came from. That matters
// only for a number that the decimal mark changes, such as 1.250, so a tally notes
// which marks the numbers of that shape had.

// noteMarks notes how a batch of kept cells writes its numbers.
func (r *Reading) noteMarks(cells *batch.Column, n eval.Notation) {
	wanted := eitherWithPoint
	switch n.Mark {
	case '.':
		*r |= readPoints
	case ',':
		*r, wanted = *r|readCommas, eitherWithComma
	}
	if n.Mixed {
		*r |= readCommas
	}
	if n.Mark == 0 || n.Typed || n.Mixed {
		wanted = eitherWithBoth
	}
	for row := 0; row < len(cells.Lens) && *r&wanted != wanted; row++ {
		cell := cells.Cell(row)
		if !mayDependOnMark(cell) {
			continue
		}
		var with Reading
		switch mark := n.MarkAt(cells, row); {
		case mark == ',' && !n.Mixed:
			with = eitherWithComma
		case n.Mixed, mark == 0 && bytes.IndexByte(cell, ',') >= 0: // a point is assumed of 1.250, but not of 1,250
			with = eitherWithBoth
		default:
			with = eitherWithPoint
		}
		if *r&with != with && content.Of(cell).Has(content.EitherMark) {
			*r |= with
		}
	}
}

// mixesMarks says whether the inputs have both decimal marks, and yet each number is known. They must then
// be given with one mark, or 1,250 beside 1.5 would pass for over a thousand.
func (r Reading) mixesMarks() bool {
	return r&readPoints != 0 && r&readCommas != 0 && r&eitherWithBoth != eitherWithBoth
}

// mayDependOnMark quickly turns away most cells whose first mark does not have just three digits after it.
func mayDependOnMark(cell []byte) bool {
	if len(cell) < len("1.250") {
		return false
	}
	for i, c := range cell {
		switch {
		case c == '.' || c == ',':
			after := cell[i+1:]
			return token.LeadingDigits(after) == 3 && (len(after) == 3 || after[3] != '.' && after[3] != ',')
		case c == '/' || c > '9' && c < 0x80:
			return false
		}
	}
	return false
}

// meaningOf reads text as a number, or else as a duration or a time.
func meaningOf(text []byte, read Reading, clock *times.Parser) (typed.Meaning, decimal.Decimal) {
	if meaning, value := read.Number(text); meaning != typed.Unknown {
		return meaning, value
	}
	if ms, isDuration := times.TryMilliseconds(text); isDuration {
		return typed.Milliseconds, ms
	}
	if !mayBeTime(text) {
		return typed.Unknown, decimal.Decimal{}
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

// Number reads kept text as a number. One that is in doubt has the value that a point gives it.
func (r Reading) Number(text []byte) (typed.Meaning, decimal.Decimal) {
	withPoint, fitsPoint := tally.ParseNumber(text, '.')
	hasComma := bytes.IndexByte(text, ',') >= 0
	unproven := hasComma && r&readUnmarked != 0
	if unproven || r&(readCommas|eitherWithComma) != 0 && (hasComma || bytes.IndexByte(text, '.') >= 0) {
		switch withComma, fitsComma := tally.ParseNumber(text, ','); {
		case !fitsComma:
		case fitsPoint && (unproven || r&eitherWithBoth == eitherWithBoth):
			return typed.InDoubt, withPoint
		case fitsPoint && r&eitherWithComma != 0, !fitsPoint && r&readCommas != 0:
			return typed.MarkedNumber, withComma
		}
	}
	switch {
	case fitsPoint && !hasComma:
		return typed.PlainNumber, withPoint
	case fitsPoint && r&readPoints != 0:
		return typed.MarkedNumber, withPoint
	}
	return typed.Unknown, decimal.Decimal{}
}
