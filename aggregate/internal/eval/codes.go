package eval

import (
	"fmt"
	"slices"

	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/token"
)

// isPadded says whether text starts with a zero that no amount needs.
func isPadded(text []byte) bool { return len(text) > 1 && text[0] == '0' && token.IsDigit(text[1]) }

// keepingCodes makes a bad row of a padded cell that a key would silently show as a number,
// only because another branch is one, as in coalesce(zip, 0).
func (p *Program) keepingCodes(e *syntax.Expr, key Texts) Texts {
	c, ok := choiceOf(e)
	if !ok || TypeOf(e) != Number || !slices.ContainsFunc(c.outcomes(), func(o *syntax.Expr) bool { return TypeOf(o) == Text && !IsConstant(o) }) {
		return key
	}
	var asTyped func(e *syntax.Expr) Texts
	asTyped = func(e *syntax.Expr) Texts {
		if c, ok := choiceOf(e); ok {
			return p.chooseTexts(c, asTyped, asTyped)
		}
		return p.Texts(e)
	}
	source := asTyped(e)
	return func() *batch.Column {
		cells := source()
		for row := range cells.Lens {
			if cell := cells.Cell(row); isPadded(cell) {
				p.fault(row, e, fmt.Errorf("%s would lose its leading zero, as another branch is a number: put that in quotes, as in coalesce(x, '0'), or write x + 0", token.Quote(cell)))
			}
		}
		return key()
	}
}
