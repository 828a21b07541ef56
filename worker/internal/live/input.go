package live

import (
	"bytes"
	"fmt"
	"iter"
	"math"

	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/internal/identity"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/reader"
	"github.com/rowfold/rowfold/worker/internal/ledger"
)

// An Input is open, and is to be read from where the ledger has it, in its log's format.
type Input struct {
	source.Input
	Source source.Source

	entry  *ledger.Entry
	sequel source.Sequel
	format *source.Format // as the pass found it
	stop   int64          // of a mapped input
	recent *recentText    // nil unless it is a pipe, or a stream under a window
}

func newInput(stored source.Source, in source.Input, e *ledger.Entry) *Input {
	input := &Input{Input: in, Source: stored, entry: e, stop: math.MaxInt64, sequel: source.Sequel{Start: int(e.Joined)}}
	for ; e != nil && input.sequel.Format == nil; e = e.Earlier {
		input.sequel.Format = e.Format
	}
	return input
}

// textInput returns an input of some whole records that come after what is counted of an entry.
func (t *tracker) textInput(e *ledger.Entry, text []byte) (*Input, error) {
	options := t.Read
	options.Encoding = ""
	if e.Offset() > 0 {
		options.SkipLines = 0
	}
	stored := handle.Get(reader.FromReader(e.Name+" (last record)", bytes.NewReader(text), options))
	in, err := stored.Open(t.Mode)
	if err != nil {
		stored.Close()
		return nil, err
	}
	alone := &ledger.Entry{Earlier: e, Counted: identity.Record{Context: e.Counted.Context}}
	input := newInput(stored, in, alone)
	input.sequel.Only = e.Offset() > 0
	return input, nil
}

// Detect is part of [source.Input].
func (in *Input) Detect(needs source.Needs) (reading source.Reading, err error) {
	reading, in.format, err = in.DetectSequel(needs, in.sequel)
	return reading, err
}

// guessFormat gives the entry a format before any query has been bound to it.
func (in *Input) guessFormat() {
	if in.entry.Format == nil {
		if _, err := in.Detect(source.Needs{Explore: true}); err == nil {
			in.entry.Format = in.format
		}
	}
}

// Ranges is part of [source.Input].
func (in *Input) Ranges(start, stop int64, size func(int64) int64) iter.Seq2[source.Range, error] {
	if in.recent == nil {
		return in.Input.Ranges(start, stop, size)
	}
	return func(yield func(source.Range, error) bool) {
		for r, err := range in.Input.Ranges(start, stop, size) {
			if err == nil {
				if err = r.Map(func(text []byte) error { return in.recent.add(text[:r.Place().Window.Length]) }); err != nil {
					r.Release()
					err = fmt.Errorf("%s %w", in.About().Name, err)
				}
			}
			if !yield(r, err) || err != nil {
				return
			}
		}
	}
}

// Close does nothing, since the input's tail is read after the pass.
func (in *Input) Close() error { return nil }

func (in *Input) release() { (&opened{in.Input, in.Source}).release() }

func releaseAll(inputs []*Input) {
	for _, in := range inputs {
		in.release()
	}
}

// Counted returns the fingerprint of what has been counted.
func (in *Input) Counted() identity.Fingerprint { return in.entry.Counted.Fingerprint }

// Unread is about how many stored bytes are left to read.
func (in *Input) Unread() int64 {
	if about := in.About(); !about.Streamed {
		return max(min(about.Size, in.stop)-in.entry.Offset(), 0)
	}
	return max(in.Source.Size(), 0)
}

// Resume narrows the bytes that hold the input's rows to those that this pass is to read.
func (in *Input) Resume(start, stop int64) (source.Boundary, int64, error) {
	counted := &in.entry.Counted
	if counted.HasRows() && counted.Start != start {
		return source.Boundary{}, 0, fmt.Errorf("%s: its rows were taken to start at byte %d, but with more of it to go by they start at byte %d: "+
			"count it afresh, with --header or --no-header", in.About().Name, counted.Start, start)
	}
	if !in.About().Streamed {
		stop = min(stop, in.stop)
		in.SetNewlines(counted.Newlines, counted.NewlinesTo)
	}
	return source.Boundary{Offset: max(start, in.entry.Offset()), Context: string(counted.Context)}, stop, nil
}

// stopsShort says whether the pass leaves some whole lines for the next.
func (in *Input) stopsShort() bool { return in.stop < in.About().Size }

// tail returns what follows the records that have been read.
func (in *Input) tail(end int64) ([]byte, error) {
	switch {
	case in.stopsShort():
		return nil, nil
	case in.About().Streamed:
		return in.Unfinished(), nil
	}
	tail, err := in.Text(end, math.MaxInt32)
	if err == nil && len(tail) > 0 {
		err = in.Verify()
	}
	return bytes.Clone(tail), err
}
