package stat

import (
	"strings"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/aggregate/internal/tally"
	"github.com/rowfold/rowfold/internal/typed"
)

// shareOf reads a name such as p99.9 as a share from 0 to 1.
func shareOf(name string) (decimal.Decimal, bool) {
	digits, ok := strings.CutPrefix(name, "p")
	percent, err := decimal.Parse([]byte(digits), 0)
	ok = ok && err == nil && strings.Trim(digits, "0123456789.") == "" && percent.Cmp(decimal.New(100, 0)) <= 0
	return percent.Mul(decimal.New(1, 2)), ok
}

func isPercentile(name string) bool {
	_, ok := shareOf(name)
	return ok
}

func percentile(c *call) Finisher {
	share, _ := shareOf(c.name)
	return quantile(c, share)
}

func median(c *call) Finisher { return quantile(c, decimal.New(5, 1)) }

func quantile(c *call, share decimal.Decimal) Finisher {
	i, state := need[multisets](c, c.args[0])
	j := len(state.shares)
	state.shares = append(state.shares, share)
	return func(g *Groups, out *typed.Column) {
		out.Reset(typed.Number)
		g.Tallies[i].(*tally.Quantiles).Percentiles(out, g.From, g.To, j)
	}
}

type multisets struct{ shares []decimal.Decimal }

func (b *multisets) newTally(Settings) tally.Tally { return &tally.Quantiles{Shares: b.shares} }

func (*multisets) compile(in Rows, t tally.Tally, args []*syntax.Expr) Feed {
	return newFeed(in.Numbers(args[0]), t.(*tally.Quantiles).Add)
}
