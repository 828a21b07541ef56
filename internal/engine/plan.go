package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/eval"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/result"
	"github.com/rowfold/rowfold/internal/stat"
	"github.com/rowfold/rowfold/internal/syntax"
	"github.com/rowfold/rowfold/internal/times"
)

// A Plan is a checked Query. It holds no state, and is safe for concurrent use.
type Plan struct {
	recipe Recipe
	zone   *time.Location

	where   item // with a nil Expr if there is no filter
	keys    []item
	stats   []item
	result  *result.Plan
	tallies []stat.Need
	join    *joinPlan // nil without one

	fields    []field.Field
	questions []content.Question // one for each of fields
}

// A Recipe is plain data from which Compile makes the same Plan again, in
// another process or a later release.
type Recipe struct {
	Query
	Names []string `json:"names,omitempty"` // the challenge's two columns
}

// Compile checks q. The names are those of the input's fields, if they are
// known: a key that is exactly one of them needs no quotes. Errors match [ErrQuery].
func Compile(q Query, names []string) (*Plan, error) {
	p := &Plan{recipe: Recipe{Query: q}}
	if err := p.openJoin(names); err != nil {
		return nil, err
	}
	if p.join != nil {
		names = p.withJoined(names)
	}
	err := p.parse(names)
	if err == nil {
		err = p.planPeriod(names)
	}
	if err == nil {
		err = p.check(names)
	}
	if err != nil {
		return nil, queryError{err}
	}
	return p, nil
}

func (p *Plan) parse(names []string) (err error) {
	q := &p.recipe.Query
	if q.Zone, err = times.ResolveZone(q.Zone); err != nil {
		return err
	}
	if p.zone, err = times.LoadZone(q.Zone); err != nil {
		return err
	}
	if q.IsChallenge() {
		p.keys, p.stats = challengeItems(names)
		if len(names) == 2 {
			p.recipe.Names = names
		}
		return nil
	}
	q.By = slices.Clone(q.By)
	for i, list := range q.By {
		q.By[i] = quoteNames(list, names)
	}
	if len(q.Stats) == 0 {
		q.Stats = []string{"count"}
	}
	if p.keys, err = parseLists(q.By); err != nil {
		return err
	}
	if p.stats, err = parseLists(q.Stats); err != nil || q.Where == "" {
		return err
	}
	p.where.source = q.Where
	p.where.Expr, err = syntax.ParseExpr(q.Where)
	return err
}

// check works out which tallies the statistics need, and compiles everything
// once to find its mistakes and its fields.
func (p *Plan) check(names []string) error {
	request := result.Request{Keys: resultItems(p.keys), Stats: resultItems(p.stats), Zone: p.zone, Names: names, Unprinted: p.recipe.Unprinted}
	planned, err := result.New(request)
	if err != nil {
		return err
	}
	p.result, p.tallies, p.recipe.Unprinted = planned, planned.Needs, planned.Unprinted
	if p.where.Expr != nil {
		if err := planned.CheckWhere(p.where.Expr, p.where.source, ""); err != nil {
			return err
		}
	}
	pipe, err := p.newPipeline(eval.Settings{Kernel: kernel.Portable}, p.newPartial(Options{Kernel: kernel.Portable}).newPart())
	if err != nil {
		return err
	}
	p.fields, p.questions = pipe.Fields, pipe.Questions
	if p.join != nil {
		p.join.unqualified, p.join.markDoubt = pipe.Unqualified, pipe.MarkDoubt
	}
	return nil
}

// lacks returns the error for a field that the input does not have.
func (p *Plan) lacks(absent *FieldError) error {
	if p.where.Expr != nil {
		if err := p.result.CheckWhere(p.where.Expr, p.where.source, absent.Field); err != nil {
			return queryError{err}
		}
	}
	return queryError{absent}
}

func resultItems(items []item) []result.Item {
	converted := make([]result.Item, len(items))
	for i, it := range items {
		converted[i] = result.Item{Item: it.Item, Source: it.source}
	}
	return converted
}

// Result says how to finish the groups. It is for package merge.
func (p *Plan) Result() *result.Plan { return p.result }

// Recipe returns what to give Compile to get this Plan.
func (p *Plan) Recipe() Recipe { return p.recipe }

// String describes what is computed. Plans that agree on it can merge their
// results, however they were spaced and whatever they call their columns.
func (p *Plan) String() string {
	list := func(items []item) string {
		var texts []string
		for _, it := range items {
			texts = append(texts, it.Expr.String())
		}
		return strings.Join(texts, ", ")
	}
	text := list(p.stats)
	if unprinted := p.recipe.Unprinted; len(unprinted) > 0 {
		text += " and, for --having, " + strings.Join(unprinted, ", ")
	}
	if len(p.keys) > 0 {
		text += " by " + list(p.keys)
	}
	if p.where.Expr != nil {
		text += " where " + p.where.Expr.String()
	}
	if p.join != nil {
		text += fmt.Sprintf(" joined on %s to the table with SHA-256 %.16s", strings.Join(p.join.on, ", "), p.recipe.Join.Digest)
	}
	if nulls := p.recipe.Nulls; len(nulls) > 0 {
		text += fmt.Sprintf(" without %q", slices.Compact(slices.Sorted(slices.Values(nulls))))
	}
	if zone := cmp.Or(p.zone.String(), "UTC"); zone != "UTC" {
		text += " in " + zone
	}
	return text
}

// CheckSame returns an error unless the other plan computes what p does.
func (p *Plan) CheckSame(other *Plan) error {
	if p.String() != other.String() {
		return fmt.Errorf("it is of a different query: %s, not %s", other, p)
	}
	return nil
}
