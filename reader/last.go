package reader

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"iter"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/budget"
	"github.com/rowfold/rowfold/internal/fault"
	"github.com/rowfold/rowfold/reader/internal/ingest"
)

// No range knows that it is the last, so whoever cuts an input sees to its end: it leaves
// out the rows of Options.SkipLast, and refuses a row of totals.

// skipLast returns how many rows to leave out, and whether to look for a total in the one then last.
func (in *input) skipLast() (rows int, check bool) {
	skip := in.options.SkipLast
	return *cmp.Or(skip, new(0)), in.reading.Layout.IsTable() && (skip == nil || *skip > 0)
}

func (in *input) End(checkLast bool) (end int64, err error) {
	if end = in.Size; in.Streamed {
		return end, nil
	}
	skip, check := in.skipLast()
	if skip > 0 {
		err = in.searchTail(in.Size, func(offset int64, tail []byte) bool {
			start, ok := in.reading.LastRows(tail, skip)
			end = offset + int64(start)
			return ok
		})
	}
	if err != nil || !check || !checkLast {
		return end, err
	}
	var refusal error
	err = in.searchTail(end, func(offset int64, tail []byte) (decided bool) {
		decided, refusal = in.checkLastRow(in.Input.Range(offset, offset), tail, in)
		return decided
	})
	return end, cmp.Or(err, refusal)
}

// searchTail gives found more and more of the records before end, until it is content.
func (in *input) searchTail(end int64, found func(offset int64, tail []byte) bool) (err error) {
	first := min(in.firstRecord(), end)
	if head, whole := in.Head(); whole && end <= int64(len(head)) {
		found(first, head[first:end])
		return nil
	}
	for size := int64(4 << 10); size <= 2*batch.MaxRecord; size *= 8 {
		offset := first
		if end-size > first {
			if offset, err = in.Align(end - size); err != nil {
				return err
			}
		}
		if memory := budget.Budget(in.memory); memory > 0 && end-offset > memory.LargestCopy() {
			return &budget.Error{Budget: memory}
		}
		tail := make([]byte, max(end-offset, 0))
		if _, err := in.ReadAt(tail, offset); err != nil || found(offset, tail) || offset == first {
			return err
		}
	}
	return nil
}

// checkingLastRows does for a stream, as it is cut, what End does for a mapped input.
func (in *input) checkingLastRows(c ingest.Cut) iter.Seq2[*ingest.Range, error] {
	skip, check := in.skipLast()
	if skip > 0 {
		whole := c.Whole
		c.Last = func(text []byte) int {
			start, _ := in.reading.LastRows(text, skip)
			return start
		}
		c.Whole = func(block []byte) int { // so many rows stay behind, in case they are the last
			if whole != nil {
				block = block[:whole(block)]
			}
			return c.Last(block)
		}
	}
	head, _ := in.Head() // all that will still be at hand of the rows above the last
	return func(yield func(*ingest.Range, error) bool) {
		var refusal error
		for r, err := range in.Input.Ranges(c) {
			if err == nil && check {
				err = r.Map(func(text []byte) error {
					if decided, found := in.checkLastRow(r, text, bytes.NewReader(head)); decided {
						refusal = found
					}
					return nil
				})
			}
			if !yield(r, err) || err != nil {
				return
			}
		}
		if refusal != nil && !in.Growing() {
			yield(nil, refusal)
		}
	}
}

// checkLastRow refuses a tail that ends with a row of totals, and says whether it held enough
// to tell. The tail starts where r does. The rows above it are read from text.
func (in *input) checkLastRow(r *ingest.Range, tail []byte, text io.ReaderAt) (decided bool, err error) {
	total, decided := in.reading.FindTotal(tail)
	if total == nil {
		return decided, nil
	}
	offset := r.Start + int64(total.Offset)
	above := bufio.NewScanner(io.NewSectionReader(text, in.firstRecord(), offset-in.firstRecord()))
	above.Buffer(make([]byte, 1<<20), batch.MaxRecord)
	skipped, _ := in.skipLast()
	refusal := total.Check(func(yield func([]byte) bool) {
		for above.Scan() && yield(above.Bytes()) {
			continue
		}
	}, skipped)
	if refusal == nil {
		return true, above.Err()
	}
	line, err := r.Line(offset)
	return true, cmp.Or[error](above.Err(), err, &fault.RowError{File: in.Name, Line: line, Offset: offset, Cause: refusal.Error()})
}
