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
	const enough, short = 256, 1 << 10
	minus := []byte{l.Delimiter, '-'} // a balance may be less than its terms
	if !l.IsTable() || len(above)+len(below) < short && (bytes.Contains(above, minus) || bytes.Contains(below, minus)) {
		return true
	}
	_, ok := l.dialect().Outweighs(line, above, below, enough)
	return ok
}

// IsRule says whether a row of a table only underlines its header.
func IsRule(row [][]byte) bool { return csv.IsRule(row) }
