package worker

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"iter"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/reader"
	"github.com/rowfold/rowfold/reader/detect"
)

// The parent sees to the end of each input, since no range knows that it is the
// last. It leaves out the rows of --skip-last, or else refuses a row of totals.

// endOfRows returns where the rows to be read end in a mapped input.
func (r *run) endOfRows(in *input) (int64, error) {
	skip := r.Hints.SkipLast
	if in.Streamed || skip != nil && *skip == 0 || skip == nil && (!in.source.Layout.IsTable() || !r.share.reachesEnd(in.place)) {
		return in.Size, nil
	}
	first := int64(in.source.Layout.Start)
	for size := int64(4 << 10); ; size *= 8 {
		offset, tail, err := in.tail(first, size)
		if err != nil {
			return 0, err
		}
		isAll := offset == first || size > batch.MaxRecord
		if skip != nil {
			if start, ok := in.source.LastRows(tail, *skip); ok || isAll {
				return offset + int64(start), nil
			}
		} else if total, anyRow := in.source.FindTotal(tail); total != nil {
			return in.Size, r.checkTotal(in, total, first, offset+int64(total.Offset))
		} else if anyRow || isAll {
			return in.Size, nil
		}
	}
}

// tail returns about the last size bytes of a mapped input, from a record at or after first.
func (in *input) tail(first, size int64) (offset int64, text []byte, err error) {
	if head, whole := in.Head(); whole {
		return first, head[min(first, int64(len(head))):], nil
	}
	if offset = in.Size - size; offset <= first {
		offset = min(first, in.Size)
	} else if offset, err = in.Align(offset, in.guess()); err != nil {
		return 0, nil, err
	}
	text = make([]byte, in.Size-offset)
	_, err = in.ReadAt(text, offset)
	return offset, text, err
}

func (r *run) checkTotal(in *input, total *detect.Total, first, offset int64) error {
	above := bufio.NewScanner(io.NewSectionReader(in, first, offset-first))
	above.Buffer(make([]byte, 1<<20), batch.MaxRecord)
	refusal := total.Check(func(yield func([]byte) bool) {
		for above.Scan() && yield(above.Bytes()) {
			continue
		}
	})
	if refusal == nil {
		return above.Err()
	}
	line, err := in.Range(offset, offset).Line(offset)
	return cmp.Or[error](above.Err(), err, &aggregate.RowError{File: in.Name, Line: line, Cause: refusal.Error()})
}

// streamRanges cuts a stream, and sees to its end.
func (r *run) streamRanges(in *input, cut reader.Cut) iter.Seq2[*reader.Range, error] {
	skip := r.Hints.SkipLast
	if skip != nil && *skip > 0 {
		whole := cut.Whole
		cut.Last = func(text []byte) int {
			start, _ := in.source.LastRows(text, *skip)
			return start
		}
		cut.Whole = func(block []byte) int { // so many rows stay behind, in case they are the last
			if whole != nil {
				block = block[:whole(block)]
			}
			return cut.Last(block)
		}
	}
	if skip != nil || !in.source.Layout.IsTable() {
		return in.Ranges(cut)
	}
	return func(yield func(*reader.Range, error) bool) {
		var refusal error
		for piece, err := range in.Ranges(cut) {
			if err == nil {
				if total, anyRow := in.source.FindTotal(piece.Text()); anyRow {
					refusal = in.refuseStreamTotal(piece, total)
				}
			}
			if !yield(piece, err) || err != nil {
				return
			}
		}
		if refusal != nil && !in.Growing() {
			yield(nil, refusal)
		}
	}
}

// refuseStreamTotal returns the error to end with if a total proves to be the last
// row. Only the head of a stream is still at hand to look for its label in.
func (in *input) refuseStreamTotal(piece *reader.Range, total *detect.Total) error {
	if total == nil {
		return nil
	}
	head, _ := in.Head()
	offset := piece.Start + int64(total.Offset)
	refusal := total.Check(bytes.Lines(head[in.source.Layout.Start:min(offset, int64(len(head)))]))
	if refusal == nil {
		return nil
	}
	line, err := piece.Line(offset)
	return cmp.Or[error](err, &aggregate.RowError{File: in.Name, Line: line, Cause: refusal.Error()})
}
