package detect

import (
	"bytes"
	"slices"
	"strings"

	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/reader/internal/format"
)

// refuseSecondTable looks through the head of a table for the header of another. As with a
// row of totals, --skip-last 0 says that every row is data.
func (d *detector) refuseSecondTable() error {
	skip, l := d.hints.SkipLast, &d.reading.Layout
	// The splitter of CSV and TSV finds those itself.
	if l.Format != format.Columns && (l.Format != format.Pairs || !l.Header) || skip != nil && *skip == 0 {
		return nil
	}
	rows := d.rows(*l)
	if d.Whole && skip != nil {
		end, _ := d.reading.LastRows(rows, *skip)
		rows = rows[:end]
	}
	if at, line := secondHeader(l, rows); line != nil {
		return d.refuse(l.Start+at, "%.60q follows a blank line, and seems to be the header of another table: "+
			"give each table as a file of its own, or --skip-last 0 if it is a row", line)
	}
	return nil
}

// secondHeader returns the first line of names that a blank line and any title set off from the rows above.
func secondHeader(l *format.Layout, rows []byte) (offset int, line []byte) {
	blank := " \t\r\n\"" + string(l.Delimiter)
	dense, gap := false, false // dense: two rows have had no blank line between them
	for at, end, wasBlank := 0, 0, true; at < len(rows); at = end + 1 {
		end = endOfLine(rows, at)
		line := rows[at:end]
		isBlank := len(bytes.TrimLeft(line, blank)) == 0
		switch {
		case isBlank:
			gap = dense
		case gap:
			r := rowOf(l, line)
			if gap = r.filled() == 1; !gap && end+1 < len(rows) && r.namesOtherColumns(l) {
				return at, bytes.TrimSpace(line)
			}
		default:
			dense = dense || !wasBlank
		}
		wasBlank = isBlank
	}
	return 0, nil
}

// namesOtherColumns says whether a row is all words, and not the table's own header or title.
func (r row) namesOtherColumns(l *format.Layout) bool {
	isOwn := func(cells []string) bool {
		return strings.EqualFold(strings.Join(strings.Fields(strings.Join(cells, " ")), " "), strings.Join(strings.Fields(strings.Join(r.texts(), " ")), " "))
	}
	hasWords := func(column int) bool { return column < len(r.cells) && content.Of(r.cells[column]) == content.Text }
	return r.filled() > 1 && !r.holds().Has(content.Numbers|content.Times) && !r.isRule() &&
		(!l.IsTable() || len(r.cells) >= len(l.Names) && slices.ContainsFunc(l.Typed, hasWords)) &&
		!isOwn(l.Names) && !isOwn(l.HeaderCells) && !slices.ContainsFunc(l.Titles, isOwn) && !slices.ContainsFunc(l.Units, isOwn)
}
