package aggregate

import (
	"slices"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/column"
	"github.com/rowfold/rowfold/internal/eval"
	"github.com/rowfold/rowfold/internal/syntax"
	"github.com/rowfold/rowfold/internal/table"
	"github.com/rowfold/rowfold/internal/tally"
)

// A need is a tally of one expression. Statistics share them: the challenge's
// three read the same one.
type need struct {
	kind   tallyKind
	arg    *syntax.Expr // nil when all rows are counted
	source string

	// What the statistics read from it.
	sums, extremes bool // without sums, times will do as well as numbers
	shares         []decimal.Decimal
}

type tallyKind int

const (
	counts tallyKind = iota
	totals
	bags
	sets
)

// need returns a tally's place among the plan's, and its need until the next call.
func (p *planner) need(kind tallyKind, arg *syntax.Expr) (int, *need) {
	i := slices.IndexFunc(p.plan.tallies, func(other need) bool {
		return other.kind == kind && (other.arg == arg || other.arg != nil && arg != nil && other.arg.String() == arg.String())
	})
	if i < 0 {
		i, p.plan.tallies = len(p.plan.tallies), append(p.plan.tallies, need{kind: kind, arg: arg, source: p.source})
	}
	return i, &p.plan.tallies[i]
}

func (n need) newTally(o Options, density table.Density) tally.Tally {
	switch n.kind {
	case counts:
		return new(tally.Counts)
	case totals:
		return &tally.Totals{Kernel: o.Kernel, Extremes: n.extremes}
	case bags:
		return &tally.Bags{Shares: n.shares}
	default:
		return tally.NewSets(table.New(o.Kernel, o.Seed, density))
	}
}

// A feed computes a tally's column for the current batch, and returns the step
// that folds it in. The two are apart because any column may find a row bad.
type feed func() (fold func(groups []uint32))

func newFeed[C any](compute func() C, add func(groups []uint32, from C)) feed {
	var current C
	fold := func(groups []uint32) { add(groups, current) }
	return func() func([]uint32) {
		current = compute()
		return fold
	}
}

// compile returns the feed of t, which newTally made. It notes in read whether
// numbers or times went in.
func (n need) compile(p *eval.Program, t tally.Tally, read *reading) feed {
	switch t := t.(type) {
	case *tally.Counts:
		if n.arg == nil {
			fold := t.Add
			return func() func([]uint32) { return fold }
		}
		return newFeed(p.Condition(n.arg), t.AddWhere)
	case *tally.Bags:
		return newFeed(p.Numbers(n.arg), t.Add)
	case *tally.Sets:
		return newFeed(p.Present(n.arg), t.Add)
	}
	compile, kind := p.Numbers, readNumbers
	if !n.sums && p.Seems(n.arg) == eval.Time {
		compile, kind = p.Seconds, readTimes
	}
	add := t.(*tally.Totals).Add
	return newFeed(compile(n.arg), func(groups []uint32, numbers *column.Numbers) {
		if *read&kind == 0 && slices.Max(numbers.Ints) != column.Missing {
			*read |= kind
		}
		add(groups, numbers)
	})
}
