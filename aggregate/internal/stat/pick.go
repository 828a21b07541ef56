package stat

import (
	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/aggregate/internal/eval"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/aggregate/internal/tally"
)

func argMax(c *call) Finisher { return pick(c, picks{greatest: true}) }

// first is also arg_min, which differs only in needing its second argument.
func first(c *call) Finisher { return pick(c, picks{}) }

func last(c *call) Finisher { return pick(c, picks{greatest: true, latest: true}) }

// pick plans a statistic that gives its first argument from one row, which the second ranks.
func pick(c *call, how picks) Finisher {
	i, state := needAs[picks](c, c.name, c.args...)
	*state = how
	return keptValues(c, i, func(g *Groups, group uint32) []byte { return g.Tallies[i].(*tally.Picks).Of(group) })
}

// picks has the settings of a [tally.Picks].
type picks struct{ greatest, latest bool }

// DependsOnOrder says whether the tally is given the positions of its rows.
func (n Need) DependsOnOrder() bool {
	_, is := n.state.(*picks)
	return is
}

func (s *picks) newTally(Settings) tally.Tally {
	return &tally.Picks{Greatest: s.greatest, Latest: s.latest}
}

func (s *picks) compile(in Rows, t tally.Tally, args []*syntax.Expr) Feed {
	values, ranks, add := compileValues(in, args[0]), compileRanks(in, args[1:]), t.(*tally.Picks).Add
	var current tally.Values
	compute := func() *column.Numbers {
		current = values()
		return ranks()
	}
	return newFeed(compute, func(groups []uint32, ranks *column.Numbers) { add(groups, current, ranks, in.Positions()) })
}

func compileRanks(in Rows, args []*syntax.Expr) eval.Numbers {
	if len(args) == 0 { // every row ties, so the order of the input decides
		return in.Numbers(&syntax.Expr{Op: syntax.Number, Text: "0"})
	}
	if in.Seems(args[0]) == eval.Time {
		return in.noting(ReadTimes, in.Seconds(args[0]))
	}
	return in.noting(ReadNumbers, in.Numbers(args[0]))
}
