package worker

import (
	"bufio"
	"cmp"
	"io"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/budget"
	"github.com/rowfold/rowfold/internal/detect"
)

// The parent sees to the end of each input, since no range knows that it is the
// last. It leaves out the rows of --skip-last, and refuses a row of totals.

// endOfRows returns where the rows to be read end in a mapped input.
func (r *run) endOfRows(in *input) (end int64, err error) {
	skip := r.Read.SkipLast
	if in.Streamed || skip != nil && *skip == 0 {
		return in.Size, nil
	}
	if end = in.Size; skip != nil {
		err = r.searchTail(in, in.Size, func(offset int64, tail []byte) bool {
			start, ok := in.source.LastRows(tail, *skip)
			end = offset + int64(start)
			return ok
		})
	}
	if err != nil || !in.source.Layout.IsTable() || !r.share.reachesEnd(in.place) {
		return end, err
	}
	var refusal error
	err = r.searchTail(in, end, func(offset int64, tail []byte) bool {
		total, decided := in.source.FindTotal(tail)
		if total != nil {
			refusal = r.checkTotal(in, total, offset+int64(total.Offset))
		}
		return decided
	})
	return end, cmp.Or(err, refusal)
}

// searchTail gives found more and more of the records before end, until it is content.
func (r *run) searchTail(in *input, end int64, found func(offset int64, tail []byte) bool) (err error) {
	first := min(int64(in.source.Layout.Start), end)
	if head, whole := in.Head(); whole && end <= int64(len(head)) {
		found(first, head[first:end])
		return nil
	}
	for size := int64(4 << 10); size <= 2*batch.MaxRecord; size *= 8 {
		offset := first
		if end-size > first {
			if offset, err = in.Align(end-size, in.guess()); err != nil {
				return err
			}
		}
		if end-offset > r.budget.LargestCopy() {
			return &budget.Error{Budget: r.budget}
		}
		tail := make([]byte, max(end-offset, 0))
		if _, err := in.ReadAt(tail, offset); err != nil || found(offset, tail) || offset == first {
			return err
		}
	}
	return nil
}

func (r *run) skippedLast() int { return *cmp.Or(r.Read.SkipLast, new(0)) }

func (r *run) checkTotal(in *input, total *detect.Total, offset int64) error {
	first := int64(in.source.Layout.Start)
	above := bufio.NewScanner(io.NewSectionReader(in, first, offset-first))
	above.Buffer(make([]byte, 1<<20), batch.MaxRecord)
	refusal := total.Check(func(yield func([]byte) bool) {
		for above.Scan() && yield(above.Bytes()) {
			continue
		}
	}, r.skippedLast())
	if refusal == nil {
		return above.Err()
	}
	line, err := in.Range(offset, offset).Line(offset)
	return cmp.Or[error](above.Err(), err, &aggregate.RowError{File: in.Name, Line: line, Cause: refusal.Error()})
}
