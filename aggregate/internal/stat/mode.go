package stat

import (
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/aggregate/internal/table"
	"github.com/rowfold/rowfold/aggregate/internal/tally"
)

func mode(c *call) Finisher {
	i, _ := need[modes](c, c.args[0])
	return keptValues(c, i, func(g *Groups, group uint32) []byte {
		mark := byte('.')
		if g.Read[i]&readCommas != 0 {
			mark = ','
		}
		return g.Tallies[i].(*tally.Modes).Of(group, mark)
	})
}

type modes struct{}

func (*modes) newTally(s Settings) tally.Tally {
	return tally.NewModes(table.New(s.Kernel, s.Seed, s.Density))
}

func (*modes) compile(in Rows, t tally.Tally, args []*syntax.Expr) Feed {
	return newFeed(compileValues(in, args[0]), t.(*tally.Modes).Add)
}
