package detect

import (
	"bytes"
	"slices"
	"strings"

	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/reader/internal/format"
)

// refuseIntruders looks through the head of a table for lines that have the shape of rows and
// are none: a subtotal, or the header of a second table. As with a last row of totals,
// --skip-last 0 says that every row is data.
func (d *detector) refuseIntruders() error {
	skip, l := d.hints.SkipLast, &d.reading.Layout
	if !d.reading.HasTotals() || skip != nil && *skip == 0 {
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
	if at, label := d.reading.innerTotal(rows, d.Whole); label != nil {
		return d.refuse(l.Start+at, "this row is labelled %.40q, and holds the sum of others: "+
			"give --skip-last 0, with a --where that leaves out such rows", label)
	}
	return nil
}

// secondHeader returns the first line of names that a blank line and any title set off from the rows above.
func secondHeader(l *format.Layout, rows []byte) (offset int, line []byte) {
	if !l.Header && l.Format != format.Columns || len(l.Typed) == 0 && l.IsTable() {
		return 0, nil
	}
	blank := " \t\r\n\"" + string(l.Delimiter)
	quotes, dense, gap := 0, false, false // dense: two rows have had no blank line between them
	for at, end, wasBlank := 0, 0, true; at < len(rows); at = end + 1 {
		end = endOfLine(rows, at)
		line, inCell := rows[at:end], quotes%2 == 1 && l.Multiline()
		quotes += bytes.Count(line, quote)
		isBlank := len(bytes.TrimLeft(line, blank)) == 0 && !inCell
		switch {
		case isBlank:
			gap = dense
		case gap:
			r := rowOf(*l, line)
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

// innerTotal returns the first row that is labelled as a total, if it holds the sum of the rows above
// it. A first row is set against the rest, if those are whole. The last is left to [Reading.FindTotal].
func (r Reading) innerTotal(rows []byte, whole bool) (offset int, label []byte) {
	const mostTries = 8
	for at, end, tries := 0, 0, 0; at < len(rows) && tries < mostTries; at = end + 1 {
		end = endOfLine(rows, at)
		if line := rows[at:end]; !bytes.Contains(line, []byte("otal")) && !bytes.Contains(line, []byte("OTAL")) {
			continue
		}
		t := Total{layout: r.Layout, row: rowOf(r.Layout, rows[at:end])}
		if t.findLabel(); t.label != totalLabel || !slices.ContainsFunc(t.row.cells, isAmount) {
			tries++
			continue
		}
		others, below := rows[:at], rows[min(end+1, len(rows)):]
		if whole && !bytes.ContainsAny(below, "0123456789") {
			break
		} else if whole && len(bytes.TrimSpace(others)) == 0 {
			others = below
		}
		if found, _ := t.survey(bytes.NewReader(others), true); found.isSum { // nothing in memory fails to be read
			return at, t.row.cells[t.column]
		}
		break
	}
	return 0, nil
}
