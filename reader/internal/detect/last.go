package detect

import (
	"bytes"
	"slices"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/reader/internal/format"
)

// LastRows returns where the last n rows of text start, good or bad, and whether
// it has that many. If it has fewer, that is 0. Text must start at a record.
func (r Reading) LastRows(text []byte, n int) (start int, ok bool) {
	r.Layout.Choices = nil // the rows that a filter leaves out count too
	r.Layout.AllRows = true
	scanner, err := format.New(r.Layout, nil, kernel.Auto)
	if err != nil {
		return 0, false
	}
	var starts []int
	_, _ = scanner.Scan(text, len(text), func(b *batch.Batch) error { // the run itself reports any fault
		for _, start := range b.Starts[max(b.Rows()-n, 0):] {
			starts = append(starts, b.Offset+int(start))
		}
		for _, bad := range b.Bad {
			starts = append(starts, b.Offset+int(bad.Start))
		}
		slices.Sort(starts)
		starts = slices.Delete(starts, 0, max(len(starts)-n, 0))
		return nil
	})
	if len(starts) < n {
		return 0, false
	}
	return bytes.LastIndexByte(text[:starts[0]], '\n') + 1, true // before any byte order mark
}
