package aggregate

import (
	"slices"

	"github.com/rowfold/rowfold/aggregate/internal/eval"
	"github.com/rowfold/rowfold/aggregate/internal/result"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
)

// hasTimeFormats says whether the query reads times by a format, which may lack a year.
func (p *plan) hasTimeFormats() bool {
	return slices.ContainsFunc(p.items(), func(i result.Item) bool { return readsByFormat(i.Expr) })
}

func readsByFormat(e *syntax.Expr) bool {
	return e != nil && (eval.ReadsTimeByFormat(e) || slices.ContainsFunc(e.Args, readsByFormat))
}
