package stat

import (
	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/aggregate/internal/cell"
	"github.com/rowfold/rowfold/aggregate/internal/eval"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/aggregate/internal/tally"
	"github.com/rowfold/rowfold/internal/typed"
)

// totals is the state behind sum, mean, min, max and stddev.
type totals struct {
	sums     bool // without sums, times will do as well as numbers
	extremes bool
}

func (s *totals) newTally(settings Settings) tally.Tally {
	return &tally.Totals{Kernel: settings.Kernel, Extremes: s.extremes}
}

func (s *totals) variant() string {
	if s.extremes {
		return " with extremes"
	}
	return ""
}

func (s *totals) readsTimes(p *eval.Program, arg *syntax.Expr) bool {
	return !s.sums && p.Seems(arg) == eval.Time
}

// ReadsTimes says whether a need is of totals, and they are of times.
func (n Need) ReadsTimes(p *eval.Program) bool {
	s, ok := n.state.(*totals)
	return ok && s.readsTimes(p, n.Args[0])
}

func (s *totals) compile(in Rows, t tally.Tally, args []*syntax.Expr) Feed {
	add := t.(*tally.Totals).Add
	switch x := args[0]; {
	case s.readsTimes(in.Program, x):
		return newFeed(in.noting(ReadTimes, in.Seconds(x)), add)
	case s.extremes:
		return newFeed(in.noting(ReadNumbers, in.Numbers(x)), add)
	default:
		return newFeed(in.noting(ReadNumbers, in.Terms(x)), add)
	}
}

func needSums(c *call, arg *syntax.Expr) int {
	i, state := need[totals](c, arg)
	state.sums, c.totals = true, i
	return i
}

func sum(c *call) Finisher {
	i := needSums(c, c.args[0])
	return func(g *Groups, out *typed.Column) {
		t := g.Tallies[i].(*tally.Totals)
		if out.Reset(typed.Number); appendFromCells(out, t, g, sumOf) {
			return
		}
		for group := g.From; group < g.To; group++ {
			if count, sum := t.Sum(group); count > 0 {
				out.AppendNumber(sum)
			} else {
				out.AppendMissing()
			}
		}
	}
}

func sumOf(c *cell.Cell) int64 { return c.Sum }

// appendFromCells appends a part of each group's cell, and says whether it could.
// That is the usual case, and it needs no decimal arithmetic.
func appendFromCells(out *typed.Column, t *tally.Totals, g *Groups, part func(*cell.Cell) int64) bool {
	cells, scale, ok := t.Cells(g.From, g.To)
	for i := 0; ok && i < len(cells); i++ {
		switch c := &cells[i]; {
		case c.Count == 0:
			out.AppendMissing()
		case out.Kind == typed.Ratio:
			out.AppendScaledRatio(part(c), scale, c.Count)
		default:
			out.AppendScaled(part(c), scale)
		}
	}
	return ok
}

func mean(c *call) Finisher {
	i := needSums(c, c.args[0])
	return func(g *Groups, out *typed.Column) {
		t := g.Tallies[i].(*tally.Totals)
		if out.Reset(typed.Ratio); appendFromCells(out, t, g, sumOf) {
			return
		}
		for group := g.From; group < g.To; group++ {
			if count, sum := t.Sum(group); count > 0 {
				out.AppendRatio(sum, count)
			} else {
				out.AppendMissing()
			}
		}
	}
}

func least(c *call) Finisher {
	return extreme(c, (*cell.Cell).Min, func(t tally.Total) decimal.Decimal { return t.Min })
}

func greatest(c *call) Finisher {
	return extreme(c, func(c *cell.Cell) int64 { return c.Max }, func(t tally.Total) decimal.Decimal { return t.Max })
}

// extreme gives what choose picks as a time if the argument held times, so it must be one of the values.
func extreme(c *call, ofCell func(*cell.Cell) int64, choose func(tally.Total) decimal.Decimal) Finisher {
	i, state := need[totals](c, c.args[0])
	state.extremes, c.totals = true, i
	isTime := eval.TypeOf(c.args[0]) == eval.Time // even if there are no rows to show it
	return func(g *Groups, out *typed.Column) {
		t := g.Tallies[i].(*tally.Totals)
		out.Reset(typed.Number)
		if g.Read[i] == ReadTimes || isTime {
			out.Reset(typed.Time)
		}
		if appendFromCells(out, t, g, ofCell) {
			return
		}
		for group := g.From; group < g.To; group++ {
			if total := t.Of(group); total.Count > 0 {
				out.AppendNumber(choose(total))
			} else {
				out.AppendMissing()
			}
		}
	}
}

func stddev(c *call) Finisher {
	x := c.args[0]
	i, j := needSums(c, x), needSums(c, &syntax.Expr{Op: syntax.Mul, Args: []*syntax.Expr{x, x}})
	return func(g *Groups, out *typed.Column) {
		plain, squared := g.Tallies[i].(*tally.Totals), g.Tallies[j].(*tally.Totals)
		out.Reset(typed.Float)
		for group := g.From; group < g.To; group++ {
			if count, sum := plain.Sum(group); count > 1 {
				_, squares := squared.Sum(group)
				out.AppendNumber(decimal.SampleStddev(count, sum, squares))
			} else {
				out.AppendMissing()
			}
		}
	}
}
