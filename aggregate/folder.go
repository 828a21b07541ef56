package aggregate

import (
	"cmp"
	"crypto/rand"
	"errors"
	"math/bits"
	"reflect"
	"slices"

	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/internal/partial"
	"github.com/rowfold/rowfold/internal/saved"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/reader"
)

// A Folder folds the ranges of one input. It is for one goroutine, and an input may have several.
type Folder struct {
	plan    *Plan
	folder  partial.Folder
	input   source.Input
	reading source.Reading
	advice  []string // on the spelling of the input's cells
}

// NewFolder finds how to read an input for p's query. Call it before the input is cut.
func (p *Plan) NewFolder(in *reader.Input) (*Folder, error) { return p.newFolder(handle.Get(in), nil) }

func (p *Plan) newFolder(in source.Input, known []content.Set) (_ *Folder, err error) {
	f := &Folder{plan: p, input: in}
	if f.reading, err = p.run.Bind(in, source.Needs{Known: known, OneInput: true}); err != nil {
		return nil, err
	}
	f.advice = p.run.SpellingAdvice(in, f.reading)
	// A large input may have so many groups that they are best united in parts, on every core.
	megabytes := max(in.About().Size, 0) >> 20
	f.folder, err = p.run.NewFolder(partial.Options{Partitions: 1 << min(bits.Len64(uint64(megabytes)), 8)})
	return f, err
}

// Fold returns the tallies of one range, and releases it. The first bad row gives a [*RowError].
func (f *Folder) Fold(r *reader.Range) (*Partial, error) {
	proved := handle.Get(r)
	if proved.Input != f.input || !reflect.DeepEqual(proved.Reading, f.reading) {
		r.Release()
		return nil, errors.New("the range is of another input, or was cut for another query")
	}
	f.folder.Reset()
	_, findings, err := f.fold(proved.Range, proved.From)
	if err != nil {
		return nil, err
	}
	findings.Found = nil // another range may have those fields
	p := f.take(findings)
	state := handle.Get(p)
	state.Part = &partial.Part{Input: f.input, Start: r.Start, End: r.End}
	state.Inputs = []saved.CountedInput{{Name: f.input.About().Name, ID: rand.Text()}}
	return p, nil
}

// fold adds a range that starts at a record to the groups so far, and releases it.
func (f *Folder) fold(r source.Range, from source.Boundary) (end source.Boundary, findings partial.Findings, err error) {
	defer r.Release()
	name := f.input.About().Name
	err = r.Map(func(text []byte) (err error) {
		end, findings, err = f.folder.Fold(partial.Text{Reading: f.reading, Name: name, From: from, Bytes: text, Stop: int(r.Place().Window.Length)})
		return err
	})
	if bad, ok := errors.AsType[*RowError](err); ok {
		var errLine error
		bad.Line, errLine = r.Line(bad.Offset)
		err = cmp.Or(errLine, err)
	}
	return end, findings, err
}

// take returns what has been folded, with its notes.
func (f *Folder) take(findings partial.Findings) *Partial {
	p, facts := f.plan.takeFolded(f.folder, f.reading), f.reading.Facts()
	state := handle.Get(p)
	for _, note := range slices.Concat(facts.Notes, f.advice, findings.Warnings(facts), findings.Notes(f.plan.run)) {
		state.Notes = append(state.Notes, f.input.About().Name+": "+note)
	}
	return p
}
