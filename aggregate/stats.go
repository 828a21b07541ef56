package aggregate

import (
	"github.com/rowfold/rowfold/internal/eval"
	"github.com/rowfold/rowfold/internal/stat"
	"github.com/rowfold/rowfold/internal/syntax"
	"github.com/rowfold/rowfold/internal/typed"
)

// A valueFunc finishes a statistic for one group of a part.
type valueFunc func(in *part, id uint32) Value

// A planner turns statistics into valueFuncs, and notes the tallies they read.
type planner struct {
	stat.Planner
	plan   *Plan
	source string

	placesFrom int // of the last value planned
}

// value plans a statistic, or arithmetic on statistics.
func (p *planner) value(e *syntax.Expr) (valueFunc, error) {
	if !stat.Is(e) && eval.TypeOf(e) == eval.Number && e.Op != syntax.Call {
		return p.formula(e)
	}
	planned, err := p.Plan(e, p.source)
	p.placesFrom = planned.PlacesFrom
	return func(in *part, id uint32) Value {
		var out typed.Column
		planned.Finish(&stat.Groups{From: id, To: id + 1, Tallies: in.tallies, Read: in.notes.read}, &out)
		switch {
		case out.IsMissing(0):
			return Value{}
		case out.Kind == typed.Text:
			return Value{Kind: Text, Text: string(out.Text(0))}
		case out.Kind == typed.Ratio:
			return ratio(out.Number(0), out.Count(0))
		case out.Kind == typed.Time:
			return timeValue(out.Number(0), p.plan.zone)
		}
		return Value{Kind: Kind(out.Kind), Number: out.Number(0)}
	}, err
}
