package eval

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/times"
	"github.com/rowfold/rowfold/internal/token"
)

// A fieldCheck tests, on every row, what detection guessed of one field from the first rows:
// its decimal mark, whether it holds times, and whether NA means missing. It adds what it
// finds to the program's Evidence. See package content.
type fieldCheck struct {
	content.Column
	p     *Program
	place int // among the program's fields, or -1 for a column of a joined table

	numbers column.Numbers
	odd     []uint32
	texts   []uint32 // the rows of the batch that hold text, if that may make them bad
	clock   *times.Parser
}

// checkOf returns the check of a field, and records that the result depends on the answer
// to this question about it. It returns nil for any other expression.
func (p *Program) checkOf(e *syntax.Expr, question content.Question) *fieldCheck {
	if e.Op != syntax.Field {
		return nil
	}
	if c := p.joinedColumn(e); c != nil {
		return p.joinedCheck(e, c, question)
	}
	place := p.place(e)
	if place < 0 {
		return nil
	}
	p.Questions[place] |= question
	return p.checks[place]
}

func (p *Program) newCheck(name string) *fieldCheck {
	w := &fieldCheck{p: p, place: len(p.checks)}
	if i := slices.IndexFunc(p.Columns, func(c content.Column) bool { return c.Name == name }); i >= 0 {
		w.Column = p.Columns[i]
	}
	return w
}

func (w *fieldCheck) add(seen content.Set) {
	if w.place >= 0 {
		w.p.Evidence[w.place] |= seen
	}
}

// markChecks returns the checks of the fields whose decimal marks the cells of e have:
// e itself, those of each outcome of a choice, or those of the first argument that has any.
func (p *Program) markChecks(e *syntax.Expr) (checks []*fieldCheck) {
	if w := p.checkOf(e, content.AskMark); w != nil {
		return []*fieldCheck{w}
	}
	if c, ok := choiceOf(e); ok {
		for _, outcome := range c.outcomes() {
			checks = append(checks, p.markChecks(outcome)...)
		}
		return checks
	}
	for i := 0; checks == nil && i < len(e.Args); i++ {
		checks = p.markChecks(e.Args[i])
	}
	return checks
}

// markCheck returns the first of markChecks, or nil.
func (p *Program) markCheck(e *syntax.Expr) *fieldCheck {
	if checks := p.markChecks(e); len(checks) > 0 {
		return checks[0]
	}
	return nil
}

// mixesMarks says whether e is made from a field with decimal commas and from one without.
func (p *Program) mixesMarks(e *syntax.Expr) bool {
	checks := p.markChecks(e)
	return slices.ContainsFunc(checks, func(w *fieldCheck) bool { return (w.Mark == ',') != (checks[0].Mark == ',') })
}

// markOf returns the decimal mark of the cells of e, or 0 if it is not known.
func (p *Program) markOf(e *syntax.Expr) byte {
	if w := p.markCheck(e); w != nil {
		return w.Mark
	}
	return p.Mark
}

// Seems is like TypeOf, but it gives Time for a field that holds times.
func (p *Program) Seems(e *syntax.Expr) Type {
	if e.Op != syntax.Field {
		return p.apparentTypeOfBranches(e)
	}
	if w := p.checkOf(e, content.AskTimes); w != nil && w.Seen.OnlyTimes() {
		return Time
	}
	return Text
}

// withoutMissingWords makes NA and its like missing, if the field is read as one of values other than text.
func (p *Program) withoutMissingWords(e *syntax.Expr, source Texts) Texts {
	w := p.checkOf(e, content.AskMissing)
	if w == nil || !w.WordsMissing() {
		return source
	}
	var out batch.Column
	return func() *batch.Column {
		cells := source()
		out.Text, out.Starts, out.Lens = cells.Text, cells.Starts, batch.Sized(out.Lens, p.rows)
		copy(out.Lens, cells.Lens)
		for row := range out.Lens {
			if cell := out.Cell(row); len(cell) > 0 && !token.IsDigit(cell[len(cell)-1]) && decimal.IsMissing(cell) {
				out.Lens[row] = 0
				w.add(content.MissingWords | content.WordsAsMissing)
			}
		}
		return &out
	}
}

// notingTimes records whether a field's times may all be dates with an hour. Its first sure time settles that.
func (w *fieldCheck) notingTimes(source Texts, parser *times.Parser) Texts {
	return func() *batch.Column {
		cells := source()
		for row := 0; row < w.p.rows && !w.p.Evidence[w.place].Has(content.SureTime); row++ {
			w.add(content.OfTime(cells.Cell(row), parser))
		}
		return cells
	}
}

// decoded says whether an expression reads the field as numbers, and so meets the cells that are none anyway.
func (w *fieldCheck) decoded() bool { return w.p.Questions[w.place]&content.AskNumbers != 0 }

// markIsUnsettled says whether some cell could still change the field's decimal mark.
func (w *fieldCheck) markIsUnsettled() bool {
	return !w.MarkGiven && w.p.Questions[w.place]&content.AskMark != 0 && w.Mark != '.'
}

