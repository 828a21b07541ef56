package format

import (
	"bytes"

	"github.com/rowfold/rowfold/reader/internal/format/internal/csv"
)

// Amount returns a cell without its currency or percent sign, or nil if it is plainly no number.
func Amount(cell []byte) []byte {
	if !csv.MayBeAmount(cell) {
		return nil
	}
	return csv.WithoutUnit(cell)
}

// MayBeSum is a quick test of whether a line of a table may hold the sum of those above or below it.
func (l *Layout) MayBeSum(line, above, below []byte) bool {
	return l.MayCancel(above) || l.MayCancel(below) || l.Outweighs(line, above, below)
}

// MayCancel says whether a few lines may have negative numbers, whose balance is less than its terms.
func (l *Layout) MayCancel(lines []byte) bool {
	const short = 1 << 10
	return !l.IsTable() || len(lines) < short && bytes.Contains(lines, []byte{l.Delimiter, '-'})
}

// Outweighs says whether some number of a table's line is as large as those round it together.
func (l *Layout) Outweighs(line, above, below []byte) bool {
	const enough = 256
	_, ok := l.dialect().Outweighs(line, above, below, enough)
	return ok
}

// TotalLabels are the first cells, in any letter case, that have a row of a table weighed against its neighbours.
var TotalLabels = csv.TotalLabels

// IsRule says whether a row of a table only underlines its header.
func IsRule(row [][]byte) bool { return csv.IsRule(row) }
