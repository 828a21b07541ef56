package aggregate

import (
	"fmt"
	"slices"

	"github.com/rowfold/rowfold/internal/eval"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/reader/split"
)

// A Source is what a Folder needs to know of one input. It is plain data, found
// from the input's start alone, so every range of the input is read alike.
type Source struct {
	Name   string
	Layout split.Layout

	// Numbers and Times name the fields that hold them, among those for which
	// the query leaves it open, such as x in count(x) or max(x).
	Numbers, Times []string
}

// Shape returns s without what is particular to one file, and does not change
// how its records are read. Inputs of equal shapes can share a compiled plan.
func (s Source) Shape() Source {
	s.Name, s.Layout.Start, s.Layout.Notes = "", 0, nil
	return s
}

func (s Source) holds() map[string]eval.Type {
	holds := map[string]eval.Type{}
	for _, name := range s.Numbers {
		holds[name] = eval.Number
	}
	for _, name := range s.Times {
		holds[name] = eval.Time
	}
	return holds
}

// Prepare compiles a query for its first input, whose field names it may use
// without quotes, and returns that input's Source too. See [Plan.Source].
func Prepare(q Query, name string, head []byte, whole bool, hints split.Hints) (*Plan, Source, error) {
	var names []string
	if layout, err := split.Detect(head, whole, hints); err == nil {
		names = layout.Names
	}
	plan, err := Compile(q, names)
	if err != nil {
		return nil, Source{}, err
	}
	source, err := plan.Source(name, head, whole, hints)
	return plan, source, err
}

// Source finds how to read an input from its head: its first 64 KiB or so, or
// the whole of it.
func (p *Plan) Source(name string, head []byte, whole bool, hints split.Hints) (Source, error) {
	hints.Fields = p.fields
	layout, err := split.Detect(head, whole, hints)
	if err != nil {
		return Source{}, fmt.Errorf("%s: %w", name, err)
	}
	s := Source{Name: name, Layout: layout}
	if p.recipe.IsChallenge() {
		if !layout.KeyValue && (len(layout.Names) > 0 || layout.SelfNamed()) {
			return s, queryError{&NoQueryError{name, Describe(layout, head, whole)}}
		}
		if layout.HeaderNote != "" {
			s.Layout.Notes = append(s.Layout.Notes, layout.HeaderNote)
		}
		if layout.KeyValue {
			return s, nil
		}
	}
	if !layout.SelfNamed() {
		for _, field := range p.fields {
			if _, err := layout.Column(field); err != nil {
				return s, queryError{fmt.Errorf("%s: %w", name, err)}
			}
		}
	}
	p.takeCensus(&s, head, whole)
	return s, nil
}

func (p *Plan) takeCensus(s *Source, head []byte, whole bool) {
	const sampleRows = 100
	var fields []field.Field
	for _, field := range p.fields {
		if field.Numeric = false; slices.Contains(p.doubtful, field.String()) {
			fields = append(fields, field)
		}
	}
	if len(fields) == 0 {
		return
	}
	censuses := make([]eval.Census, len(fields))
	sample(s.Layout, fields, head, whole, sampleRows, func(i int, cell []byte) {
		if !slices.Contains(p.recipe.Nulls, string(cell)) {
			censuses[i].Add(cell, s.Layout.Mark)
		}
	})
	for i, census := range censuses {
		name := fields[i].String()
		switch holds, known := census.Type(); {
		case holds == eval.Time:
			s.Times = append(s.Times, name)
		case holds == eval.Number, !known && slices.Contains(p.decoded, name):
			s.Numbers = append(s.Numbers, name)
		}
	}
}

// A NoQueryError reports input that the default job does not suit.
type NoQueryError struct {
	File        string
	Description Description
}

func (e *NoQueryError) Error() string {
	var names []string
	for _, field := range e.Description.Fields {
		names = append(names, field.Name)
	}
	return fmt.Sprintf("%s is not key;value rows, so it needs a query. Its fields are %s", e.File, listSome(names, 40)+delimiterHint(names))
}
