package stat

import (
	"fmt"
	"slices"

	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/aggregate/internal/eval"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/aggregate/internal/table"
	"github.com/rowfold/rowfold/aggregate/internal/tally"
	"github.com/rowfold/rowfold/internal/kernel"
)

// A Need is a tally of some expressions. Statistics share them: the challenge's
// three read the same one.
type Need struct {
	Args   []*syntax.Expr
	Filter *syntax.Expr // if it is set, only the rows where it holds are tallied
	Source string       // the text that the expressions' positions count in

	name  string // the same for needs that can be shared
	state state
}

// A state describes one kind of tally. Its fields are what the statistics that
// share the tally ask of it.
type state interface {
	// newTally returns a tally of no groups.
	newTally(Settings) tally.Tally
	// compile returns the feed of a tally that newTally made.
	compile(in Rows, t tally.Tally, args []*syntax.Expr) Feed
}

// A variant is a state whose fields change the bytes that its tally encodes.
type variant interface{ variant() string }

// Settings are what a tally may need to know of the run. None changes a result.
type Settings struct {
	Kernel  kernel.Kernel
	Seed    uint64
	Density table.Density
	Keys    *table.Table // of the groups, or nil if the query has no keys
}

// Rows are what a tally is fed, a batch at a time.
type Rows struct {
	*eval.Program

	// Positions gives the place in the input of each row of the current batch.
	Positions func() []tally.Position

	// Read is where a tally that takes numbers or times notes which it was given.
	Read *Reading
}

// A Reading says what kinds of value went into a tally, and with which decimal marks.
type Reading uint8

// The bits of a Reading.
const (
	ReadNumbers Reading = 1 << iota
	ReadTimes

	// A tally that keeps text notes the decimal marks of the inputs that it came from.
	readPoints
	readCommas

	// It also notes the marks of the numbers that the mark changes, such as 1.250.
	eitherWithPoint
	eitherWithComma

	// A key notes the same, and whether the mark of some input is not known.
	readUnmarked

	// AllReadings has every bit set.
	AllReadings Reading = 1<<iota - 1

	eitherWithBoth = eitherWithPoint | eitherWithComma
)

// Mixed says whether a tally took both numbers and times, which have no order between them.
func (r Reading) Mixed() bool { return r&ReadNumbers != 0 && r&ReadTimes != 0 }

// noting returns source, and notes what kind of thing it gives once it has given any.
func (in Rows) noting(kind Reading, source eval.Numbers) eval.Numbers {
	return func() *column.Numbers {
		numbers := source()
		if *in.Read&kind == 0 && slices.Max(numbers.Ints) != column.Missing {
			*in.Read |= kind
		}
		return numbers
	}
}

// A Feed computes a tally's columns for the current batch, and returns the step
// that folds them in. The two are apart because any column may find a row bad.
type Feed func() (fold func(groups []uint32))

func newFeed[C any](compute func() C, add func(groups []uint32, from C)) Feed {
	var current C
	fold := func(groups []uint32) { add(groups, current) }
	return func() func([]uint32) {
		current = compute()
		return fold
	}
}

// need returns the place of the tally of kind S over these expressions, and its
// state, which the caller may add to. It is shared with any earlier call that asked alike.
func need[S any, P stateOf[S]](c *call, args ...*syntax.Expr) (place int, s P) {
	return needAs[S, P](c, "", args...)
}

type stateOf[S any] interface {
	*S
	state
}

// needAs is need for a tally that is shared only by calls with the same purpose.
func needAs[S any, P stateOf[S]](c *call, purpose string, args ...*syntax.Expr) (place int, s P) {
	name := fmt.Sprintf("%T%s %q", s, purpose, args)
	if c.filter != nil {
		name += " where " + c.filter.String()
	}
	p := c.planner
	place = slices.IndexFunc(p.Needs, func(n Need) bool { return n.name == name })
	if place < 0 {
		place = len(p.Needs)
		p.Needs = append(p.Needs, Need{Args: args, Filter: c.filter, Source: c.source, name: name, state: P(new(S))})
	}
	return place, p.Needs[place].state.(P)
}

// NewTally returns the need's tally, of no groups.
func (n Need) NewTally(s Settings) tally.Tally { return n.state.newTally(s) }

// Compile returns the feed of t, which NewTally made.
func (n Need) Compile(in Rows, t tally.Tally) Feed {
	feed := n.state.compile(in, t, n.Args)
	if n.Filter != nil {
		return filtered(in, n.Filter, feed)
	}
	return feed
}

// String is the same for two needs if their tallies encode alike.
func (n Need) String() string {
	if v, ok := n.state.(variant); ok {
		return n.name + v.variant()
	}
	return n.name
}
