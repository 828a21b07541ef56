package reader

import (
	"cmp"
	"errors"
	"fmt"
	"iter"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/reader/internal/format"
	"github.com/rowfold/rowfold/reader/internal/ingest"
)

// A Range is a run of whole records, for package aggregate to fold. Any goroutine may do that.
type Range struct {
	Start, End int64 // in the input's text, after any unpacking
	opaque[source.ProvedRange]
}

// Release frees the memory of a range that will not be folded.
func (r *Range) Release() { handle.Get(r).Release() }

// Ranges cuts the rows into ranges of about so many bytes, in order and with no gaps. An error
// comes last. Call it after a query has been bound to the input, since the query's fields help
// to tell a header from a row.
//
// Where a newline may be inside a record, it looks through the text to be sure of each cut.
// A run on workers spares that by guessing, and proves each guess afterwards.
func (in *Input) Ranges(size int64) iter.Seq2[*Range, error] {
	return func(yield func(*Range, error) bool) {
		errStopped := errors.New("the caller has had enough")
		err := handle.Get(in).(*input).eachProved(size, func(r *Range) error {
			if !yield(r, nil) {
				return errStopped
			}
			return nil
		})
		if err != nil && !errors.Is(err, errStopped) {
			yield(nil, err)
		}
	}
}

func (in *input) eachProved(size int64, use func(*Range) error) error {
	layout := in.reading.Layout
	if layout.Format == "" {
		return fmt.Errorf("%s: bind a query to it before it is cut", in.Name)
	}
	scanner, err := format.New(layout, nil, kernel.Auto)
	if err != nil {
		return err
	}
	_, err = in.Walk(size, func(r source.Range, from source.Boundary) (source.Boundary, error) {
		place := r.Place()
		end := source.Boundary{Offset: place.Window.Length}
		_ = r.Map(func(text []byte) error { // whoever folds the range meets any fault again, and can name its line
			if stop := int(place.Window.Length); !layout.IsTable() || !layout.OneLineEach(text[:stop]) {
				found, err := scanner.ScanFrom(from.Context, text, stop, func(*batch.Batch) error { return nil })
				if err == nil {
					end = found
				}
			}
			return nil
		})
		end.Offset += from.Offset
		proved := &Range{Start: from.Offset, End: end.Offset}
		handle.Set(proved, source.ProvedRange{Range: r, From: from, Input: in, Reading: in.reading})
		return end, use(proved)
	})
	return err
}

func (in *input) Walk(size int64, scan func(source.Range, source.Boundary) (source.Boundary, error)) (at source.Boundary, err error) {
	at.Offset = in.firstRecord()
	stop, err := in.End(true)
	if err != nil {
		return at, err
	}
	for r, err := range in.Ranges(at.Offset, stop, func(int64) int64 { return size }) {
		if err != nil {
			return at, err
		}
		if place := r.Place(); place.End <= at.Offset { // the last record ran right through it
			continue
		} else if place.Start != at.Offset {
			r = in.Range(at.Offset, place.End)
		}
		if err = r.Fetch(); err == nil {
			at, err = scan(r, at)
		}
		if err != nil {
			return at, cmp.Or(in.Verify(), err)
		}
	}
	return at, in.Verify()
}

func (in *input) Ranges(start, stop int64, size func(remaining int64) int64) iter.Seq2[source.Range, error] {
	return func(yield func(source.Range, error) bool) {
		ranges, err := in.cut(ingest.Cut{Start: start, Size: size}, stop)
		if err != nil {
			yield(nil, err)
			return
		}
		for r, err := range ranges {
			if !yield(piece{r, in}, err) {
				return
			}
		}
	}
}

func (in *input) cut(c ingest.Cut, stop int64) (_ iter.Seq2[*ingest.Range, error], err error) {
	if in.Streamed {
		c.Whole, err = in.wholeRecords()
		return in.checkingLastRows(c), err
	}
	if stop <= c.Start {
		return func(func(*ingest.Range, error) bool) {}, nil
	}
	c.Stop, c.Guess = stop, in.guess()
	return in.Input.Ranges(c), nil
}

func (in *input) Range(start, end int64) source.Range { return piece{in.Input.Range(start, end), in} }

func (in *input) Align(offset int64) (int64, error) { return in.Input.Align(offset, in.guess()) }

// guess returns what ingest.Cut.Guess needs, or nil if every line is a record.
func (in *input) guess() func([]byte) int {
	if in.reading.Layout.Multiline() {
		return in.reading.Layout.GuessStart
	}
	return nil
}

// wholeRecords returns what ingest.Cut.Whole needs, or nil if every line is a record.
func (in *input) wholeRecords() (func(block []byte) int, error) {
	if !in.reading.Layout.Multiline() {
		return nil, nil
	}
	scanner, err := format.New(in.reading.Layout, nil, kernel.Auto)
	if err != nil {
		return nil, err
	}
	return scanner.Whole, nil
}

// piece is a [source.Range].
type piece struct {
	*ingest.Range
	in *input
}

func (p piece) Place() *source.Extent { return &p.Extent }

func (p piece) Fetch() error {
	if !p.in.Remote() {
		return nil
	}
	whole, err := p.in.wholeRecords()
	if err != nil {
		return err
	}
	return p.Range.Fetch(whole)
}
