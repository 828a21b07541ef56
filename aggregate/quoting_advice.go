package aggregate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/aggregate/internal/eval"
	"github.com/rowfold/rowfold/aggregate/internal/result"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/fault"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/internal/value"
	"github.com/rowfold/rowfold/reader"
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

// checkQuotedNames refuses such as Actual != 'Plan', where Plan is another field's name and the
// first rows of Actual hold no text that could equal it.
func (p *plan) checkQuotedNames(in source.Input, names []string) error {
	var findQuoted func(e *syntax.Expr) *syntax.Expr
	findQuoted = func(e *syntax.Expr) *syntax.Expr {
		for i, arg := range e.Args {
			if (e.Op == syntax.Eq || e.Op == syntax.Ne) && arg.Op == syntax.Text && slices.Contains(names, arg.Text) && neverEquals(in, e.Args[1-i], arg.Text) {
				return arg
			}
			if found := findQuoted(arg); found != nil {
				return found
			}
		}
		return nil
	}
	for _, it := range p.items() {
		if it.Expr == nil {
			continue
		}
		if quoted := findQuoted(it.Expr); quoted != nil {
			msg := "the other side holds no text, so never equals this: " + eval.LikelyField(quoted) + "; if text is meant, seek it with ~"
			return p.recipe.blame(fault.Query(&syntax.Error{Source: it.Source, Pos: quoted.Pos, Msg: msg}))
		}
	}
	return nil
}

// neverEquals says whether e is a field whose first rows hold only numbers, times or durations, and word is none.
// Its own name may be that of a header that is repeated.
func neverEquals(in source.Input, e *syntax.Expr, word string) bool {
	if e.Op != syntax.Field || e.Field.Flat() == word || value.KindOf(word) != value.Text || decimal.IsMissing([]byte(word)) {
		return false
	}
	d, err := in.Describe()
	return err == nil && slices.ContainsFunc(d.Fields, func(f reader.FieldInfo) bool { return f.Name == e.String() && f.Type != "" && f.Type != "text" })
}
