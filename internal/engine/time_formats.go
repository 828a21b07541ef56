package engine

import (
	"slices"

	"github.com/rowfold/rowfold/internal/eval"
	"github.com/rowfold/rowfold/internal/syntax"
)

// hasTimeFormats says whether the query reads times by a format, which may lack a year.
func (p *Plan) hasTimeFormats() bool {
	return slices.ContainsFunc(slices.Concat(p.keys, p.stats, []item{p.where}), func(i item) bool { return readsByFormat(i.Expr) })
}

func readsByFormat(e *syntax.Expr) bool {
	return e != nil && (eval.ReadsTimeByFormat(e) || slices.ContainsFunc(e.Args, readsByFormat))
}
