package reader

import (
	"bytes"
	"cmp"
	"io"
	"iter"
	"slices"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/budget"
	"github.com/rowfold/rowfold/internal/fault"
	"github.com/rowfold/rowfold/reader/internal/detect"
	"github.com/rowfold/rowfold/reader/internal/ingest"
)

// No range knows that it is the last, so whoever cuts an input sees to its end: it leaves
// out the rows of Options.SkipLast, and refuses a row of totals.

// skipLast returns how many rows to leave out, and whether to look for a total in the one then last.
func (in *input) skipLast() (rows int, check bool) {
	skip := in.options.SkipLast
	return *cmp.Or(skip, new(0)), in.reading.HasTotals() && (skip == nil || *skip > 0)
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
	var total *detect.Total
	var offset int64
	err = in.searchTail(end, func(start int64, tail []byte) (decided bool) {
		if total, decided = in.reading.FindTotal(tail); total != nil {
			offset = start + int64(total.Offset)
		}
		return decided
	})
	if err != nil || total == nil {
		return end, err
	}
	above := io.NewSectionReader(in, in.firstRecord(), offset-in.firstRecord())
	return end, in.checkTotal(total, offset, above, offset <= detect.MaxSummed, in.Input.Range(offset, offset).Line)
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
	if !check || in.Growing() {
		return in.Input.Ranges(c)
	}
	return func(yield func(*ingest.Range, error) bool) {
		last := streamEnd{input: in}
		for r, err := range in.Input.Ranges(c) {
			if err == nil {
				err = r.Map(func(text []byte) error { return last.add(r, text) })
			}
			if !yield(r, err) || err != nil {
				return
			}
		}
		if err := last.check(); err != nil {
			yield(nil, err)
		}
	}
}

// A streamEnd keeps what it takes to judge the last row of a stream, which cannot be read again.
type streamEnd struct {
	*input
	kept        []io.Reader // the first rows, as far as they may be summed
	start, size int64       // of those
	dropped     bool        // more rows came

	total        *detect.Total // or nil, if the last row so far is none
	offset, line int64
}

func (e *streamEnd) add(r *ingest.Range, text []byte) (err error) {
	room := int64(detect.MaxSummed)
	if e.kept == nil {
		if e.start = r.Start; e.LikelySize(r) > 2*room { // copying would only hold up the unpacking
			room /= 64
		}
	}
	if e.memory > 0 {
		room = min(room, budget.Budget(e.memory).LargestCopy())
	}
	if rows := text[:min(int64(len(text)), r.End-r.Start)]; !e.dropped {
		fits := rows[:min(int64(len(rows)), room-e.size)]
		e.kept, e.size, e.dropped = append(e.kept, bytes.NewReader(bytes.Clone(fits))), e.size+int64(len(fits)), len(fits) < len(rows)
		if e.dropped {
			e.kept = slices.Clone(e.kept[:1]) // to look for the label in
		}
	}
	total, decided := e.reading.FindTotal(text)
	if !decided {
		return nil
	}
	if e.total = total; total == nil || e.dropped && total.NeedsSums() {
		e.total = nil
		return nil
	}
	e.offset = r.Start + int64(total.Offset)
	e.line, err = r.Line(e.offset)
	return err
}

func (e *streamEnd) check() error {
	if e.total == nil {
		return nil
	}
	above := io.LimitReader(io.MultiReader(e.kept...), e.offset-e.start)
	return e.checkTotal(e.total, e.offset, above, !e.dropped && e.start == e.firstRecord(), func(int64) (int64, error) { return e.line, nil })
}

// checkTotal refuses the row at an offset if the rows above it, which may be just the first, bear out that it is a total.
func (in *input) checkTotal(total *detect.Total, offset int64, above io.Reader, complete bool, lineOf func(int64) (int64, error)) error {
	skipped, _ := in.skipLast()
	refusal, err := total.Check(above, complete, skipped)
	if err != nil || refusal == nil {
		return err
	}
	line, err := lineOf(offset)
	return cmp.Or[error](err, &fault.RowError{File: in.Name, Line: line, Offset: offset, Cause: refusal.Error()})
}
