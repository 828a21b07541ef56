// Package aligned splits tables whose columns are lined up with spaces, as ps, df and
// kubectl print them.
//
// A row is cut by position if each of its cells starts or ends where its column's name
// does; only so may a cell be empty, or hold spaces. Any other row must have a word for
// each column. A header that comes again sets new positions, and is the batch's Context.
package aligned

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/token"
	"github.com/rowfold/rowfold/reader/internal/format/internal/lines"
)

// A span is a run of text: its bytes in a line, and its positions in characters.
type span struct{ start, end, left, right int32 }

// words appends the words of a line.
func words(dst []span, line []byte) []span {
	var all byte
	for at := 0; at < len(line); at++ {
		if line[at] == ' ' || line[at] == '\t' {
			continue
		}
		start := int32(at)
		for ; at < len(line) && line[at] != ' ' && line[at] != '\t'; at++ {
			all |= line[at]
		}
		dst = append(dst, span{start, int32(at), start, int32(at)})
	}
	if all >= utf8.RuneSelf {
		var at, position int32
		for i := range dst {
			w := &dst[i]
			w.left = position + w.start - at
			w.right = w.left + int32(utf8.RuneCount(line[w.start:w.end]))
			at, position = w.end, w.right
		}
	}
	return dst
}

// A table is a header, and the room to cut rows by it.
type table struct {
	header    string
	columns   []span
	padded    bool // some names have several spaces between them
	openEnded bool // the last column takes the rest of a row that is out of line

	words, cells []span
}

// findColumns finds names in a header line. It says whether they are all that it has.
func findColumns(dst []span, line []byte, names []string) (columns []span, ok bool) {
	all := words(nil, line)
	for _, name := range names {
		if name == "" { // of the labels, which start at the margin
			dst = append(dst, span{right: 1})
			continue
		}
		n := 1 + bytes.Count([]byte(name), []byte(" "))
		if n > len(all) || string(line[all[0].start:all[n-1].end]) != name {
			return nil, false
		}
		dst, all = append(dst, span{all[0].start, all[n-1].end, all[0].left, all[n-1].right}), all[n:]
	}
	return dst, len(all) == 0
}

func (t *table) setHeader(line string, names []string) bool {
	columns, ok := findColumns(nil, []byte(line), names)
	if ok {
		t.header, t.columns, t.padded = line, columns, bytes.Contains([]byte(line), []byte("  "))
	}
	return ok
}

// cut returns a cell for each column, or nil, and says whether they are in line.
func (t *table) cut(line []byte) (cells []span, inLine bool) {
	t.words = words(t.words[:0], line)
	n := len(t.columns)
	if len(t.words) == n && t.areInLine(t.words) {
		return t.words, true
	}
	if (t.padded || len(t.words) > n && isPadded(line) && t.areInLine(t.words)) && t.byPosition() && t.areInLine(t.cells) {
		if t.isSentence(line) {
			return nil, false
		}
		return t.cells, true
	}
	switch {
	case len(t.words) > n && t.openEnded:
		t.words[n-1].end = t.words[len(t.words)-1].end
	case len(t.words) != n:
		return nil, false
	}
	return t.words[:n], false
}

// isSentence says whether cells that are in line are so by chance, as in "3 rows selected": the
// first holds all the words, or it holds several and the line stops short with no padding.
func (t *table) isSentence(line []byte) bool {
	first, last := t.cells[0], t.cells[len(t.cells)-1]
	return first.end > t.words[0].end && (first.end == t.words[len(t.words)-1].end || last.end == 0 && !bytes.Contains(line, []byte("  ")))
}

func (t *table) areInLine(cells []span) bool {
	for i, c := range t.columns {
		if cell := cells[i]; cell.left != c.left && cell.right != c.right && cell.end > cell.start {
			return false
		}
	}
	return true
}

// byPosition gives each word to the column whose name it is under. One that is under no
// name goes with the word one space from it, or else is more of the cell before.
func (t *table) byPosition() bool {
	t.cells = batch.Sized(t.cells, len(t.columns))
	clear(t.cells)
	next := 0 // the first column that no word has reached
	for i := 0; i < len(t.words); i++ {
		w := t.words[i]
		for next < len(t.columns) && t.columns[next].right <= w.left && next+1 < len(t.columns) && t.columns[next+1].left < w.right {
			next++
		}
		joinsLast := i > 0 && (w.left == t.words[i-1].right+1 || next == len(t.columns))
		for !joinsLast && next < len(t.columns) && w.right <= t.columns[next].left && i+1 < len(t.words) && t.words[i+1].left == w.right+1 {
			i++
			w.end, w.right = t.words[i].end, t.words[i].right
		}
		switch {
		case next+1 < len(t.columns) && t.columns[next+1].left < w.right:
			return false
		case next < len(t.columns) && t.columns[next].left < w.right:
			t.cells[next], next = w, next+1
		case next == 0:
			return false
		default:
			last := &t.cells[next-1]
			last.end, last.right = w.end, w.right
		}
	}
	return true
}

// isRule says whether a line is only the dashes that go under a header.
func isRule(line []byte) bool {
	return (line[0] == '-' || line[0] == '=' || line[0] == ' ' || line[0] == "─"[0]) && len(bytes.Trim(line, "-=─ +")) == 0 &&
		(bytes.Contains(line, []byte("--")) || bytes.Contains(line, []byte("==")) || bytes.Contains(line, []byte("─")))
}

// Splitter cuts an aligned table.
type Splitter struct {
	lines.Each
	table
	first   string // the input's first header
	names   []string
	linedUp bool
	typed   []int
	places  []int
}

