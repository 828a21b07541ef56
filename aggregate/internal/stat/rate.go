package stat

import (
	"fmt"
	"time"

	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/aggregate/internal/tally"
	"github.com/rowfold/rowfold/internal/times"
	"github.com/rowfold/rowfold/internal/typed"
)

func rate(c *call) Finisher {
	i, _ := need[rates](c, c.args...)
	return func(g *Groups, out *typed.Column) {
		t := g.Tallies[i].(*tally.Rates)
		out.Reset(typed.Float)
		for group := g.From; group < g.To; group++ {
			if g.Pooled { // samples of several counters would pass for restarts of one
				out.AppendMissing()
				continue
			}
			rise := t.Of(group)
			if rise.Clash != nil {
				g.Fail(clashError(c, rise.Clash))
			}
			out.AppendQuotient(rise.Amount(), rise.Seconds())
		}
	}
}

func clashError(c *call, clash *tally.Clash) error {
	at := time.Unix(clash.At.Sec, int64(clash.At.Nanos)).In(c.planner.zone())
	return fmt.Errorf("%s: the counter is both %s and %s at %s, so a group holds several series; add the fields that tell them apart to --by",
		c.expr, clash.Values[0], clash.Values[1], at.Format(time.RFC3339Nano))
}

type rates struct{}

func (*rates) newTally(Settings) tally.Tally { return tally.NewRates() }

func (*rates) compile(in Rows, t tally.Tally, args []*syntax.Expr) Feed {
	counters, instants, add := in.Numbers(args[0]), in.Instants(args[1]), t.(*tally.Rates).Add
	var current *column.Numbers
	compute := func() []times.Instant {
		current = counters()
		return instants()
	}
	return newFeed(compute, func(groups []uint32, instants []times.Instant) { add(groups, current, instants) })
}
