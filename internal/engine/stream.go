package engine

import (
	"bytes"
	"cmp"
	"iter"

	"github.com/rowfold/rowfold/internal/detect"
	"github.com/rowfold/rowfold/internal/format"
	"github.com/rowfold/rowfold/internal/ingest"
	"github.com/rowfold/rowfold/internal/kernel"
)

// WholeRecords returns what ingest.Cut.Whole needs, or nil if every line is a record.
func WholeRecords(source detect.Reading, k kernel.Kernel) (func(block []byte) int, error) {
	if !source.Layout.Multiline() {
		return nil, nil
	}
	scanner, err := format.New(source.Layout, nil, k)
	if err != nil {
		return nil, err
	}
	return scanner.Whole, nil
}

// StreamRanges cuts a stream at whole records. It leaves out the last rows, if skip
// says so, and ends with an error if the last row is one of totals.
func StreamRanges(in *ingest.Input, r detect.Reading, skip *int, cut ingest.Cut) iter.Seq2[*ingest.Range, error] {
	if skip != nil && *skip > 0 {
		whole := cut.Whole
		cut.Last = func(text []byte) int {
			start, _ := r.LastRows(text, *skip)
			return start
		}
		cut.Whole = func(block []byte) int { // so many rows stay behind, in case they are the last
			if whole != nil {
				block = block[:whole(block)]
			}
			return cut.Last(block)
		}
	}
	if skip != nil && *skip == 0 || !r.Layout.IsTable() {
		return in.Ranges(cut)
	}
	return func(yield func(*ingest.Range, error) bool) {
		var refusal error
		for piece, err := range in.Ranges(cut) {
			if err == nil {
				if total, decided := r.FindTotal(piece.Text()); decided {
					refusal = refuseStreamTotal(in, r, piece, total, *cmp.Or(skip, new(0)))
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
func refuseStreamTotal(in *ingest.Input, r detect.Reading, piece *ingest.Range, total *detect.Total, skipped int) error {
	if total == nil {
		return nil
	}
	head, _ := in.Head()
	offset := piece.Start + int64(total.Offset)
	refusal := total.Check(bytes.Lines(head[r.Layout.Start:min(offset, int64(len(head)))]), skipped)
	if refusal == nil {
		return nil
	}
	line, err := piece.Line(offset)
	return cmp.Or[error](err, &RowError{File: in.Name, Line: line, Cause: refusal.Error()})
}
