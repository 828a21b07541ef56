package aggregate

import (
	"fmt"

	"github.com/rowfold/rowfold/aggregate/internal/fold"
	"github.com/rowfold/rowfold/internal/blocks"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/partial"
)

// A run is a [partial.Plan]: the queries that are answered in one pass, of which there is usually one.
type run struct {
	folding *fold.Run
	queries []*plan
	recipe  Recipe

	hasImages bool // of its joined tables, in place of their text
}

func newRun(recipe Recipe, queries ...*plan) *run {
	specs := make([]*fold.Spec, len(queries))
	for i, p := range queries {
		specs[i] = &p.Spec
	}
	return &run{folding: fold.NewRun(specs...), queries: queries, recipe: recipe}
}

// only returns the run of just one of the queries.
func (r *run) only(query int) *run { return newRun(r.queries[query].recipe, r.queries[query]) }

func (r *run) Queries() []partial.Plan {
	plans := make([]partial.Plan, len(r.queries))
	for i := range plans {
		plans[i] = r.only(i)
	}
	return plans
}

func (r *run) Result() blocks.Plan   { return r.queries[0].Result }
func (r *run) Fields() []field.Field { return r.folding.Fields }

func (r *run) Tallies() (n int) {
	for _, p := range r.queries {
		n += len(p.Result.Needs)
	}
	return n
}

func (r *run) NewFolder(o partial.Options) (partial.Folder, error) {
	for _, p := range r.queries {
		if p.join != nil && len(p.recipe.JoinText) == 0 && !r.hasImages {
			return nil, fmt.Errorf("a saved query holds only the digest of %s, so it can fold no more rows", p.recipe.Join)
		}
	}
	folder, err := r.folding.NewFolder(o)
	if err != nil {
		return nil, err
	}
	return folder, nil
}
