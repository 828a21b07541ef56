package reader

import (
	"cmp"
	"iter"

	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/reader/internal/format"
	"github.com/rowfold/rowfold/reader/internal/ingest"
)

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
