package aggregate

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/rowfold/rowfold/aggregate/internal/fold"
	"github.com/rowfold/rowfold/internal/blocks"
	"github.com/rowfold/rowfold/internal/partial"
)

// census is a [partial.Census]: the counts that package fold keeps, with the plans to word them by.
type census struct {
	*fold.RunCensus
	plans []*plan
}

func (r *run) newCensus() census         { return census{r.folding.NewCensus(), r.queries} }
func (r *run) NewCensus() partial.Census { return r.newCensus() }

func (c census) only(query int) census {
	return census{c.RunCensus.Only(query), c.plans[query : query+1]}
}

func (c census) Only(query int) partial.Census { return c.only(query) }
func (c census) Readings() blocks.Readings     { return c.Queries[0].Readings() }

func (c census) CheckFields() error {
	for i, p := range c.plans {
		if f, names, found := c.Queries[i].Absent(); found && !p.recipe.AllowAbsent {
			return p.lacks(f, names, "", "")
		}
	}
	return nil
}

func (c census) JoinNotes() (notes []string) {
	for i, p := range c.plans {
		for _, note := range p.joinNotes(c.Queries[i]) {
			if !slices.Contains(notes, note) {
				notes = append(notes, note)
			}
		}
	}
	return notes
}

func (p *plan) joinNotes(c *fold.Census) (notes []string) {
	if p.join == nil {
		return nil
	}
	name := p.recipe.Join
	for _, note := range p.join.Table.Notes {
		notes = append(notes, name+": "+note)
	}
	if n := c.Unmatched(); n > 0 {
		notes = append(notes, fmt.Sprintf("%s has no match for %s of the %s read, so its fields are missing there",
			name, english.Plural(int(n), "row", ""), humanize.Comma(c.Rows().Read)))
	}
	return notes
}
