package aggregate

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/rowfold/rowfold/aggregate/internal/result"
	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/internal/partial"
)

// canonical returns the query in one spelling, without what cannot change its tallies. It
// starts from a copy, so a field that is added to Query keeps results apart until it is dealt with here.
func (p *plan) canonical() Query {
	spell := func(items []result.Item) (texts []string) {
		for _, it := range items {
			if it.Expr != nil {
				texts = append(texts, it.Expr.String())
			}
		}
		return texts
	}
	q := p.recipe.Query
	q.By, q.Stats, q.Where = spell(p.Keys), spell(p.stats), strings.Join(spell([]result.Item{p.Where}), "")
	q.Since, q.Until, q.Time = "", "", "" // they are in the filter
	q.Zone = cmp.Or(p.Zone.String(), "UTC")
	q.Nulls = slices.Compact(slices.Sorted(slices.Values(q.Nulls)))
	q.Unprinted = slices.Collect(slices.Values(q.Unprinted)) // nil if it is empty
	q.Join, q.On, q.JoinText, q.AllowAbsent, q.Name, q.Presentation = "", "", nil, false, "", ""
	if p.join != nil {
		q.Join, q.On = p.recipe.Table.Digest, strings.Join(p.join.on, ", ")
	}
	return q
}

// canonical returns the queries in one spelling. Names count only where there are several to tell apart.
func (r *run) canonical() (queries []Query) {
	for i, p := range r.queries {
		if queries = append(queries, p.canonical()); len(r.recipe.Parts) > 0 {
			queries[i].Name = p.recipe.Name
		}
	}
	return queries
}

func (r *run) CheckSame(other partial.Plan) error {
	if other := other.(*run); !reflect.DeepEqual(r.canonical(), other.canonical()) {
		return fmt.Errorf("it is of a different query: %s, not %s", other, r)
	}
	return nil
}

// String describes what is computed, however it was spaced and whatever its columns are called.
func (p *Plan) String() string {
	if handle.Get(p) == nil {
		return "no query"
	}
	return p.run.String()
}

func (r *run) String() string {
	if len(r.recipe.Parts) == 0 {
		return r.queries[0].String()
	}
	var texts []string
	for _, p := range r.queries {
		texts = append(texts, "["+p.recipe.Name+"] "+p.String())
	}
	return strings.Join(texts, "; ")
}

func (p *plan) String() string {
	q := p.canonical()
	text := strings.Join(q.Stats, ", ")
	if len(q.Unprinted) > 0 {
		text += " and, for --having or --fail-if, " + strings.Join(q.Unprinted, ", ")
	}
	if len(q.By) > 0 {
		text += " by " + strings.Join(q.By, ", ")
	}
	if q.Where != "" {
		text += " where " + q.Where
	}
	if q.Join != "" {
		text += fmt.Sprintf(" joined on %s to the table with SHA-256 %.16s", q.On, q.Join)
	}
	if len(q.Nulls) > 0 {
		text += fmt.Sprintf(" without %q", q.Nulls)
	}
	if !q.Now.IsZero() {
		text += " as of " + q.Now.Format(time.RFC3339Nano)
	}
	if q.Zone != "UTC" {
		text += " in " + q.Zone
	}
	return text
}
