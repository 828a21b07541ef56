package eval

import (
	"cmp"

	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/content"
)

// A Notation says how some cells write numbers. It is for a caller that keeps them as
// text, and reads them later.
type Notation struct {
	Mark  byte // the decimal mark, or 0 if it is not known
	Typed bool // a cell that is not in quotes has a point, whatever Mark is
	Mixed bool // any cell may have either mark
}

// MarkAt returns the decimal mark of one cell.
func (n Notation) MarkAt(cells *batch.Column, row int) byte {
	if n.Typed && !cells.Quoted(row) {
		return '.'
	}
	return n.Mark
}

func (p *Program) notationOf(e *syntax.Expr) Notation {
	if TypeOf(e) != Text || e.Op == syntax.Text {
		return Notation{Mark: '.'}
	}
	w := p.checkOf(e, 0)
	return Notation{Mark: p.markOf(e), Mixed: p.doubtfulParser(e) != nil, Typed: p.TypedNumbers && w != nil && w.place >= 0}
}

// KeyNotation returns the notation of a key, as far as a flag or another use of its field
// has settled it. It does not have the mark checked, so that
// a key is never refused for how it is spelled.
func (p *Program) KeyNotation(e *syntax.Expr) Notation {
	w := p.checkOf(e, 0)
	if w == nil {
		return Notation{Mark: p.Mark}
	}
	mark := cmp.Or(w.Mark, p.Mark)
	return Notation{Mark: mark, Typed: p.TypedNumbers && w.place >= 0, Mixed: mark == 0 && w.Seen.Has(content.CommaNearby)}
}

// WithNotation is Present for a caller that keeps cells as text. It calls note with the cells
// and notation of each expression that e may give, as the branches of a choice may differ.
func (p *Program) WithNotation(e *syntax.Expr, note func(*batch.Column, Notation)) Texts {
	if c, ok := choiceOf(e); ok && TypeOf(e) == Text {
		branch := func(e *syntax.Expr) Texts { return p.WithNotation(e, note) }
		return p.chooseTexts(c, branch, branch)
	}
	source, notation := p.Present(e), p.notationOf(e)
	return func() *batch.Column {
		cells := source()
		note(cells, notation)
		return cells
	}
}
