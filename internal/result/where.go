package result

import (
	"slices"
	"strings"

	"github.com/rowfold/rowfold/internal/stat"
	"github.com/rowfold/rowfold/internal/syntax"
)

// HavingAdvice follows a message about a statistic that was used in --where.
const HavingAdvice = "--where picks rows before they are grouped; to keep groups by a statistic, use --having"

// CheckWhere refuses a filter of rows that calls a statistic.
func (p *Plan) CheckWhere(e *syntax.Expr, source string) error {
	if _, known := stat.Find(e.Text); e.Op == syntax.Filter || e.Op == syntax.Call && known && stat.Is(e) {
		return &syntax.Error{Source: source, Pos: e.Pos, Msg: HavingAdvice}
	}
	for _, arg := range e.Args {
		if err := p.CheckWhere(arg, source); err != nil {
			return err
		}
	}
	return nil
}

// NamesStatistic says whether a field that no input has is spelled as a statistic is.
func (p *Plan) NamesStatistic(field string) bool {
	return strings.EqualFold(field, "count") ||
		slices.ContainsFunc(p.Stats, func(it Item) bool { return it.Aliased && strings.EqualFold(it.Name, field) })
}
