package aggregate

import (
	"crypto/rand"
	"errors"
	"io"

	"github.com/rowfold/rowfold/internal/engine"
	"github.com/rowfold/rowfold/internal/ingest"
	"github.com/rowfold/rowfold/internal/union"
	"github.com/rowfold/rowfold/reader"
)

// A Partial is the state of a query over some inputs, before it is sorted or rounded.
// Package merge finishes it into rows, or unites saved ones exactly. Its fields are not for use.
type Partial union.Saved

// Rows counts the rows behind p.
func (p *Partial) Rows() Rows { return Rows(p.State.Rows()) }

// Notes tells what the user should know of how p was made, such as a line that was
// passed over. A run on workers has those about its inputs in its summary.
func (p *Partial) Notes() []string { return p.State.Notes() }

// WriteTo saves p as --save does, for merge.Merger or `rowfold merge` to read.
func (p *Partial) WriteTo(w io.Writer) (int64, error) {
	if p.Unrecorded {
		return 0, errors.New("the job was marked Unsaved, so merging could not tell if its inputs came twice")
	}
	return (*union.Saved)(p).WriteTo(w)
}

// Close gives back any space on disk that the groups take. Otherwise the garbage collector does.
func (p *Partial) Close() { (*union.Saved)(p).Close() }

// Fold runs a query on one whole text, whose format it finds. The name is for messages
// and for the field _file. The first bad row gives a [*RowError].
func Fold(q Query, name string, text []byte) (*Partial, error) {
	return fold(q, name, reader.Options{}, func(q engine.Query) (*engine.Partial, error) { return engine.Fold(q, name, text) })
}

// FoldReader is [Fold] for all that r gives, which may be compressed and of any length.
// It uses one core, and keeps the groups in memory. Where a late row refutes what the
// first ones suggested, Fold reads its text again, but FoldReader fails. Its errors
// name the command's flags, each of which is a field of o.
func FoldReader(q Query, name string, r io.Reader, o reader.Options) (*Partial, error) {
	stream := o
	stream.Stdin = struct{ io.Reader }{r} // a file is then read like any other reader, and not mapped
	return fold(q, name, o, func(q engine.Query) (*engine.Partial, error) { return engine.FoldStream(q, name, stream) })
}

func fold(q Query, name string, o reader.Options, run func(engine.Query) (*engine.Partial, error)) (*Partial, error) {
	request := engine.Request(q)
	if err := request.Load(ingest.OptionsFor(o, 0)); err != nil {
		return nil, err
	}
	state, err := run(request.Query())
	if bad, ok := errors.AsType[*engine.RowError](err); ok {
		return nil, (*RowError)(bad)
	} else if err != nil {
		return nil, err
	}
	return &Partial{State: state, Origin: union.Origin{Inputs: []union.CountedInput{{Name: name, ID: rand.Text(), Content: state.Content}}}}, nil
}
