package aggregate

import (
	"iter"

	"github.com/rowfold/rowfold/aggregate/internal/eval"
	"github.com/rowfold/rowfold/aggregate/internal/stat"
)

// Functions yields the name of each function of the query language, with its usage.
func Functions() iter.Seq2[string, string] { return eval.Help() }

// Statistics yields the usage of each statistic, with a line about it.
func Statistics() iter.Seq2[string, string] { return stat.Help() }
