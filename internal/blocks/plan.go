package blocks

import (
	"iter"
	"time"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/times"
	"github.com/rowfold/rowfold/internal/typed"
)

// A Plan is what merging knows of a compiled query. It is safe for concurrent use.
//
// Groups become rows in two moves. A Finisher turns their tallies into pages of slots:
// the keys, then each statistic and each [Derived] slot. Steps then compute the
// result's columns from the slots.
type Plan interface {
	// Lanes is how many tables NewTables returns.
	Lanes() int

	// NewTables returns an empty table for each lane. Tables with one seed agree on partitions.
	NewTables(k kernel.Kernel, seed uint64) []Table

	// DependsOnOrder says whether the same rows in another order might give another result.
	DependsOnOrder() bool

	// Columns lists the keys, and then the statistics.
	Columns() []Column

	// FindColumn finds one of some columns by its name, its number from 1, or its expression.
	FindColumn(columns []Column, name string) (int, error)

	// Location is the zone in which times are cut and shown.
	Location() *time.Location

	// TimeBucket returns the place and the buckets of the key that is a bucket of time.
	// It fails unless there is exactly one.
	TimeBucket() (key int, buckets *times.Bucket, err error)

	// KeysToFill returns the places of the keys that are buckets or bins, or why they cannot be filled.
	KeysToFill() ([]int, error)

	// Edges yields the start of each bucket or bin of such a key, from the first that is
	// present to the last. Present must have the least and greatest of each sign, in order.
	// It returns nil if there would be more than most.
	Edges(key int, present []decimal.Decimal, most int) (iter.Seq[decimal.Decimal], error)

	// WholeBuckets returns the starts of such a key's first bucket that is wholly after the start of the query's
	// period, and of the last that is wholly before its end. With no such bound, they are MaxInt64 and MinInt64.
	WholeBuckets(key int) (first, last int64)

	// WithConditions returns a plan that reads the same blocks, and has these for CompileCondition.
	WithConditions(Conditions) (Plan, error)

	// NewFinisher readies the finishing of one result.
	NewFinisher(FinishOptions) (Finisher, error)

	// Stages lists the slots that depend on other groups. Those of a stage need only the stages before it.
	Stages() [][]Derived

	// CompileTerms returns the step that gives each group's term of the sums in some slots.
	CompileTerms(places []int, slots []typed.Kind) (Step, error)

	// CompileCondition returns the step that keeps the groups for which a condition holds.
	CompileCondition(c Condition, slots []typed.Kind) (Step, error)

	// CompileColumns returns the step that turns slots into the result's columns.
	CompileColumns(slots []typed.Kind) (Step, error)
}

// A Condition is one of the tests that finished groups may be put to.
type Condition int

// The conditions.
const (
	Having Condition = iota
	FailIf
	FailIfKnown // FailIf is not missing; it has no source of its own
)

// String returns the flag that sets the condition.
func (c Condition) String() string { return [...]string{"--having", "--fail-if", "--fail-if"}[c] }

// Conditions holds the source of each Condition, which is empty if it is not set.
type Conditions [FailIfKnown + 1]string

// A Column describes one of those that a user sees.
type Column struct {
	Name string
	Key  bool
	Func string // the outermost function or statistic, if there is one
	Expr string // in its canonical spelling; empty for a column that --pivot made

	AsRead   bool // it is a sum or the like of a field, and so is shown with the field's decimals
	Decimals int  // the most that the field was written with
	Inferred bool // if it holds times, it is the input and not the query that makes it so
}

// CountKeys returns how many of the columns are keys.
func CountKeys(columns []Column) (keys int) {
	for _, c := range columns {
		if c.Key {
			keys++
		}
	}
	return keys
}

// A Step computes one page from another. It is for one goroutine.
type Step struct {
	Kinds []typed.Kind // of the pages that it returns

	// Apply returns a page that is valid until the next call, even with an error.
	Apply func(*typed.Page) (*typed.Page, error)
}

// Readings say how the inputs wrote the values of each tally, and then of each key:
// as numbers or times, and with which decimal mark. Only a Plan interprets them.
type Readings []byte

// FinishOptions are what finishing needs to know beside the groups.
type FinishOptions struct {
	Readings Readings
	OneInput bool // all the rows are from one input, and so share a decimal mark
	Compared bool // the rows will be filtered or ranked by value, not just listed by key
}

// A Finisher turns the groups of one result into slots, and learns about their
// columns as it does so. NewPager and its pagers may be used concurrently.
type Finisher interface {
	// NewPager returns a Pager for one goroutine. Pooled says that each group unites
	// groups that differed in more than time, as a row of totals may.
	NewPager(pooled bool) Pager

	// EmptyGroup returns the slots of a group that has no rows, and whose keys are missing.
	EmptyGroup() *typed.Page

	// SettleKeys is called once, after all the groups have been paged. It reports whether they
	// must be paged again, because what a key such as 1.250 or NA stands for is only now known.
	SettleKeys() (again bool)

	// Columns is Plan.Columns, with the decimals of the groups that have been paged.
	Columns() []Column
}

// A Pager finishes tables of lane 0.
type Pager interface {
	// Pages shows visit the slots of all a table's groups, in pages that are valid during the call.
	Pages(t Table, visit func(*typed.Page) error) error

	// Err reports a statistic that could not be computed for some group. Of several, it
	// returns the least message, which does not depend on the order of the groups.
	Err() error
}
