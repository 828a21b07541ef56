package aggregate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rowfold/rowfold/aggregate/internal/eval"
	"github.com/rowfold/rowfold/aggregate/internal/result"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/field"
)

// quotingAdvice suggests quotes for a field that no record has. Where the query compares
// with it, as in level = error, or gives it as a branch of an if, text was probably meant.
func (p *plan) quotingAdvice(absent field.Field) string {
	isAbsent := func(e *syntax.Expr) bool { return e.Op == syntax.Field && e.String() == absent.String() }
	var meansText func(*syntax.Expr) bool
	meansText = func(e *syntax.Expr) bool {
		takesText := syntax.Concat <= e.Op && e.Op <= syntax.In || eval.IsChoice(e)
		return takesText && len(e.Args) > 1 && slices.ContainsFunc(e.Args[1:], isAbsent) || slices.ContainsFunc(e.Args, meansText)
	}
	items := p.items()
	if absent.Position > 0 || !slices.ContainsFunc(items, func(it result.Item) bool { return it.Expr != nil && meansText(it.Expr) }) {
		return ""
	}
	return fmt.Sprintf("If text is meant, it goes in single quotes, which the shell must pass on: '%s'", strings.ReplaceAll(absent.Flat(), "'", "''"))
}
