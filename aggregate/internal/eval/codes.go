package eval

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/token"
)

// Digits may be an amount or a code: 10.50 is the price 10.5, but 1.10 is not the version 1.1,
// nor 02134 the ZIP code 2134. This file refuses the cells where a query could mean either.

// isPadded says whether text starts with a zero that no amount needs.
func isPadded(text []byte) bool { return len(text) > 1 && text[0] == '0' && token.IsDigit(text[1]) }

func hasMark(text []byte) bool {
	return slices.ContainsFunc(text, func(c byte) bool { return c|2 == '.' }) // or a comma
}

// otherSpelling returns an error if a cell that is none of the set's texts equals one of its numbers,
// as 10.50 does '10.5'. A padded cell is a code, and simply differs.
func (s *quotedSet) otherSpelling(cell []byte) error {
	if len(s.numbers) == 0 || !token.IsDigit(cell[len(cell)-1]) || isPadded(cell) || !s.numberHasMark && !hasMark(cell) {
		return nil
	}
	for _, mark := range []byte{'.', ','} {
		if mark == ',' && bytes.IndexByte(cell, ',') < 0 {
			break
		}
		if d, err := decimal.Parse(cell, mark); err == nil {
			if _, found := slices.BinarySearchFunc(s.numbers, d, decimal.Decimal.Cmp); found {
				return fmt.Errorf("%s is the number %s, but is not spelled as the query's text is: drop the quotes for the number, or test the spelling with ~", token.Quote(cell), d)
			}
		}
	}
	return nil
}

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
