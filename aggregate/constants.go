package aggregate

import (
	"slices"

	"github.com/rowfold/rowfold/aggregate/internal/eval"
	"github.com/rowfold/rowfold/aggregate/internal/stat"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
)

// checkConstants refuses a constant that stands where a field was surely meant, as in
// --by 1 or distinct('User ID'). Package eval does the same for comparisons.
func (p *plan) checkConstants() error {
	for _, key := range p.Keys {
		if !key.Aliased && eval.IsConstant(key.Expr) {
			msg := "this key is a constant: " + eval.LikelyField(key.Expr) + `; if a constant is meant, name it with "as"`
			return &syntax.Error{Source: key.Source, Pos: key.Expr.Pos, Msg: msg}
		}
	}
	for _, it := range p.stats {
		if err := checkStatistics(it.Expr, it.Source); err != nil {
			return err
		}
	}
	for _, source := range p.recipe.Unprinted {
		if e, err := syntax.ParseExpr(source); err == nil { // planning reports any error
			if err := checkStatistics(e, source); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkStatistics lets count(1) and sum(1) pass, as SQL has made them usual.
func checkStatistics(e *syntax.Expr, source string) error {
	if s, known := stat.Find(e.Text); known && e.Op == syntax.Call && len(e.Args) > 0 && eval.IsConstant(e.Args[0]) {
		if arg := e.Args[0]; hasQuotedText(arg) || s.Counts && !s.Adds {
			return &syntax.Error{Source: source, Pos: arg.Pos, Msg: "this is a constant, so it is the same in every row: " + eval.LikelyField(arg)}
		}
	}
	for _, arg := range e.Args {
		if err := checkStatistics(arg, source); err != nil {
			return err
		}
	}
	return nil
}

func hasQuotedText(e *syntax.Expr) bool {
	return e.Op == syntax.Text || slices.ContainsFunc(e.Args, hasQuotedText)
}
