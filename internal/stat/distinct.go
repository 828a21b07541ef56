package stat

import (
	"github.com/rowfold/rowfold/internal/syntax"
	"github.com/rowfold/rowfold/internal/table"
	"github.com/rowfold/rowfold/internal/tally"
	"github.com/rowfold/rowfold/internal/typed"
)

func distinct(c *call) Finisher {
	i, _ := need[sets](c, c.args[0])
	return func(g *Groups, out *typed.Column) {
		t := g.Tallies[i].(*tally.Sets)
		out.Reset(typed.Number)
		for group := g.From; group < g.To; group++ {
			out.AppendScaled(t.Of(group), 0)
		}
	}
}

type sets struct{}

func (*sets) newTally(s Settings) tally.Tally {
	return tally.NewSets(table.New(s.Kernel, s.Seed, s.Density))
}

func (*sets) compile(in Input, t tally.Tally, args []*syntax.Expr) Feed {
	return newFeed(in.Present(args[0]), t.(*tally.Sets).Add)
}
