package stat

import (
	"github.com/rowfold/rowfold/aggregate/internal/eval"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/aggregate/internal/tally"
	"github.com/rowfold/rowfold/internal/typed"
)

// count counts all rows, those where a condition holds, or those that have a value.
func count(c *call) Finisher {
	args := c.args
	if len(args) == 1 && eval.TypeOf(args[0]) != eval.Condition {
		args = []*syntax.Expr{{Op: syntax.Not, Args: []*syntax.Expr{{Op: syntax.IsNull, Args: args}}}}
	}
	i, _ := need[counts](c, args...)
	return func(g *Groups, out *typed.Column) {
		t := g.Tallies[i].(*tally.Counts)
		out.Reset(typed.Number)
		for group := g.From; group < g.To; group++ {
			out.AppendScaled(t.Of(group), 0)
		}
	}
}

type counts struct{}

func (*counts) newTally(Settings) tally.Tally { return new(tally.Counts) }

func (*counts) compile(in Rows, t tally.Tally, args []*syntax.Expr) Feed {
	if len(args) == 0 {
		fold := t.(*tally.Counts).Add
		return func() func([]uint32) { return fold }
	}
	return newFeed(in.Condition(args[0]), t.(*tally.Counts).AddWhere)
}
