package aggregate

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/rowfold/rowfold/aggregate/internal/result"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/fault"
	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/internal/partial"
)

// maxQueries bounds the memory that a run's empty tables take.
const maxQueries = 256

// queries returns q itself, or each of Several with what holds for them all.
func (q Query) queries() []Query {
	if len(q.Several) == 0 {
		return []Query{q}
	}
	queries := slices.Clone(q.Several)
	for i := range queries {
		own := &queries[i]
		own.Now = cmp.Or(own.Now, q.Now)
		own.Time, own.Unprinted, own.AllowAbsent = cmp.Or(own.Time, q.Time), slices.Concat(own.Unprinted, q.Unprinted), own.AllowAbsent || q.AllowAbsent
	}
	return queries
}

// compileSeveral compiles each query as it would be alone.
func (r Recipe) compileSeveral() (*Plan, error) {
	parts := r.Parts
	if len(r.Several) > 0 {
		parts = nil
		for _, q := range r.queries() {
			parts = append(parts, Recipe{Query: q, Names: r.Names})
		}
	}
	if len(parts) > maxQueries {
		return nil, fault.Query(fmt.Errorf("a run can have up to %d queries, not %d", maxQueries, len(parts)))
	}
	whole := Recipe{Query: Query{Time: r.Time, Presentation: r.Presentation}}
	outer := r.Query
	outer.Several, outer.Unprinted, outer.AllowAbsent, outer.Now = nil, nil, false, time.Time{}
	if !reflect.DeepEqual(outer, whole.Query) {
		return nil, fault.Query(errors.New("beside Several, a Query can set only Time, Now, Unprinted, AllowAbsent and Presentation"))
	}
	var queries []*plan
	for _, part := range parts {
		if part.Name == "" || len(part.Several) > 0 || slices.ContainsFunc(queries, func(p *plan) bool { return p.recipe.Name == part.Name }) {
			return nil, fault.Query(errors.New("each of several queries needs a name of its own, and can hold no more queries"))
		}
		sharesTime := part.Time == "" || part.Time == r.Time
		part.Time, part.Saved = cmp.Or(part.Time, r.Time), r.Saved
		p, err := part.compileOne(queries)
		if err != nil {
			return nil, part.blame(err)
		}
		kept := p.recipe
		if sharesTime {
			kept.Time = "" // it may have been found in the input, and a Merger compares it there
		}
		if slices.ContainsFunc(queries, func(earlier *plan) bool { return p.Join != nil && earlier.Join == p.Join }) {
			kept.JoinText = nil
		}
		queries, whole.Parts = append(queries, p), append(whole.Parts, kept)
	}
	return newPlan(newRun(whole, queries...)), nil
}

// joinsAs says whether the query joins the same table as an earlier one, and in the same way.
func (p *plan) joinsAs(earlier *plan) bool {
	own, other := &p.recipe, &earlier.recipe
	isSameText := own.Table != nil && other.Table != nil && own.Table.Digest == other.Table.Digest ||
		own.Table == nil && string(own.JoinText) == string(other.JoinText)
	return own.Join != "" && own.Join == other.Join && isSameText && slices.Equal(own.Nulls, other.Nulls) &&
		(own.On == other.On || own.On == earlier.onAsGiven)
}

func (p *plan) shareJoin(earlier *plan) {
	join := *earlier.join
	p.join, p.Join, p.JoinSource = &join, earlier.Join, earlier.JoinSource
	p.recipe.Table, p.recipe.On, p.recipe.JoinText = earlier.recipe.Table, earlier.recipe.On, earlier.recipe.JoinText
}

// blame says which of several queries a mistake is in, and in which setting. A query with no name is the only one.
func (q Query) blame(err error) error {
	if q.Name == "" || err == nil {
		return err
	}
	blamed := &fault.SettingError{Query: q.Name, Err: err}
	if mistake, ok := errors.AsType[*syntax.Error](err); ok {
		blamed.Flag = q.flagOf(mistake.Source)
	}
	return blamed
}

// flagOf names the setting that has this text, which may have gained quotes since.
func (q Query) flagOf(source string) string {
	isSource := func(text string) bool {
		return strings.ReplaceAll(text, `"`, "") == strings.ReplaceAll(source, `"`, "")
	}
	for _, setting := range []struct {
		flag  string
		texts []string
	}{{"by", q.By}, {"stat", q.Stats}, {"where", []string{q.Where}}, {"time", []string{q.Time}}, {"having or fail-if", q.Unprinted}} {
		if slices.ContainsFunc(setting.texts, isSource) {
			return setting.flag
		}
	}
	return ""
}

// blameField is blame for an error about a field.
func (p *plan) blameField(err error, name string) error {
	var reads func(e *syntax.Expr) bool
	reads = func(e *syntax.Expr) bool {
		return e != nil && (e.Op == syntax.Field && e.String() == name || slices.ContainsFunc(e.Args, reads))
	}
	items := p.items()
	err = p.recipe.blame(err)
	if blamed, ok := errors.AsType[*fault.SettingError](err); ok && blamed.Flag == "" {
		if i := slices.IndexFunc(items, func(it result.Item) bool { return reads(it.Expr) }); i >= 0 {
			blamed.Flag = p.recipe.flagOf(items[i].Source)
		}
	}
	return err
}

// Names lists the names of [Query.Several], in order. It is empty for a single query.
func (p *Plan) Names() (names []string) {
	for _, part := range p.Recipe().Parts {
		names = append(names, part.Name)
	}
	return names
}

// Only returns the plan of one of [Query.Several].
func (p *Plan) Only(name string) (*Plan, error) {
	query, err := p.placeOf(name)
	if err != nil {
		return nil, err
	}
	return newPlan(p.run.only(query)), nil
}

// Only returns the state of one of [Query.Several], which is what that query alone would have.
// It shares the groups of p, and so is valid until p is closed.
func (p *Partial) Only(name string) (*Partial, error) {
	query, err := p.Plan().placeOf(name)
	if err != nil {
		return nil, err
	}
	only, state := &Partial{plan: newPlan(p.plan.run.only(query))}, *handle.Get(p)
	state.Groups, state.Settled = state.Only(query), state.ToKeep().Only(query)
	handle.Set[*partial.State](only, &state)
	return only, nil
}

func (p *Plan) placeOf(name string) (int, error) {
	names := p.Names()
	if query := slices.Index(names, name); query >= 0 {
		return query, nil
	}
	return 0, fault.Query(fmt.Errorf("no query is named %q: the names are %q", name, names))
}
