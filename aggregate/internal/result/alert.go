package result

import (
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/blocks"
)

// planAlert keeps the silence of an input from passing --fail-if. A sum of nothing is missing, as in SQL, but
// whoever tests sum(x) < 5 means that case too. So a condition that is missing is tried again with such sums as zero.
func (p *Plan) planAlert() {
	given := p.conditions[blocks.FailIf]
	if given == nil {
		return
	}
	e := given.Expr
	if zeroed := p.withZeroSums(e); size(zeroed) > size(e) {
		e = operation(syntax.Or, e.Pos, operation(syntax.And, e.Pos, isKnown(e), e), operation(syntax.And, e.Pos, operation(syntax.IsNull, e.Pos, e), zeroed))
	}
	p.conditions[blocks.FailIf] = &Formula{e, given.Source}
	p.conditions[blocks.FailIfKnown] = &Formula{isKnown(e), given.Source}
}

func isKnown(e *syntax.Expr) *syntax.Expr {
	return operation(syntax.Not, e.Pos, operation(syntax.IsNull, e.Pos, e))
}

func (p *Plan) withZeroSums(e *syntax.Expr) *syntax.Expr {
	slot := slotOf(e)
	if slot < 0 {
		return mapArgs(e, p.withZeroSums)
	}
	if s := p.Slots[slot].Stat; s == nil || !s.Adds || s.Counts {
		return e
	}
	zero := &syntax.Expr{Op: syntax.Number, Text: "0", Pos: e.Pos}
	return &syntax.Expr{Op: syntax.Call, Text: "coalesce", Pos: e.Pos, Args: []*syntax.Expr{e, zero}}
}
