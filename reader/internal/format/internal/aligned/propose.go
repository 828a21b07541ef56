package aligned

import (
	"bytes"
	"slices"
	"strings"

	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/reader/internal/format/internal/lines"
)

// A Table says how to read an aligned table.
type Table struct {
	Header    string // the first line
	Names     []string
	LinedUp   bool  // the names are padded, and most rows are in line with them
	OpenEnded bool  // only the last column has cells with spaces, as the commands of ps do
	Typed     []int // the columns of numbers or times
}

// Propose takes the first line of text for a header. It says whether nearly all the other
// lines fit that, and whether they also prove a table: names stand above a column of
// numbers, or capitalised names above cells that are all in line.
func Propose(text []byte) (t Table, fits, proves bool) {
	rows := slices.DeleteFunc(slices.Collect(lines.Trimmed(text)), isRule)
	if len(rows) == 0 {
		return t, false, false
	}
	header := rows[0]
	rows = slices.DeleteFunc(rows[1:], func(row []byte) bool { return slices.EqualFunc(bytes.Fields(row), bytes.Fields(header), bytes.Equal) })
	rows = ownRows(rows)
	t.Header, t.Names = string(header), findNames(header, rows)
	if hasLabels(header, rows) {
		t.Names = slices.Insert(t.Names, 0, "")
	}
	var cutter table
	if !cutter.setHeader(t.Header, t.Names) || len(t.Names) < 2 || len(rows) == 0 {
		return t, false, false
	}
	if cells, _ := cutter.cut(rows[len(rows)-1]); cells == nil && cutter.padded && len(rows) > 2 {
		rows = rows[:len(rows)-1] // a footer is a bad row, but no sign against a table
	}
	last := len(t.Names) - 1
	spaced := make([]bool, len(t.Names))
	for _, row := range rows {
		cells, _ := cutter.cut(row)
		for i, c := range cells {
			spaced[i] = spaced[i] || bytes.IndexByte(row[c.start:c.end], ' ') >= 0
		}
	}
	t.OpenEnded = slices.Index(spaced, true) == last
	cutter.openEnded = t.OpenEnded

	holds := make([]content.Set, len(t.Names))
	fitting, inLine := 0, 0
	for _, row := range rows {
		cells, isInLine := cutter.cut(row)
		for i, c := range cells {
			holds[i] |= content.Of(row[c.start:c.end])
		}
		if fitting += min(len(cells), 1); isInLine {
			inLine++
		}
	}
	for i, kinds := range holds {
		if kinds.Typed() {
			t.Typed = append(t.Typed, i)
		}
	}
	t.LinedUp = cutter.padded && 2*inLine > len(rows)
	isLower := func(name string) bool { return name == "" || name[0] < 'A' || name[0] > 'Z' }
	fits = 4*fitting >= 3*len(rows)
	isTable := slices.ContainsFunc(holds, content.Set.Typed) && (len(rows) > 1 || cutter.padded) ||
		cutter.padded && inLine == len(rows) && (isUpper(t.Header) || len(t.Names) > 2 && len(rows) > 1 && !slices.ContainsFunc(t.Names, isLower))
	return t, fits, fits && isTable && !slices.ContainsFunc(t.Names, isValue)
}

// ownRows leaves out a first line of units, and any second table. The splitter refuses both,
// which it could not do if they hid the first table.
func ownRows(rows [][]byte) [][]byte {
	isNames := func(row []byte) bool { return isHeading(row) && isPadded(row) }
	if len(rows) > 2 && isNames(rows[0]) && !slices.ContainsFunc(rows[1:3], isHeading) {
		rows = rows[1:]
	}
	if second := slices.IndexFunc(rows, isHeading); second > 0 && second < len(rows)-1 && isNames(rows[second]) && !isHeading(rows[second+1]) {
		return rows[:second]
	}
	return rows
}

func isValue(word string) bool { return content.Of([]byte(word)).Has(content.Numbers | content.Times) }

func isUpper(text string) bool { return text == strings.ToUpper(text) }

// hasLabels says whether each row starts with a word that has no name above it, as those of free do.
func hasLabels(header []byte, rows [][]byte) bool {
	names := words(nil, header)
	return len(names) > 0 && len(rows) > 0 && !slices.ContainsFunc(rows, func(row []byte) bool {
		all := words(nil, row)
		return len(all) < 2 || all[0].left > 0 || all[0].right >= names[0].left
	})
}

// findNames cuts a header into names. Two words with one space between them are one
// name, such as "Mounted on", unless most rows have a cell of its own under the second.
func findNames(header []byte, rows [][]byte) (names []string) {
	named := words(nil, header)
	rowWords := make([][]span, len(rows))
	oneEach := 0
	for i, row := range rows {
		if rowWords[i] = words(nil, row); len(rowWords[i]) == len(named) {
			oneEach++
		}
	}
	padded := bytes.Contains(header, []byte("  "))
	for i, w := range named {
		hasCell := func(row []span) bool {
			return slices.ContainsFunc(row, func(c span) bool { return c.left == w.left || c.right == w.right && c.left > named[i-1].right })
		}
		word := string(header[w.start:w.end])
		if i == 0 || !padded || oneEach == len(rows) || w.left > named[i-1].right+1 || header[w.start-1] != ' ' || 2*count(rowWords, hasCell) > len(rows) {
			names = append(names, word)
		} else {
			names[len(names)-1] += " " + word
		}
	}
	return names
}

func count(rows [][]span, test func([]span) bool) (n int) {
	for _, row := range rows {
		if test(row) {
			n++
		}
	}
	return n
}