// kindIsUnsettled says whether some cell could still change what the field is taken to hold.
func (w *fieldCheck) kindIsUnsettled() bool {
	return !w.SeenAll && !(w.Seen | w.p.Evidence[w.place]).Settles(w.p.Questions[w.place]&^content.AskMark)
}

// Survey looks at all the rows of the current batch, before any filter, in the fields where
// they could still disprove a guess. That is rarely any but the decimal mark of a field
// that has shown only whole numbers, which is checked anyway as the query parses them.
func (p *Program) Survey(b *batch.Batch, filtered bool) {
	for i, w := range p.checks {
		kind, mark := w.kindIsUnsettled(), w.markIsUnsettled()
		if w.decoded() && (!filtered || b.NoCommas) || !w.decoded() && w.Seen.Has(content.Text|content.Times|content.Measures) {
			mark = false
		}
		if kind || mark {
			w.survey(&p.columns[i], kind)
		}
		seen := w.Seen | p.Evidence[i]
		if p.RivalDelimiter != 0 && w.Mark == 0 && seen.Has(content.EitherMark|content.PointGuessed) && !seen.Has(content.CommaNearby) &&
			content.HasDecimalComma(b.Text, p.RivalDelimiter) {
			w.add(content.CommaNearby)
		}
		if b.QuotedDecimalCommas != nil && w.Mark == 0 && w.markIsUnsettled() && !seen.Has(content.CommaNearby|content.Point) && b.QuotedDecimalCommas() {
			w.add(content.CommaNearby)
		}
	}
}

// EndSurvey takes the text in good rows as evidence, now that it is known which were bad.
func (p *Program) EndSurvey(isBad func(row uint32) bool) {
	for _, w := range p.checks {
		for _, row := range w.texts {
			if !isBad(row) {
				w.add(content.Text)
				break
			}
		}
		w.texts = w.texts[:0]
	}
}

func (w *fieldCheck) survey(cells *batch.Column, kind bool) {
	rows := len(cells.Lens)
	switch {
	case cells.Decoded != nil:
		w.odd = append(w.odd[:0], cells.Decoded.Odd...)
	case kind && w.Seen.OnlyTimes(): // every cell would fail as a number, and slowly
		w.odd = w.odd[:0]
		for row := range uint32(rows) {
			w.odd = append(w.odd, row)
		}
	default:
		w.numbers.Forget()
		w.odd = w.numbers.Decode(w.p.Kernel, cells, cmp.Or(w.Mark, '.'), w.odd)
	}
	var seen content.Set
	if len(w.odd) < rows {
		seen = content.Numbers
	}
	otherMark := byte(',')
	if w.Mark == ',' {
		otherMark = '.'
	}
	for _, row := range w.odd {
		cell := cells.Cell(int(row))
		switch {
		case w.isNumberWithPoint(cell):
			seen |= content.Numbers
		case kind && !w.isTime(cell) || bytes.IndexByte(cell, otherMark) >= 0:
			holds := content.OfValue(cell)
			if holds == content.Text && w.TextIsBad {
				w.texts = append(w.texts, row)
			} else {
				seen |= holds
			}
		case kind:
			seen |= content.Times
		}
	}
	switch {
	case !w.markIsUnsettled():
		seen &^= content.Point | content.Comma | content.EitherMark
	case w.Mark == ',' && seen.Has(content.Point):
		seen |= content.Misread
	default:
		w.noteMarks(cells, w.numbers.Scale > 0, w.odd)
	}
	w.add(seen)
}

// isNumberWithPoint is a short cut for a field of numbers whose decimal point is settled.
func (w *fieldCheck) isNumberWithPoint(cell []byte) bool {
	if w.Mark != '.' || w.Seen.Has(content.Times|content.Text|content.Measures) || len(cell) == 0 || !token.IsDigit(cell[len(cell)-1]) {
		return false
	}
	_, err := decimal.Parse(cell, 0)
	return err == nil
}

// isTime is a short cut for a field of times: the parser knows their usual shapes at a glance.
func (w *fieldCheck) isTime(cell []byte) bool {
	if !w.Seen.Has(content.Times) || bytes.IndexByte(cell, ':') < 0 {
		return false
	}
	if w.clock == nil {
		w.clock = times.NewParser(w.p.Zone)
	}
	_, err := w.clock.Parse(cell)
	return err == nil
}

// isMisread says whether a cell failed as a number because of a wrong guess about its field.
// The run is then redone or refused, so that the row is never taken for a bad one.
func (w *fieldCheck) isMisread(cell []byte) bool {
	holds := content.Of(cell)
	proof := holds & (content.Point | content.Comma)
	switch {
	case w.Mark == ',' && w.markIsUnsettled() && proof == content.Point:
		w.add(proof | content.Misread) // in another order, the rows with commas would be the bad ones
	case w.Mark == 0 && holds.Has(content.EitherMark):
		w.add(content.EitherMark | content.Misread) // with a proof of the mark above it, the row would be good
	case w.SeenAll:
	case w.Mark == 0 && proof != 0,
		holds == content.Times && w.p.Questions[w.place]&content.AskTimes != 0 && !w.Seen.Has(content.Numbers):
		w.add(holds | content.Misread)
		return true
	}
	return false
}
