// Package result plans the columns of a query's result. Statistics are finished
// into slots, and what is computed from them, such as sum(x) / count or the
// condition of --having, is left to the evaluator of rows.
package result

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rowfold/rowfold/aggregate/internal/eval"
	"github.com/rowfold/rowfold/aggregate/internal/stat"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/blocks"
)

// An Item is a column as it was asked for.
type Item struct {
	syntax.Item
	Source string // of the list that it is in
}

// A Request is what a Plan is made from.
type Request struct {
	Keys, Stats []Item
	Zone        *time.Location
	Now         time.Time // what quoted times such as '1h ago' count from; zero is when the plan is made
	Names       []string  // of the input's fields, if they are known
	Period      Period
	Saved       bool // the rows have been folded already, perhaps by a release that refused less

	// Unprinted are expressions whose statistics are tallied, though no column shows them.
	Unprinted []string
}

// A Plan says how to get from a group's tallies to its row. It is safe for concurrent use.
type Plan struct {
	// Its Unprinted are only the statistics that add to the tallies, in order.
	Request
	Needs []stat.Need

	Slots   []Slot    // the keys come first
	Outputs []Formula // one for each of Stats

	conditions [len(blocks.Conditions{})]*Formula // nil where one is not set

	planner        stat.Planner
	columns        []blocks.Column
	slotNamed      map[string]int
	earlierBuckets map[string]bool // by the lags that lead to them
}

// A Slot is a column that formulas may read: a key, a statistic, one that is derived
// from other groups, or one that is computed from its own group's other slots.
type Slot struct {
	Stat *stat.Planned
	blocks.Derived
	Formula *Formula // the term of a sum, or else what is computed

	dependencies
}

func (s Slot) isComputed() bool { return s.Formula != nil && s.How == 0 }

var _ blocks.Plan = (*Plan)(nil)

// Location implements [blocks.Plan].
func (p *Plan) Location() *time.Location { return p.Zone }

// New plans a request. Its errors are of type [*syntax.Error].
func New(r Request) (*Plan, error) {
	if r.Now.IsZero() {
		r.Now = time.Now()
	}
	p, added, err := plan(r)
	if err != nil {
		return nil, err
	}
	if slices.Sort(added); !slices.Equal(added, r.Unprinted) {
		r.Unprinted = added
		if p, _, err = plan(r); err != nil {
			return nil, err
		}
	}
	return p, p.check()
}

// plan also returns the unprinted statistics that added to the tallies.
func plan(r Request) (p *Plan, added []string, err error) {
	p = &Plan{Request: r, Slots: make([]Slot, len(r.Keys)), planner: stat.Planner{Names: r.Names, Zone: r.Zone}}
	p.columns, p.slotNamed, p.earlierBuckets = describe(r.Keys, r.Stats), map[string]int{}, map[string]bool{}
	for _, it := range r.Stats {
		output, err := (&resolver{plan: p, source: it.Source}).column(it.Expr)
		if err != nil {
			return nil, nil, err
		}
		if slot := p.shownAs(slotOf(output)); slot >= 0 && p.Slots[slot].Stat.Counts { // running(count) is a count too
			p.columns[len(p.Keys)+len(p.Outputs)].Func = p.Slots[slot].Stat.Name
		}
		p.Outputs = append(p.Outputs, Formula{output, it.Source})
	}
	for _, source := range r.Unprinted {
		_, more, err := p.condition(source)
		if err != nil {
			return nil, nil, err
		}
		added = append(added, more...)
	}
	p.Needs = p.planner.Needs
	return p, added, nil
}

// condition plans an expression that may also name the result's columns.
func (p *Plan) condition(source string) (f *Formula, added []string, err error) {
	e, err := syntax.ParseExpr(source)
	if err != nil {
		return nil, nil, err
	}
	r := &resolver{plan: p, source: source, seesColumns: true}
	e, err = r.resolve(e)
	return &Formula{e, source}, r.added, err
}

// WithConditions implements [blocks.Plan].
func (p *Plan) WithConditions(sources blocks.Conditions) (blocks.Plan, error) {
	if sources == (blocks.Conditions{}) {
		return p, nil
	}
	with, _, err := plan(p.Request)
	if err != nil {
		return nil, err
	}
	for c, source := range sources {
		if source == "" {
			continue
		}
		var added []string
		if with.conditions[c], added, err = with.condition(source); err != nil {
			return nil, err
		}
		if len(added) > 0 {
			return nil, fmt.Errorf("%[1]s needs %[2]s, which this result did not keep: run the query with that statistic, or with this %[1]s", blocks.Condition(c), added[0])
		}
	}
	with.planAlert()
	return with, with.check()
}

// tallies is the same for two plans if their groups encode alike.
func (p *Plan) tallies() string { return fmt.Sprint(p.planner.Needs) }

// A resolver turns an expression into a formula.
type resolver struct {
	plan        *Plan
	source      string
	seesColumns bool // names and keys stand for the result's columns
	nested      bool // it is within a call of share, previous or running

	statistics int      // how many it has met
	added      []string // those that added to the tallies
}

