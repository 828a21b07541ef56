package csv

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rowfold/rowfold/internal/content"
)

// A Top is what stands above a table's rows, and is known of those.
type Top struct {
	Header []string   // nil if there is none
	Titles [][]string // the cells of each line above it
	Units  [][]string // the cells of each line below it that is no row, as of units or a Markdown rule
	Typed  []int      // the columns of numbers or times
}

// A Header knows a table's top when it comes again, as it does in joined files.
// A nil Header knows none.
type Header struct {
	names  []string // as fold spells them
	known  map[string]bool
	titles map[string]bool
	units  map[string]bool
	typed  []int
}

// NewHeader returns nil if there is nothing to know again.
func NewHeader(top Top) *Header {
	if len(top.Header) == 0 && len(top.Titles) == 0 && len(top.Units) == 0 {
		return nil
	}
	h := &Header{known: make(map[string]bool, len(top.Header)), titles: setOfLines(top.Titles), units: setOfLines(top.Units), typed: top.Typed}
	for _, name := range top.Header {
		name = fold(name)
		h.names, h.known[name] = append(h.names, name), name != ""
	}
	return h
}

func setOfLines(lines [][]string) map[string]bool {
	set := make(map[string]bool, len(lines))
	for _, cells := range lines {
		set[lineOf(cells)] = true
	}
	return set
}

// texts copies the cells of a row.
func texts(row [][]byte) []string {
	cells := make([]string, len(row))
	for i, cell := range row {
		cells[i] = string(cell)
	}
	return cells
}

// IsRule says whether a row only underlines a header, as |---|--:| and ---+--- do. A lone dash is a missing value.
func IsRule(row [][]byte) bool {
	return slices.ContainsFunc(row, func(cell []byte) bool { return len(cell) > 2 }) &&
		!slices.ContainsFunc(row, func(cell []byte) bool { return len(bytes.Trim(cell, "-=:─+")) > 0 })
}

// UnitsCause is why a line of [Top.Units] is a bad row.
const UnitsCause = "has text where the rows have numbers, or none of their numbers, as a line of units, dashes or more names does; if that text is a missing value, name it with --null"

func (h *Header) isUnits(row [][]byte) bool {
	return h != nil && len(h.units) > 0 && h.units[lineOf(texts(row))]
}

// fold drops a name's letter case, and the # of a header that is written as a comment.
func fold(name string) string {
	if rest, ok := strings.CutPrefix(name, "#"); ok {
		name = strings.TrimPrefix(rest, " ")
	}
	return strings.ToLower(name)
}

// lineOf joins cells, less any empty ones at the end.
func lineOf(cells []string) string { return strings.TrimRight(strings.Join(cells, "\x00"), "\x00") }

// Check says whether a row is the header or a title again. If it is another header,
// Check gives the cause to refuse it for.
func (h *Header) Check(row [][]byte) (same bool, cause string) {
	if h == nil || h.isPlainRow(row) {
		return false, ""
	}
	cells := texts(row)
	if line := lineOf(cells); h.titles[line] || h.units[line] {
		return h.titles[line], ""
	}
	named := map[string]bool{}
	for i := range cells {
		if cells[i] = fold(cells[i]); h.known[cells[i]] {
			named[cells[i]] = true
		}
	}
	const ifRow = "if it is a row, give --no-header with --skip-lines 1 and --columns"
	switch same = len(named) > 0 && lineOf(cells) == lineOf(h.names); {
	case same && len(h.names) == 1:
		return false, "this may be the header again: give joined files one by one; " + ifRow
	case !same && h.isAnother(row, len(named)):
		return false, "this is another header, so the rows below it have other columns: give joined files one by one; " + ifRow
	}
	return same, ""
}

// isPlainRow spares most rows a look at all their cells.
func (h *Header) isPlainRow(row [][]byte) bool {
	if len(h.titles) > 0 || !h.hasValue(row) || len(row) == 0 {
		return false
	}
	_, isName := h.known[fold(string(row[0]))]
	return !isName
}

// hasValue says whether some column of numbers or times holds no word.
func (h *Header) hasValue(row [][]byte) bool {
	return slices.ContainsFunc(h.typed, func(i int) bool { return i >= len(row) || content.Of(row[i]) != content.Text })
}

// isAnother judges a row with so many different names of the header's. Words in
// all the columns of numbers and times give it away; with no such columns, most
// of its cells must be names.
func (h *Header) isAnother(row [][]byte, named int) bool {
	switch {
	case named > 1 && named == len(row):
		return true
	case len(h.typed) == 0:
		return named > 1 && 2*named > len(row)
	}
	return named > 0 && !h.hasValue(row)
}

// A screen tells from its first cell that a record is not blank, is no header, and
// has no byte order mark. It holds a fingerprint of each cell that it must stop
// at, and seldom stops at another.
type screen struct {
	prints [1 << screenBits]uint32
	masks  [9]uint64 // by a cell's length: its bytes, less what letter case changes
}

const screenBits = 10

func (s *screen) init(top Top) {
	for size := range s.masks {
		s.masks[size] = (1<<(8*size) - 1) &^ 0x2020202020202020
	}
	s.add("")
	for _, line := range slices.Concat(top.Titles, top.Units) {
		s.add(line[0])
	}
	for i, name := range top.Header {
		s.add(name)
		if utf8.RuneCountInString(name) != len(name) {
			s.add(strings.ToUpper(name))
			s.add(strings.ToLower(name))
		}
		if i == 0 {
			for _, prefix := range []string{"", "#", "# "} {
				s.add(prefix + fold(name))
			}
		}
	}
}

func (s *screen) add(name string) {
	if guarded := "'" + name; content.IsGuarded([]byte(guarded)) {
		s.addSpelling(guarded)
	}
	s.addSpelling(name)
}

func (s *screen) addSpelling(name string) {
	for _, cell := range []string{name, `"` + strings.ReplaceAll(name, `"`, `""`) + `"`} {
		var first [8]byte
		copy(first[:], cell)
		slot, fingerprint := s.hash(binary.LittleEndian.Uint64(first[:]), uint32(len(cell)))
		s.prints[slot] |= fingerprint
	}
}

// hash returns a slot, and a fingerprint with some bits set.
func (s *screen) hash(word uint64, size uint32) (slot uint64, fingerprint uint32) {
	h := (word&s.masks[min(size, 8)] + uint64(size)) * 0x9e3779b97f4a7c15
	return h >> (64 - screenBits), uint32(h>>(32-screenBits)) | 1
}

// stops is given the first eight bytes from a record's first cell on, and that cell's size.
func (s *screen) stops(word uint64, size uint32) bool {
	const mark = 0xbfbbef
	slot, fingerprint := s.hash(word, size)
	return fingerprint&^s.prints[slot] == 0 || word&0xffffff == mark
}
