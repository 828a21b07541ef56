package aggregate

import (
	"time"

	"github.com/rowfold/rowfold/aggregate/internal/eval"
	"github.com/rowfold/rowfold/aggregate/internal/stat"
)

// A Column describes one column of a result. Keys come before statistics.
type Column struct {
	Name string // as it was typed, or as `as` named it
	Key  bool
	Kind Kind   // of its cells that are not missing; only the row of totals may differ
	Func string // the outermost function, such as "bucket", "mean" or "p99"; empty if none

	// KindFromRows says that the query alone does not fix Kind: max(x) is a time if x holds times, but a number with no rows.
	KindFromRows bool

	// Decimals is the most decimal places in any number that a statistic read.
	Decimals int

	// Step is about the length of a bucket, for the one key that is a bucket of time.
	Step time.Duration
}

// Traits say what a column's values are, so that code that prints or charts
// them need not know any function by name.
type Traits struct {
	Bucket      bool // each is the start of a bucket of time
	Bin         bool // each is the lower edge of a bin of numbers
	Logarithmic bool // those edges are 1, 2, 5, 10 and so on, not evenly spaced

	Counts       bool // each is a whole number, whatever the input held
	Adds         bool // the value for two groups together is the sum of theirs
	Interpolates bool // one may have more decimals than any number that was read

	Least, Mean, Greatest bool // each is that of the values in its group
}

// Traits returns the traits of the column's Func. An empty or unknown one has none.
func (c Column) Traits() Traits {
	s, _ := stat.Find(c.Func)
	intervals := eval.IntervalsOf(c.Func)
	return Traits{
		Bucket: intervals == eval.TimeBuckets, Bin: intervals == eval.EqualBins || intervals == eval.LogBins, Logarithmic: intervals == eval.LogBins,
		Counts: s.Counts, Adds: s.Adds, Interpolates: s.Interpolates,
		Least: s.Least, Mean: s.Mean, Greatest: s.Greatest,
	}
}