func (r *resolver) fail(at *syntax.Expr, format string, args ...any) error {
	return &syntax.Error{Source: r.source, Pos: at.Pos, Msg: fmt.Sprintf(format, args...)}
}

// column resolves one of the query's statistics.
func (r *resolver) column(e *syntax.Expr) (*syntax.Expr, error) {
	resolved, err := r.resolve(e)
	isArithmetic := e.Op != syntax.Call && eval.TypeOf(e) == eval.Number
	if r.statistics == 0 && !isArithmetic && e.Op != syntax.Field {
		return nil, r.fail(e, "this needs a statistic round it, such as count(...) or mean(...)")
	}
	return resolved, err
}

func (r *resolver) resolve(e *syntax.Expr) (*syntax.Expr, error) {
	if named := r.named(e); named != nil {
		return named, nil
	}
	switch {
	case e.Op == syntax.Filter && derivation(e.Args[0]) != 0 && len(e.Args[0].Args) > 0: // the filter goes on the statistic within
		call := *e.Args[0]
		call.Args = slices.Clone(call.Args)
		call.Args[0] = operation(syntax.Filter, e.Pos, call.Args[0], e.Args[1])
		return r.derived(&call)
	case derivation(e) != 0:
		return r.derived(e)
	case e.Op == syntax.Field && slices.Contains([]string{"true", "false"}, strings.ToLower(e.String())):
		return e, nil
	case e.Op == syntax.Field && r.seesColumns && !stat.Is(e):
		name, advice := e.String(), "--where filters rows by their fields"
		if strings.HasPrefix(r.source[min(e.Pos, len(r.source)):], `"`) {
			name, advice = e.Field.Path[0].Name, "Text goes in 'single quotes'"
		}
		return nil, r.fail(e, "%v. %s", noSuchColumn(r.plan.Columns(), name), advice)
	case e.Op == syntax.Field && stat.Is(e) && r.countIsInDoubt():
		return nil, r.fail(e, `the input has a field of this name: write count() for the rows, or sum("count") for the field`)
	case e.Op == syntax.Field || stat.Is(e):
		return r.statistic(e)
	}
	resolved := *e
	resolved.Args = make([]*syntax.Expr, len(e.Args))
	for i, arg := range e.Args {
		var err error
		if resolved.Args[i], err = r.resolve(arg); err != nil {
			return nil, err
		}
	}
	return &resolved, nil
}

// countIsInDoubt says whether a bare count may mean the input's field of that name. Within share
// and its like it does not, if one of the statistics is a bare count.
func (r *resolver) countIsInDoubt() bool {
	isCount := func(name string) bool { return strings.EqualFold(name, stat.Count) }
	showsRows := slices.ContainsFunc(r.plan.Stats, func(it Item) bool { return it.Expr.Op == syntax.Field && stat.Is(it.Expr) })
	return slices.ContainsFunc(r.plan.Names, isCount) && (r.seesColumns || r.nested && !showsRows)
}

// named returns the formula of the column that e stands for, or nil.
func (r *resolver) named(e *syntax.Expr) *syntax.Expr {
	p := r.plan
	// Among the statistics, a bare name can only be that of an earlier one.
	mayName := r.seesColumns || !stat.Is(e) && (r.nested || e.Op == syntax.Field)
	if !mayName || len(e.Args) == 0 && e.Op != syntax.Field {
		return nil
	}
	i := findExpr(p.columns[:len(p.Keys)+len(p.Outputs)], e)
	switch {
	case i < 0 || i < len(p.Keys) && (r.nested || !r.seesColumns):
		return nil
	case i < len(p.Keys):
		return slotExpr(i, e.Pos)
	}
	r.statistics++
	return p.reference(p.Outputs[i-len(p.Keys)], e.Pos)
}

// slot returns the place of the slot with this name, and adds it if it is new.
func (p *Plan) slot(name string, slot Slot) int {
	i, known := p.slotNamed[name]
	if !known {
		i, p.Slots = len(p.Slots), append(p.Slots, slot)
		p.slotNamed[name] = i
	}
	return i
}

func (r *resolver) statistic(e *syntax.Expr) (*syntax.Expr, error) {
	p, before := r.plan, ""
	if r.seesColumns {
		before = p.tallies()
	}
	if stat.Is(e) {
		r.statistics++
	}
	planned, err := p.planner.Plan(e, r.source)
	if err != nil {
		return nil, err
	}
	if r.seesColumns && p.tallies() != before {
		r.added = append(r.added, canonical(e))
	}
	return slotExpr(p.slot(e.String(), Slot{Stat: &planned}), e.Pos), nil
}

// canonical spells a statistic so that no column's name can be taken for it.
func canonical(e *syntax.Expr) string {
	if e.Op == syntax.Field {
		return stat.Count + "()"
	}
	return e.String()
}
