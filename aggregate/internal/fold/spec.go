// Package fold takes text through the four stages of a batch, column by column: split,
// decode, group and fold. A run may have several queries. The text is split once for them all,
// and those that keep the same rows share one filter and their common expressions.
package fold

import (
	"reflect"
	"slices"
	"time"

	"github.com/rowfold/rowfold/aggregate/internal/eval"
	"github.com/rowfold/rowfold/aggregate/internal/result"
	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/partial"
)

// A Spec is a parsed query: all that folding needs to know of it.
type Spec struct {
	Keys   []result.Item
	Where  result.Item // with a nil Expr if there is no filter
	Result *result.Plan
	Zone   *time.Location
	Now    time.Time
	Nulls  content.Nulls

	Join       *eval.Join // nil without one
	JoinSource string     // the text of its keys

	Fields []field.Field // that it reads; Check sets them
}

// Check compiles the query once, to find its mistakes and what it asks of an input.
func (s *Spec) Check(lenient bool) (*eval.Program, error) {
	o := partial.Options{Kernel: kernel.Portable}
	pipe, err := newPipeline(eval.Settings{Kernel: o.Kernel, Lenient: lenient}, []*tables{s.newTables(o, s.newCensus())})
	s.Fields = pipe.Fields
	return &pipe.Program, err
}

// readsEach says whether the query's rows are the fields of records.
func (s *Spec) readsEach() bool { return slices.ContainsFunc(s.Fields, field.Field.IsEach) }

// seesSameRows says whether two queries keep the same rows, and read their cells alike.
func (s *Spec) seesSameRows(other *Spec) bool {
	filter := func(s *Spec) string {
		if s.Where.Expr == nil {
			return ""
		}
		return s.Where.Expr.String()
	}
	return filter(s) == filter(other) && s.readsEach() == other.readsEach() && s.Join == other.Join &&
		s.Now.Equal(other.Now) && s.Zone.String() == other.Zone.String() && reflect.DeepEqual(s.Nulls, other.Nulls)
}

// A Run is the checked queries that are answered in one pass.
type Run struct {
	Queries []*Spec
	Fields  []field.Field // that any of them reads
	Named   []field.Field // the start of Fields: all but the parts of _each, which no input need have
}

// NewRun returns the run of one query or more.
func NewRun(queries ...*Spec) *Run {
	r := &Run{Queries: queries}
	for _, q := range queries {
		for _, f := range q.Fields {
			if placeOf(f, r.Fields) < 0 {
				r.Fields = append(r.Fields, f)
			}
		}
	}
	isEach := func(f field.Field) bool { return f.IsEach() }
	r.Named = slices.DeleteFunc(slices.Clone(r.Fields), isEach)
	r.Fields = slices.Concat(r.Named, slices.DeleteFunc(r.Fields, func(f field.Field) bool { return !isEach(f) }))
	return r
}

// Places returns where each of some fields is among the run's.
func (r *Run) Places(fields []field.Field) []int { return placesOf(fields, r.Fields) }

func placesOf(fields, among []field.Field) []int {
	places := make([]int, len(fields))
	for i, f := range fields {
		places[i] = placeOf(f, among)
	}
	return places
}

func placeOf(f field.Field, among []field.Field) int {
	return slices.IndexFunc(among, func(other field.Field) bool { return other.Position == f.Position && slices.Equal(other.Path, f.Path) })
}
