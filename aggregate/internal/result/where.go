package result

import (
	"slices"
	"strings"

	"github.com/rowfold/rowfold/aggregate/internal/stat"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
)

// CheckWhere refuses a filter of rows that was meant for groups: one that calls a
// statistic, or that names an absent field which is spelled as a statistic's column is.
// Absent is a field that the input lacks, or empty.
func (p *Plan) CheckWhere(e *syntax.Expr, source, absent string) error {
	_, known := stat.Find(e.Text)
	called := e.Op == syntax.Filter || e.Op == syntax.Call && known && stat.Is(e)
	named := e.Op == syntax.Field && e.String() == absent &&
		(stat.Is(e) || slices.ContainsFunc(p.Stats, func(it Item) bool { return strings.EqualFold(it.Name, absent) }))
	if called || named {
		return &syntax.Error{Source: source, Pos: e.Pos, Msg: "this is a statistic, and --where picks rows before they are grouped: use --having to pick groups"}
	}
	for _, arg := range e.Args {
		if err := p.CheckWhere(arg, source, absent); err != nil {
			return err
		}
	}
	return nil
}
