package layer

import (
	"errors"
	"slices"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/reader/internal/format/internal/lines"
)

// ErrNotChosen is for a record that a [source.Choice] leaves out. It is listed as a bad row,
// until the scanner takes it out and counts it as filtered.
var ErrNotChosen = errors.New("the query's filter leaves the line out")

// choose takes out the records that are not chosen, before the inner format can refuse them.
func (w *Wrapper) choose() {
	outer := &w.outer.Batch
	w.list = slices.DeleteFunc(w.list, func(r record) bool {
		for i, choice := range w.envelope.Choices {
			cell := w.chosenBy[i].Cell(int(r.first))
			if !slices.ContainsFunc(choice.Values, func(value string) bool { return value == string(cell) }) {
				outer.Bad = append(outer.Bad, batch.BadRow{Start: outer.Starts[r.first], End: outer.Ends[r.last], Cause: ErrNotChosen.Error()})
				return true
			}
		}
		return false
	})
}

// isLeftOut says whether a bad row is no fault, and only waits for the scanner to count it.
func isLeftOut(bad batch.BadRow) bool {
	return bad.Cause == ErrNotChosen.Error() || bad.Cause == lines.ErrOtherLine.Error()
}
