package detect

import (
	"bytes"
	"encoding/binary"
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
	if at, label := d.reading.innerTotal(rows, whole); label != nil {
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
	if !mayHaveBlankLine(rows, l.Delimiter) {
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

func mayHaveBlankLine(text []byte, delimiter byte) bool {
	for at := 0; at < len(text); at = endOfLine(text, at) + 1 {
		if c := text[at]; c <= ' ' || c == delimiter || bytes.HasPrefix(text[at:], []byte(`""`)) {
			return true
		}
	}
	return false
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

// innerTotal returns the first row that is labelled as a total, if it holds the sum of the rows above
// it. A first row is set against the rest, if those are whole. The last is left to [Reading.FindTotal].
func (r Reading) innerTotal(rows []byte, whole bool) (offset int, label []byte) {
	const mostTries = 8
	for end, tries := 0, 0; tries < mostTries; tries++ {
		word := indexTotal(rows[end:])
		if word < 0 {
			break
		}
		at := bytes.LastIndexByte(rows[:end+word], '\n') + 1
		end = endOfLine(rows, at)
		t := Total{layout: r.Layout, row: rowOf(r.Layout, rows[at:end])}
		if t.findLabel(); t.label != totalLabel || !slices.ContainsFunc(t.row.cells, isAmount) {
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
