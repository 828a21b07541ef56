// Package fold takes text through the four stages of a batch, column by column: split,
// decode, group and fold.
package fold

import (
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
	Nulls  content.Nulls

	Join       *eval.Join // nil without one
	JoinSource string     // the text of its keys

	Fields []field.Field // that it reads; Check sets them
}

// Check compiles the query once, to find its mistakes and what it asks of an input.
func (s *Spec) Check() (*eval.Program, error) {
	o := partial.Options{Kernel: kernel.Portable}
	pipe, err := s.newPipeline(eval.Settings{Kernel: o.Kernel}, s.newTables(o, s.NewCensus()))
	s.Fields = pipe.Fields
	return &pipe.Program, err
}
