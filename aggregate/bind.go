package aggregate

import (
	"fmt"

	"github.com/rowfold/rowfold/internal/fault"
	"github.com/rowfold/rowfold/internal/partial"
	"github.com/rowfold/rowfold/internal/saved"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/reader"
)

func (p *plan) Bind(in source.Input, needs source.Needs) (source.Reading, error) {
	needs.Fields, needs.Questions, needs.Choices = p.Fields(), p.questions, p.choices()
	needs.Nulls, needs.Zone, needs.TimeFormats, needs.AllowAbsent = p.Nulls, p.recipe.Zone, p.hasTimeFormats(), p.recipe.AllowAbsent
	name := in.About().Name
	head, _ := in.Head()
	if saved.IsSaved(head) {
		return nil, fmt.Errorf("%s is a saved result, which `rowfold merge` reads", name)
	}
	r, err := in.Detect(needs)
	facts := r.Facts()
	hasRows := len(facts.Names) > 0 || facts.Start < len(head)
	if p.recipe.IsChallenge() && !facts.KeyValue && (hasRows || err != nil) {
		// That it needs a query is more to the point than any doubt about its header.
		if d, describeErr := in.Describe(); describeErr == nil && !d.KeyValue {
			return r, fault.Query(&partial.NoQueryError{File: name, Description: d, Fields: listFields(d)})
		}
	}
	if err == nil {
		err = p.checkJoin(name, facts)
	}
	if err == nil && hasRows && !facts.SelfNamed {
		err = p.checkFields(name, r, facts)
	}
	if err == nil {
		in.Use(r)
	}
	return r, err
}

// checkFields refuses an input whose records all lack a field of the query.
func (p *plan) checkFields(name string, r source.Reading, facts source.Facts) error {
	for _, f := range p.Fields() {
		if _, err := r.Column(f); err != nil {
			return fault.Query(fmt.Errorf("%s: %w", name, err))
		}
		if hint, lacks := r.Lacks(f); lacks && (f.Position > 0 && !facts.Table || !p.recipe.AllowAbsent) {
			return p.lacks(f, facts.Names, name, hint)
		}
	}
	return nil
}

func listFields(d reader.Description) string {
	var names []string
	for _, f := range d.Fields {
		names = append(names, f.Name)
	}
	return listSome(names, 40)
}
