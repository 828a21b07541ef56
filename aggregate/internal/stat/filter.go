package stat

import (
	"slices"

	"github.com/rowfold/rowfold/aggregate/internal/eval"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/batch"
)

// unfiltered returns the statistic inside any filters, and their condition, or nil.
func unfiltered(e *syntax.Expr) (statistic, condition *syntax.Expr) {
	for ; e.Op == syntax.Filter; e = e.Args[0] {
		if condition == nil {
			condition = e.Args[1]
		} else {
			condition = &syntax.Expr{Op: syntax.And, Args: []*syntax.Expr{e.Args[1], condition}, Pos: e.Pos}
		}
	}
	return e, condition
}

// filtered feeds a tally only the rows where a condition holds. The others go to
// group 0, and what the tally could not read of them makes no bad row.
func filtered(in Rows, condition *syntax.Expr, feed Feed) Feed {
	compile := in.Condition
	if eval.TypeOf(condition) == eval.Condition {
		compile = in.Numbers // which computes it once, however many tallies it filters
	}
	var (
		holds  = compile(condition)
		truths []int64
		inner  func(groups []uint32)
		kept   []uint32
	)
	fold := func(groups []uint32) {
		kept = batch.Sized(kept, len(groups))
		for row, truth := range truths[:len(groups)] {
			kept[row] = groups[row] * uint32(truth&1) // Missing is even
		}
		inner(kept)
	}
	return func() func([]uint32) {
		truths = holds().Ints
		earlier := len(in.Faults)
		inner = feed()
		standing := slices.DeleteFunc(in.Faults[earlier:], func(f eval.Fault) bool { return truths[f.Row] != 1 })
		in.Faults = in.Faults[:earlier+len(standing)]
		return fold
	}
}
