package aggregate

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/fault"
	"github.com/rowfold/rowfold/internal/partial"
	"github.com/rowfold/rowfold/internal/saved"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/reader"
)

// needs adds what the queries ask of an input to what the run does. A reader may rely on a
// filter or a spelling of null only if every query has it.
func (r *run) needs(needs source.Needs) source.Needs {
	first := r.queries[0]
	needs.Fields, needs.Questions = r.folding.Named, make([]content.Question, len(r.Fields()))
	needs.Choices, needs.Zone, needs.TimeFormats, needs.AllowAbsent = first.choices(), first.recipe.Zone, false, true
	needs.Filter = r.filter()
	nulls := slices.Clone(first.recipe.Nulls)
	for _, p := range r.queries {
		for i, place := range r.folding.Places(p.Fields) {
			needs.Questions[place] |= p.questions[i]
		}
		own := p.choices()
		needs.Choices = slices.DeleteFunc(needs.Choices, func(c source.Choice) bool {
			return !slices.ContainsFunc(own, func(other source.Choice) bool { return reflect.DeepEqual(c, other) })
		})
		nulls = slices.DeleteFunc(nulls, func(null string) bool { return !slices.Contains(p.recipe.Nulls, null) })
		needs.TimeFormats, needs.AllowAbsent = needs.TimeFormats || p.hasTimeFormats(), needs.AllowAbsent && p.recipe.AllowAbsent
	}
	needs.Nulls, needs.Questions = content.NewNulls(nulls), needs.Questions[:len(needs.Fields)]
	return needs
}

func (r *run) Bind(in source.Input, needs source.Needs) (source.Reading, error) {
	needs = r.needs(needs)
	name := in.About().Name
	head, _ := in.Head()
	if saved.IsSaved(head) {
		return nil, fmt.Errorf("%s is a saved result, which `rowfold merge` reads", name)
	}
	reading, err := in.Detect(needs)
	facts := reading.Facts()
	hasRows := len(facts.Names) > 0 || facts.Start < len(head)
	if r.recipe.IsChallenge() && !facts.KeyValue && (hasRows || err != nil) {
		// That it needs a query is more to the point than any doubt about its header.
		if d, describeErr := in.Describe(); describeErr == nil && !d.KeyValue {
			return reading, fault.Query(&partial.NoQueryError{File: name, Description: d, Fields: listFields(d)})
		}
	}
	for i, p := range r.queries {
		if err == nil {
			err = p.recipe.blame(cmp.Or(r.checkReadAsAlone(i, in, needs, facts), p.checkJoin(name, facts)))
		}
		if err == nil && hasRows && !facts.SelfNamed {
			err = p.checkFields(name, reading, facts)
		}
		if err == nil && hasRows {
			err = cmp.Or(p.checkQuotedNames(in, facts.Names), p.checkEpochs(in, reading), p.checkSizes(in, reading))
		}
	}
	if err == nil {
		in.Use(reading)
	}
	return reading, err
}

// checkReadAsAlone refuses one of several queries that alone would have a log read in another format, and so have
// other rows. It may pick out some of a wrapper's lines, have no field but _line, or name none that settles the format.
func (r *run) checkReadAsAlone(query int, in source.Input, needs source.Needs, together source.Facts) error {
	p := r.queries[query]
	takesLines := len(p.Fields) == 1 && p.Fields[0].IsLine()
	if len(r.queries) == 1 || together.Table || !takesLines && len(p.choices()) == len(needs.Choices) && !together.RowsDependOnFields {
		return nil
	}
	needs.Known = nil
	reading, err := in.Detect(r.only(query).needs(needs))
	if alone := reading.Facts(); err == nil && alone.Format != together.Format {
		return fault.Query(fmt.Errorf("alone it reads %s as %s, but the queries together read it as %s: give --format, or run it apart",
			in.About().Name, alone.Format, together.Format))
	}
	return nil
}

// checkFields refuses an input whose records all lack a field of the query.
func (p *plan) checkFields(name string, r source.Reading, facts source.Facts) error {
	for _, f := range p.Fields {
		if _, err := r.Column(f); err != nil {
			return p.blameField(fault.Query(fmt.Errorf("%s: %w", name, err)), f.String())
		}
		if hint, lacks := r.Lacks(f); lacks && !f.IsEach() && (f.Position > 0 && !facts.Table || !p.recipe.AllowAbsent) {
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
