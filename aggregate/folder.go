package aggregate

import (
	"cmp"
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
// After that, any goroutine may call it again for a Folder of its own.
func (p *Plan) NewFolder(in *reader.Input) (*Folder, error) { return p.newFolder(handle.Get(in), nil) }

func (p *Plan) newFolder(in source.Input, known []content.Set) (_ *Folder, err error) {
	if handle.Get(p) == nil {
		return nil, partial.ErrNoPlan
	} else if in == nil {
		return nil, source.ErrNotOpen
	}
	f := &Folder{plan: p, input: in}
	if f.reading, err = p.run.Bind(in, source.Needs{Known: known, OneInput: true}); err != nil {
		return nil, err
	}
	f.advice = p.run.SpellingAdvice(in, f.reading)
	// A large input may have so many groups that they are best united in parts, on every core.
	megabytes := max(in.About().Size, 0) >> 20
	if _, whole := in.Head(); in.About().Streamed && !whole {
		megabytes = 64 // a stream's length is not known
	}
	f.folder, err = p.run.NewFolder(partial.Options{Partitions: 1 << min(bits.Len64(uint64(megabytes)), 8)})
	if err != nil {
		return nil, err
	}
	return f, nil
}

// Fold returns the tallies of one range, and releases it. The first bad row gives a [*RowError].
func (f *Folder) Fold(r *reader.Range) (*Partial, error) {
	defer r.Release()
	proved := handle.Get(r)
	if f == nil || proved.Input == nil || proved.Input != f.input || !reflect.DeepEqual(proved.Reading, f.reading) {
		return nil, errors.New("the range is of another input, or was cut for another query")
	}
	f.folder.Reset()
	var findings partial.Findings
	if proved.Range != nil {
		var err error
		_, findings, err = f.fold(proved.Range, proved.From)
		if !f.input.About().Streamed { // the file is read only now, perhaps long after it was cut
			err = cmp.Or(f.input.Verify(), err)
		}
		if err != nil {
			return nil, err
		}
	}

	counted := saved.CountedInput{Name: f.input.About().Name, ID: proved.InputID, Reading: f.reading.String(), Content: proved.Content}
	span := saved.Span{proved.From.Offset, proved.End}
	if proved.First {
		span[0] = 0
	}
	if proved.Last {
		span[1] = saved.ToEnd
	}
	if !proved.First || !proved.Last {
		counted.Ranges = &saved.Ranges{Spans: []saved.Span{span}}
	}
	return f.take(counted, findings), nil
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

// take returns what has been folded of an input, with its notes.
func (f *Folder) take(in saved.CountedInput, findings partial.Findings) *Partial {
	p, facts := f.plan.takeFolded(f.folder, f.reading), f.reading.Facts()
	state := handle.Get(p)
	state.Inputs = []saved.CountedInput{in}
	note := func(about string, notes []string) {
		for _, note := range notes {
			state.Notes = append(state.Notes, about+": "+note)
		}
	}
	note(in.Name, slices.Concat(facts.Notes, f.advice))
	part := in.Name
	if in.Ranges != nil { // the counts of lines are the range's own, and another may have the fields that it lacks
		span := in.Ranges.Spans[0]
		if part, findings.Found = part+", "+span.String(), nil; span[0] > 0 {
			facts.Banner = 0
		}
	}
	note(part, slices.Concat(findings.Warnings(facts), findings.Notes(f.plan.run)))
	if (in.Ranges == nil || in.Ranges.HasEnd()) && f.input.HalfWritten() {
		note(in.Name, []string{source.HalfWrittenNote})
	}
	return p
}