// New returns a splitter for some of a table's columns, by their places. A place of -1 is
// a column that the table lacks.
func New(t Table, places []int, k kernel.Kernel) (*Splitter, error) {
	s := &Splitter{first: t.Header, names: t.Names, linedUp: t.LinedUp, typed: t.Typed, places: places, table: table{openEnded: t.OpenEnded}}
	s.Init(k)
	if len(t.Names) == 0 || !s.setHeader(t.Header, t.Names) {
		return nil, errors.New("no first line names its columns")
	}
	return s, nil
}

// Split cuts all of a batch.
func (s *Splitter) Split(b *batch.Batch) int {
	if header := cmp.Or(b.Context, s.first); header != s.header {
		s.setHeader(header, s.names)
	}
	used := s.SplitWith(b, s)
	if b.Context = s.header; s.header == s.first {
		b.Context = ""
	}
	for i, place := range s.places {
		b.Columns[i].Found = place >= 0
	}
	return used
}

// ParseLine fills in a row.
func (s *Splitter) ParseLine(b *batch.Batch, row int, line []byte) error {
	if isRule(line) {
		return lines.ErrHeader
	}
	cells, inLine := s.cut(line)
	if len(s.words) > 0 && s.mayBeHeader(line) {
		if s.setHeader(string(line), s.names) {
			return lines.ErrHeader
		}
		if s.hasOnlyNames(line) {
			return lines.FatalError("the header comes again with other columns, or in another order: give each table as a file of its own")
		}
		if s.repeatsNames(line, inLine) {
			return errOtherTable
		}
	}
	if err := s.checkValues(line, cells, inLine); err != nil {
		return err
	}
	if cells == nil {
		return fmt.Errorf("the line has %d words for %d columns, and they are not in line with the header", len(s.words), len(s.names))
	}
	if !inLine && s.linedUp && !bytes.Contains(line, []byte("  ")) && s.fallsShort(cells) {
		return errors.New("the line is not in line with the header, as the first rows are: it may be a footer")
	}
	base := b.Starts[row]
	for i, place := range s.places {
		if place >= 0 {
			b.Columns[i].SetSpan(row, base+uint32(cells[place].start), base+uint32(cells[place].end))
		}
	}
	return nil
}

const errOtherTable = lines.FatalError("the line is the header of another table: give each table as a file of its own")

// checkValues refuses a line of words with none of the numbers or times that rows have. If it is out
// of line, or in capitals as the header is, it heads another table.
func (s *Splitter) checkValues(line []byte, cells []span, inLine bool) error {
	texts := 0
	for i := 0; cells != nil && i < len(s.typed); i++ {
		switch cell := line[cells[s.typed[i]].start:cells[s.typed[i]].end]; {
		case len(cell) > 0 && token.IsDigit(cell[0]):
			return nil
		case content.Of(cell) == content.Text:
			texts++
		}
	}
	isText := texts > 0 && texts == len(s.typed)
	if !isText && (inLine || cells != nil && len(s.typed) > 0) || !isHeading(line) {
		return nil
	}
	switch isAstray := !inLine && s.linedUp && isPadded(line); {
	case isAstray && (cells == nil || isText || s.fallsShort(cells)), (isAstray || isText) && isUpper(s.first) && isUpper(string(line)):
		return errOtherTable
	case isText:
		return errors.New("the line has text where the rows have numbers, as a line of units or another header does")
	}
	return nil
}

// isHeading says whether a line has several words, and no number or time.
func isHeading(line []byte) bool {
	found := bytes.Fields(line)
	return len(found) > 1 && !slices.ContainsFunc(found, func(word []byte) bool { return isValue(string(word)) })
}

func isPadded(line []byte) bool { return bytes.Contains(bytes.TrimSpace(line), []byte("  ")) }

// mayBeHeader says whether a line's first word starts one of the names.
func (s *Splitter) mayBeHeader(line []byte) bool {
	word := line[s.words[0].start:s.words[0].end]
	for _, name := range s.names {
		if len(name) >= len(word) && name[0] == word[0] && name[:len(word)] == string(word) {
			return true
		}
	}
	return false
}

// repeatsNames says whether a line starts with the first column's name, and has no value. As a
// row may too, it must also be out of line, repeat another name, or be in capitals as the header is.
func (s *Splitter) repeatsNames(line []byte, inLine bool) bool {
	found, known := strings.Fields(string(line)), strings.Fields(s.first)
	if found[0] != known[0] || len(found) == 1 || slices.ContainsFunc(found, isValue) {
		return false
	}
	return s.linedUp && !inLine || isUpper(s.first) && isUpper(string(line)) ||
		slices.ContainsFunc(found[1:], func(word string) bool { return slices.Contains(known[1:], word) })
}

// fallsShort says whether a cell ends before its column's name starts. A wide cell
// pushes the others out of line too, but only to the right.
func (t *table) fallsShort(cells []span) bool {
	for i, c := range t.columns {
		if cells[i].right <= c.left {
			return true
		}
	}
	return false
}

func (s *Splitter) hasOnlyNames(line []byte) bool {
	known, found := bytes.Fields([]byte(s.first)), bytes.Fields(line)
	slices.SortFunc(found, bytes.Compare)
	found = slices.CompactFunc(found, bytes.Equal)
	return len(found) > 1 && !slices.ContainsFunc(found, func(word []byte) bool {
		return !slices.ContainsFunc(known, func(name []byte) bool { return bytes.Equal(name, word) })
	})
}
