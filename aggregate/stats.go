package aggregate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/eval"
	"github.com/rowfold/rowfold/internal/syntax"
	"github.com/rowfold/rowfold/internal/tally"
)

// A valueFunc finishes a statistic for one group of a part.
type valueFunc func(in *part, id uint32) Value

// A floatFunc is a short cut to a statistic's nearest float64, for ranking millions
// of groups. It gives NaN to have the valueFunc asked after all.
type floatFunc func(in *part, id uint32) float64

// A planner turns statistics into valueFuncs, and notes the tallies they read.
type planner struct {
	plan   *Plan
	source string
	names  []string  // of the input's fields, if they are known
	float  floatFunc // of the last statistic planned, if it has one
}

func (p *planner) statistic(name string) func(arg *syntax.Expr) valueFunc {
	switch name {
	case "count":
		return p.count
	case "sum":
		return p.sum
	case "mean", "avg":
		return p.mean
	case "min":
		return p.extreme(func(t tally.Total) decimal.Decimal { return t.Min })
	case "max":
		return p.extreme(func(t tally.Total) decimal.Decimal { return t.Max })
	case "stddev":
		return p.stddev
	case "distinct":
		return p.distinct
	case "median":
		return p.percentile(decimal.New(5, 1))
	}
	if digits, ok := strings.CutPrefix(name, "p"); ok && strings.Trim(digits, "0123456789.") == "" {
		if percent, err := decimal.Parse([]byte(digits), 0); err == nil && percent.Cmp(decimal.New(100, 0)) <= 0 {
			return p.percentile(percent.Mul(decimal.New(1, 2)))
		}
	}
	return nil
}

const statisticNames = "count, sum, min, max, mean, stddev, median, distinct, and p0 to p100"

func isBareCount(e *syntax.Expr) bool {
	return e.Op == syntax.Field && len(e.Field.Path) == 1 && strings.EqualFold(e.Field.Path[0].Name, "count")
}

func (p *planner) fail(e *syntax.Expr, format string, args ...any) (valueFunc, error) {
	return nil, &syntax.Error{Source: p.source, Pos: e.Pos, Msg: fmt.Sprintf(format, args...)}
}

// value plans a statistic, or arithmetic on statistics.
func (p *planner) value(e *syntax.Expr) (valueFunc, error) {
	switch {
	case isBareCount(e), e.Op == syntax.Call && e.Text == "count" && len(e.Args) == 0:
		return p.count(nil), nil
	case e.Op == syntax.Field && p.statistic(strings.ToLower(e.String())) != nil:
		return p.fail(e, "%[1]s needs a field, as in %[1]s(x)", e)
	case e.Op == syntax.Field:
		return p.fail(e, "a field needs a statistic round it, such as sum(%[1]s) or distinct(%[1]s)", e)
	case eval.TypeOf(e) == eval.Number && e.Op != syntax.Call:
		return p.formula(e)
	case e.Op != syntax.Call, eval.IsFunction(e.Text):
		return p.fail(e, "this needs a statistic round it, such as count(...) or mean(...)")
	}
	build := p.statistic(e.Text)
	if build == nil {
		return p.fail(e, "%s is not a statistic; those are %s", e.Text, statisticNames)
	}
	if len(e.Args) != 1 {
		return p.fail(e, "%s takes one argument", e.Text)
	}
	if arg := e.Args[0]; arg.Op == syntax.Number && e.String() != "count(1)" && slices.Contains(p.names, arg.Text) {
		return p.fail(arg, `this is the number %[1]s: write "%[1]s" for the field of that name`, arg.Text)
	}
	return build(e.Args[0]), nil
}

func whole(n int64) Value { return Value{Kind: Number, Number: decimal.New(n, 0)} }

func (p *planner) count(arg *syntax.Expr) valueFunc {
	if arg != nil && eval.TypeOf(arg) != eval.Condition {
		arg = &syntax.Expr{Op: syntax.Not, Args: []*syntax.Expr{{Op: syntax.IsNull, Args: []*syntax.Expr{arg}}}}
	}
	i, _ := p.need(counts, arg)
	p.float = func(in *part, id uint32) float64 { return float64(in.tallies[i].(*tally.Counts).Of(id)) }
	return func(in *part, id uint32) Value { return whole(in.tallies[i].(*tally.Counts).Of(id)) }
}

func (p *planner) distinct(arg *syntax.Expr) valueFunc {
	i, _ := p.need(sets, arg)
	return func(in *part, id uint32) Value { return whole(in.tallies[i].(*tally.Sets).Of(id)) }
}

func (p *planner) sums(arg *syntax.Expr) int {
	i, n := p.need(totals, arg)
	n.sums = true
	return i
}

func (p *planner) sum(arg *syntax.Expr) valueFunc {
	i := p.sums(arg)
	p.float = func(in *part, id uint32) float64 { return in.totals(i).FloatSum(id) }
	return func(in *part, id uint32) Value {
		if count, sum := in.totals(i).Sum(id); count > 0 {
			return Value{Kind: Number, Number: sum}
		}
		return Value{}
	}
}

func (p *planner) mean(arg *syntax.Expr) valueFunc {
	i := p.sums(arg)
	return func(in *part, id uint32) Value {
		if count, sum := in.totals(i).Sum(id); count > 0 {
			return ratio(sum, count)
		}
		return Value{}
	}
}

func (p *planner) extreme(pick func(tally.Total) decimal.Decimal) func(*syntax.Expr) valueFunc {
	return func(arg *syntax.Expr) valueFunc {
		i, n := p.need(totals, arg)
		n.extremes = true
		return func(in *part, id uint32) Value {
			switch total := in.totals(i).Of(id); {
			case total.Count <= 0:
				return Value{}
			case in.notes.read[i] == readTimes:
				return timeValue(pick(total), p.plan.zone)
			default:
				return Value{Kind: Number, Number: pick(total)}
			}
		}
	}
}

func (p *planner) stddev(arg *syntax.Expr) valueFunc {
	i, j := p.sums(arg), p.sums(&syntax.Expr{Op: syntax.Mul, Args: []*syntax.Expr{arg, arg}})
	return func(in *part, id uint32) Value {
		if count, sum := in.totals(i).Sum(id); count > 1 {
			_, squares := in.totals(j).Sum(id)
			return Value{Kind: Float, Number: decimal.SampleStddev(count, sum, squares)}
		}
		return Value{}
	}
}

func (p *planner) percentile(share decimal.Decimal) func(*syntax.Expr) valueFunc {
	return func(arg *syntax.Expr) valueFunc {
		i, n := p.need(bags, arg)
		j := len(n.shares)
		n.shares = append(n.shares, share)
		return func(in *part, id uint32) Value {
			if d, ok := in.tallies[i].(*tally.Bags).Percentile(id, j); ok {
				return Value{Kind: Number, Number: d}
			}
			return Value{}
		}
	}
}
