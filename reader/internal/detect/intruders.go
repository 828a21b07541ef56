package detect

import (
	"bytes"
	"encoding/binary"
	"io"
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
	const most = 1 << 20 // the head of a joined table is all of it
	whole := d.Whole && len(rows) <= most
	if len(rows) > most {
		rows = rows[:bytes.LastIndexByte(rows[:most], '\n')+1]
	}
	if at, line := secondHeader(l, rows); line != nil {
		return d.refuse(l.Start+at, "%.60q follows a blank line, and seems to be the header of another table: "+
			"give each table as a file of its own, or --skip-last 0 if it is a row", line)
	}
	if at, refusal := d.reading.innerTotal(rows, whole); refusal != nil {
		return d.refuse(l.Start+at, "%v", refusal)
	}
	return nil
}

// secondHeader returns the first line of names that a blank line and any title set off from the rows above.
// The splitter of CSV and TSV finds those itself.
func secondHeader(l *format.Layout, rows []byte) (offset int, line []byte) {
	if l.Format != format.Columns && (l.Format != format.Pairs || !l.Header) {
		return 0, nil
	}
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

// indexTotal finds the word total in any letter case, or returns -1. It tries eight places
// at once, since it is run on each of thousands of small files.
func indexTotal(text []byte) int {
	const word, ones = "total", 0x0101010101010101
	differs := func(window []byte, i int) uint64 {
		return (binary.LittleEndian.Uint64(window[i:]) | 0x20*ones) ^ uint64(word[i])*ones
	}
	for at := 0; at+len(word) <= len(text); at++ {
		for ; at+12 <= len(text); at += 8 {
			window := text[at : at+12]
			if x := differs(window, 0) | differs(window, 1) | differs(window, 2); (x-ones)&^x&(0x80*ones) != 0 {
				break
			}
		}
		if at+len(word) <= len(text) && text[at]|0x20 == 't' && bytes.EqualFold(text[at:at+len(word)], []byte(word)) {
			return at
		}
	}
	return -1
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

// innerTotal refuses the first row that is labelled as a total, or has no label, if it holds the sum of the rows above
// it or, if they are whole, of all the others. The first and last rows are left to [Reading.FirstTotal] and [Reading.LastTotals].
func (r *Reading) innerTotal(rows []byte, whole bool) (offset int, refusal error) {
	for _, t := range []*Total{r.labelledRow(rows), r.unlabelledRow(rows)} {
		if t == nil || t.Offset == 0 {
			continue
		}
		above, below := rows[:t.Offset], rows[t.End:]
		if whole && !bytes.ContainsAny(below, "0123456789") {
			continue
		}
		if !whole || t.label != noLabel || bytes.Count(below, []byte("\n")) >= longestFooter { // else LastTotals has better advice
			refusal, _ = t.Check(bytes.NewReader(above), true, 0) // nothing in memory fails to be read
		}
		if refusal == nil && whole {
			refusal, _ = t.Check(io.MultiReader(bytes.NewReader(above), bytes.NewReader(below)), true, 0)
		}
		if refusal != nil {
			return t.Offset, refusal
		}
	}
	return 0, nil
}

// labelledRow returns the first row with numbers and a label such as East Total, or nil.
func (r *Reading) labelledRow(rows []byte) *Total {
	const mostTries = 8
	for end, tries := 0, 0; tries < mostTries; tries++ {
		word := indexTotal(rows[end:])
		if word < 0 {
			break
		}
		at := bytes.LastIndexByte(rows[:end+word], '\n') + 1
		end = min(endOfLine(rows, at)+1, len(rows))
		if t := r.totalAt(rows, at, end, innerRow); t.label == sumLabel && slices.ContainsFunc(t.row.cells, isAmount) {
			return t
		}
	}
	return nil
}

// unlabelledRow returns the first of the rows that start with most empty cells, if it has numbers and no label.
func (r *Reading) unlabelledRow(rows []byte) (t *Total) {
	if !r.Layout.IsTable() {
		return nil
	}
	for at, start := 0, append(make([]byte, 0, 16), '\n'); len(start) < len(r.Layout.Names); {
		start = append(start, r.Layout.Delimiter)
		n := bytes.Index(rows[at:], start)
		if n < 0 {
			break
		}
		at += n
		if row := r.totalAt(rows, at+1, min(endOfLine(rows, at+1)+1, len(rows)), innerRow); row.label == noLabel && slices.ContainsFunc(row.row.cells, isAmount) {
			t = row
		}
	}
	return t
}
