package stat

import (
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/aggregate/internal/table"
	"github.com/rowfold/rowfold/aggregate/internal/tally"
	"github.com/rowfold/rowfold/internal/typed"
)

func distinct(c *call) Finisher {
	i, _ := need[sets](c, c.args[0])
	return func(g *Groups, out *typed.Column) {
		t := g.Tallies[i].(*tally.Sets)
		out.Reset(typed.Number)
		for group := g.From; group < g.To; group++ {
			out.AppendScaled(t.Sizes.Of(group), 0)
		}
	}
}

type sets struct{}

// HasMembers says whether the need's tally is a [tally.Sets].
func (n Need) HasMembers() bool {
	_, ok := n.state.(*sets)
	return ok
}

func (*sets) newTally(s Settings) tally.Tally {
	return &tally.Sets{Members: table.New(s.Kernel, s.Seed, s.Density), Keys: s.Keys}
}

func (*sets) compile(in Rows, t tally.Tally, args []*syntax.Expr) Feed {
	return newFeed(in.Present(args[0]), t.(*tally.Sets).Add)
}
