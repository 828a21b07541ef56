package reader

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"iter"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/internal/identity"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/reader/internal/format"
)

// A Range is a run of whole records, for package aggregate to fold. Any goroutine may do that.
type Range struct {
	Start, End int64 // in the input's text, after any unpacking; to set them changes nothing
	opaque[source.ProvedRange]
}

// Release frees the memory of a range that will not be folded.
func (r *Range) Release() {
	if text := handle.Get(r).Range; text != nil {
		text.Release()
	}
}

// Ranges cuts the rows into ranges of about so many bytes, in order and with no gaps. A stream,
// or an input with no rows, ends with an empty range. An error comes last. Call it after a query
// has been bound to the input, since the query's fields help to tell a header from a row.
//
// Each range knows its input, so a merge.Merger finds any that is left out or comes twice. Those of
// an unchanged file fit together even if it is cut again, or opened again by another process.
//
// Where a newline may be inside a record, it looks through the text to be sure of each cut.
// A run on workers spares that by guessing, and proves each guess afterwards.
func (in *Input) Ranges(size int64) iter.Seq2[*Range, error] {
	return func(yield func(*Range, error) bool) {
		opened, ok := handle.Get(in).(*input)
		if !ok {
			yield(nil, source.ErrNotOpen)
			return
		}
		errStopped := errors.New("the caller has had enough")
		err := opened.eachProved(size, func(proved source.ProvedRange) error {
			r := handle.New[Range](proved)
			if r.Start, r.End = proved.From.Offset, proved.End; !yield(r, nil) {
				return errStopped
			}
			return nil
		})
		if err != nil && !errors.Is(err, errStopped) {
			yield(nil, err)
		}
	}
}

// eachProved holds a file's range back until the next has been cut, to know which is the last. After an error none is.
// A stream's range cannot wait so, as the stream may pause.
func (in *input) eachProved(size int64, use func(source.ProvedRange) error) error {
	if in.reading.Layout.Format == "" {
		return fmt.Errorf("%s: bind a query to it before it is cut", in.Name)
	}
	scanner, err := format.New(in.reading.Layout, nil, kernel.Auto)
	if err != nil {
		return err
	}
	in.Sample()
	head, _ := in.Head()
	known, err := in.Record(source.Boundary{Offset: max(in.Size, int64(len(head)))}, identity.Fingerprint{})
	if err != nil {
		return err
	}
	held := source.ProvedRange{
		Input: in, Reading: in.reading, InputID: in.id(known), Content: known,
		First: true, From: source.Boundary{Offset: in.firstRecord()}, End: in.firstRecord(),
	}
	var errUse error
	passOn := func(next source.Boundary) {
		if held.Range != nil {
			errUse = use(held)
			held.Range, held.From, held.First = nil, next, false
		}
	}
	end, err := in.Walk(size, func(r source.Range, from source.Boundary) (source.Boundary, error) {
		if passOn(from); errUse != nil {
			r.Release()
			return from, errUse
		}
		end := in.endOf(r, from, scanner)
		if held.Range, held.From, held.End = r, from, end.Offset; in.Streamed {
			passOn(end)
		}
		return end, errUse
	})
	if errUse != nil {
		return errUse
	}
	if err == nil {
		held.Content, err = in.Record(end, known.Fingerprint)
	}
	if held.Last = err == nil; held.Last || held.Range != nil {
		errUse = use(held)
	}
	return cmp.Or(errUse, err)
}

// endOf returns the end of the last record that starts in a range.
func (in *input) endOf(r source.Range, from source.Boundary, scanner source.Scanner) source.Boundary {
	layout, stop := in.reading.Layout, int(r.Place().Window.Length)
	end := source.Boundary{Offset: int64(stop)}
	_ = r.Map(func(text []byte) error { // whoever folds the range meets any fault again, and can name its line
		if !layout.IsTable() || !layout.OneLineEach(text[:stop]) {
			if found, err := scanner.ScanFrom(from.Context, text, stop, func(*batch.Batch) error { return nil }); err == nil {
				end = found
			}
		}
		return nil
	})
	end.Offset += from.Offset
	return end
}

// id is the same for two openings of an unchanged file that read it alike. Any other input is known only by its opening.
func (in *input) id(known *identity.Record) string {
	o, nonce := in.options, in.nonce
	skipLast := *cmp.Or(o.SkipLast, new(-1))
	o.SkipLast, o.Stdin, o.FindObjects = nil, nil, nil
	if known.Inode != 0 {
		nonce = 0
	}
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%q %d %#v %#v %#v %d %q", in.Name, nonce, known.File, known.Fingerprint, o, skipLast, in.reading.String())))
}
