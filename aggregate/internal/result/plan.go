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
	"github.com/rowfold/rowfold/internal/field"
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
	Names       []string // of the input's fields, if they are known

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

	planner stat.Planner
}

// A Slot is a column that formulas may read: a key, a statistic, or the sum behind a share.
type Slot struct {
	Stat  *stat.Planned
	SumOf *Formula // over all the groups, or over those with the same --per keys

	name string
}

// A Formula is an expression whose fields are slots, by their positions from 1.
type Formula struct {
	*syntax.Expr
	Source string
}

// Slot returns the slot that a formula is, or -1 if it computes something.
func (f Formula) Slot() int {
	if f.Op != syntax.Field {
		return -1
	}
	return f.Field.Position - 1
}

var _ blocks.Plan = (*Plan)(nil)

// Location implements [blocks.Plan].
func (p *Plan) Location() *time.Location { return p.Zone }

// New plans a request. Its errors are of type [*syntax.Error].
func New(r Request) (*Plan, error) {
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
	for _, it := range r.Stats {
		output, err := (&resolver{plan: p, source: it.Source}).column(it.Expr)
		if err != nil {
			return nil, nil, err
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
	return with, with.check()
}

// tallies is the same for two plans if their groups encode alike.
func (p *Plan) tallies() string { return fmt.Sprint(p.planner.Needs) }

// A resolver turns an expression into a formula.
type resolver struct {
	plan        *Plan
	source      string
	seesColumns bool // names and keys stand for the result's columns
	inShare     bool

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
	case e.Op == syntax.Filter && isShare(e.Args[0]) && len(e.Args[0].Args) == 1:
		share, filter := *e.Args[0], *e
		filter.Args, share.Args = []*syntax.Expr{share.Args[0], e.Args[1]}, []*syntax.Expr{&filter}
		return r.share(&share)
	case isShare(e):
		return r.share(e)
	case e.Op == syntax.Field && slices.Contains([]string{"true", "false"}, strings.ToLower(e.String())):
		return e, nil
	case e.Op == syntax.Field && r.seesColumns && !stat.Is(e):
		name, advice := e.String(), "--where filters rows by their fields"
		if strings.HasPrefix(r.source[min(e.Pos, len(r.source)):], `"`) {
			name, advice = e.Field.Path[0].Name, "Text goes in 'single quotes'"
		}
		return nil, r.fail(e, "%v. %s", noSuchColumn(r.plan.Columns(), name), advice)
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

// named returns the formula of the column that e stands for, or nil.
func (r *resolver) named(e *syntax.Expr) *syntax.Expr {
	p := r.plan
	// Among the statistics, a bare name can only be that of an earlier one.
	mayName := r.seesColumns || !stat.Is(e) && (r.inShare || e.Op == syntax.Field)
	if !mayName || len(e.Args) == 0 && e.Op != syntax.Field {
		return nil
	}
	i := findExpr(p.Columns()[:len(p.Keys)+len(p.Outputs)], e)
	switch {
	case i < 0 || i < len(p.Keys) && (r.inShare || !r.seesColumns):
		return nil
	case i < len(p.Keys):
		return slotExpr(i, e.Pos)
	}
	output := *p.Outputs[i-len(p.Keys)].Expr
	if r.inShare && p.hasShare(&output) {
		return nil
	}
	r.statistics++
	output.Pos = e.Pos
	return &output
}

func (p *Plan) hasShare(e *syntax.Expr) bool {
	if e.Op == syntax.Field && e.Field.Position > 0 {
		return p.Slots[e.Field.Position-1].SumOf != nil
	}
	return slices.ContainsFunc(e.Args, p.hasShare)
}

func slotExpr(slot, pos int) *syntax.Expr {
	return &syntax.Expr{Op: syntax.Field, Field: field.Field{Position: slot + 1}, Pos: pos}
}

// slot returns the place of the slot with this name, and adds it if it is new.
func (p *Plan) slot(name string, slot Slot) int {
	i := slices.IndexFunc(p.Slots, func(s Slot) bool { return s.name == name })
	if i < 0 {
		slot.name = name
		i, p.Slots = len(p.Slots), append(p.Slots, slot)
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

func isShare(e *syntax.Expr) bool {
	s, _ := stat.Find(e.Text)
	return e.Op == syntax.Call && s.AcrossGroups
}

// share gives its argument over a slot for that argument's sum.
func (r *resolver) share(e *syntax.Expr) (*syntax.Expr, error) {
	r.statistics++
	switch {
	case len(e.Args) != 1:
		return nil, r.fail(e, "%[1]s takes one statistic, as in %[1]s(count)", e.Text)
	case r.inShare:
		return nil, r.fail(e, "there is no share of a share")
	}
	r.inShare = true
	part, err := r.resolve(e.Args[0])
	if r.inShare = false; err != nil {
		return nil, err
	}
	whole := r.plan.slot("sum of "+part.String(), Slot{SumOf: &Formula{part, r.source}})
	return &syntax.Expr{Op: syntax.Div, Args: []*syntax.Expr{part, slotExpr(whole, e.Pos)}, Pos: e.Pos}, nil
}
