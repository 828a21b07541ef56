package stat

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rowfold/rowfold/aggregate/internal/eval"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/aggregate/internal/tally"
	"github.com/rowfold/rowfold/internal/typed"
)

// A Finisher resets out to the statistic's kind, and appends a cell for each of
// the groups. It must give a group of no rows a cell too. Several goroutines call
// it at once, each with tallies of its own, and it may be called twice for a group.
type Finisher func(g *Groups, out *typed.Column)

// Groups is a run of groups whose tallies are complete.
type Groups struct {
	From, To uint32 // To is past the last
	Tallies  []tally.Tally
	Read     []Reading // by tally, over all the input

	// Pooled says that each group unites groups that differed in more than time, as a row of totals may.
	Pooled bool

	Err error // see Fail
}

// Fail ends the query because of a group's values; the group still needs a cell.
// The least message wins, so that it does not depend on the order of the groups.
func (g *Groups) Fail(err error) {
	if g.Err == nil || err.Error() < g.Err.Error() {
		g.Err = err
	}
}

// A Planner turns statistics into Finishers, and gathers the tallies that they read.
type Planner struct {
	Names []string // of the input's fields, if they are known
	Zone  *time.Location
	Needs []Need
}

func (p *Planner) zone() *time.Location { return cmp.Or(p.Zone, time.UTC) }

// A Planned statistic is ready to be finished.
type Planned struct {
	Name string // as it was called, such as "avg" or "p99"
	Traits
	Finish Finisher

	// PlacesFrom is the tally of Totals that knows how many decimals to show, or -1.
	PlacesFrom int
}

// A call is one use of a statistic, as its plan function sees it.
type call struct {
	planner *Planner
	source  string
	expr    *syntax.Expr // without its filter
	name    string
	args    []*syntax.Expr // as many as the table allows
	filter  *syntax.Expr   // or nil

	totals int // the last tally of Totals that it asked for
}

// Is says whether e is written as a statistic, known or not, and so is no
// function, field or arithmetic.
func Is(e *syntax.Expr) bool {
	return e.Op == syntax.Filter || isBareCount(e) || e.Op == syntax.Call && !eval.IsFunction(e.Text)
}

func isBareCount(e *syntax.Expr) bool {
	return e.Op == syntax.Field && len(e.Field.Path) == 1 && strings.EqualFold(e.Field.Path[0].Name, Count)
}

// Plan plans a statistic, whose positions count in source. Errors are of type [*syntax.Error].
func (p *Planner) Plan(e *syntax.Expr, source string) (Planned, error) {
	fail := func(at *syntax.Expr, format string, args ...any) (Planned, error) {
		return Planned{}, &syntax.Error{Source: source, Pos: at.Pos, Msg: fmt.Sprintf(format, args...)}
	}
	e, filter := unfiltered(e)
	c := &call{planner: p, source: source, expr: e, name: e.Text, args: e.Args, filter: filter}
	if e.Op == syntax.Field {
		c.name = strings.ToLower(e.String())
	}
	s, known := Find(c.name)
	switch {
	case e.Op == syntax.Field && known && s.leastArgs > 0:
		return fail(e, "%[1]s needs a field, as in %[1]s(%[2]s)", e, s.example)
	case e.Op == syntax.Field && !known:
		return fail(e, "a field needs a statistic round it, such as sum(%[1]s) or distinct(%[1]s)", e)
	case filter != nil && !Is(e):
		return fail(e, "a filter goes straight after each statistic, as in sum(x) filter (where x > 0) / count")
	case e.Op != syntax.Field && (e.Op != syntax.Call || eval.IsFunction(e.Text)):
		return fail(e, "this needs a statistic round it, such as count(...) or mean(...)")
	case !known:
		return fail(e, "%s is not a statistic; those are %s", c.name, Names())
	case s.plan == nil:
		return fail(e, "%s takes one statistic, and any filter goes on that", c.name)
	case len(c.args) < s.leastArgs || len(c.args) > s.mostArgs:
		return fail(e, "%s takes %s", c.name, s.arity())
	}
	if s.check != nil {
		if at, mistake := s.check(c.args); at != nil {
			return fail(at, "%s", mistake)
		}
	}
	for _, arg := range c.args {
		if number := p.numberThatNames(arg); number != nil && eval.IsConstant(arg) && e.String() != Count+"(1)" {
			return fail(number, `this is the number %[1]s: write "%[1]s" for the field of that name`, number.Text)
		}
	}
	planned := Planned{Name: c.name, Traits: s.Traits, Finish: s.plan(c), PlacesFrom: -1}
	if s.keepsPlaces && c.args[0].Op == syntax.Field {
		planned.PlacesFrom = c.totals
	}
	return planned, nil
}

// numberThatNames returns the first number in e that is also a field's name, or nil.
func (p *Planner) numberThatNames(e *syntax.Expr) *syntax.Expr {
	if e.Op == syntax.Number && slices.Contains(p.Names, e.Text) {
		return e
	}
	for _, arg := range e.Args {
		if number := p.numberThatNames(arg); number != nil {
			return number
		}
	}
	return nil
}

func (s Statistic) arity() string {
	switch {
	case s.mostArgs == 1:
		return "one argument"
	case s.leastArgs == 1:
		return "one or two arguments, as in " + s.name + "(" + s.example + ")"
	}
	return "two arguments, as in " + s.name + "(" + s.example + ")"
}
