package result

import (
	"slices"

	"github.com/rowfold/rowfold/aggregate/internal/eval"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/typed"
)

// A part is what a program's field holds of a slot.
type part int

const (
	whole   part = iota // as text that reads rightly with no decimal mark given
	number              // a number, a time's seconds, or the sum of a ratio
	count               // of a ratio
	spelled             // text just as it was typed, whatever it stands for
	parts
)

func (p *program) field(slot *syntax.Expr, part part) *syntax.Expr {
	return slotExpr(int(part)*len(p.slots)+slot.Field.Position-1, slot.Pos)
}

// kind returns the kind of the slot that e is, or zero.
func (p *program) kind(e *syntax.Expr) typed.Kind {
	if e.Op != syntax.Field || e.Field.Position == 0 {
		return 0
	}
	return p.slots[e.Field.Position-1]
}

// asNumber gives a field the type of a number, where it would otherwise be text.
func asNumber(e *syntax.Expr) *syntax.Expr {
	return operation(syntax.Add, e.Pos, e, &syntax.Expr{Op: syntax.Number, Text: "0"})
}

// bind returns a formula with each slot as an expression of the slot's type.
func (p *program) bind(e *syntax.Expr) *syntax.Expr {
	switch p.kind(e) {
	case typed.Text:
		return e
	case typed.Time:
		return eval.AsTime(e)
	case typed.Number, typed.Float:
		return asNumber(p.field(e, number))
	case typed.Ratio:
		return operation(syntax.Div, e.Pos, p.field(e, number), p.field(e, count))
	}
	bound := *e
	bound.Args = make([]*syntax.Expr, len(e.Args))
	for i, arg := range e.Args {
		switch {
		case p.mayBeTime(arg) && p.countsSeconds(e):
			bound.Args[i] = asNumber(p.field(arg, number))
		case p.kind(arg) == typed.Text && i == 0 && eval.ReadsSpelling(e), p.kind(arg) == typed.Text && comparesSpelling(e):
			bound.Args[i] = p.field(arg, spelled)
		default:
			bound.Args[i] = p.bind(arg)
		}
	}
	return &bound
}

// comparesSpelling says whether e joins text, or matches it against quoted text.
func comparesSpelling(e *syntax.Expr) bool {
	isQuoted := func(arg *syntax.Expr) bool { return arg.Op == syntax.Text }
	return e.Op == syntax.Concat ||
		slices.Contains([]syntax.Op{syntax.Eq, syntax.Ne, syntax.In, syntax.Match}, e.Op) && slices.ContainsFunc(e.Args, isQuoted)
}

// mayBeTime says whether e is a slot of times, or of text that may stand for them.
func (p *program) mayBeTime(e *syntax.Expr) bool {
	return p.kind(e) == typed.Time || p.kind(e) == typed.Text
}

// countsSeconds says whether e is arithmetic in which a slot of times stands for its seconds.
func (p *program) countsSeconds(e *syntax.Expr) bool {
	isOtherTime := func(arg *syntax.Expr) bool { return arg.Op == syntax.Text || eval.TypeOf(arg) == eval.Time }
	return eval.IsArithmetic(e) && (e.Op != syntax.Sub || !slices.ContainsFunc(e.Args, isOtherTime))
}

// isInexact says whether a formula may give a rounded number that it was not asked to round.
func (p *program) isInexact(e *syntax.Expr) bool {
	if eval.Rounds(e) || eval.TypeOf(e) == eval.Condition {
		return false
	}
	return e.Op == syntax.Div || p.kind(e) == typed.Ratio || p.kind(e) == typed.Float || slices.ContainsFunc(e.Args, p.isInexact)
}
