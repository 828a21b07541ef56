package csv

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"unicode/utf8"
)

// A Header knows a table's names when they come again, as they do in joined
// files. A nil Header knows none.
type Header struct {
	names []string // as fold spells them
	known map[string]bool
}

// NewHeader returns nil if there are no names.
func NewHeader(names []string) *Header {
	if len(names) == 0 {
		return nil
	}
	h := &Header{known: make(map[string]bool, len(names))}
	for _, name := range names {
		name = fold([]byte(name))
		h.names = append(h.names, name)
		if name != "" {
			h.known[name] = true
		}
	}
	return h
}

// fold drops a name's letter case, and the # of a header that is written as a comment.
func fold(name []byte) string { return string(bytes.ToLower(bytes.TrimLeft(name, "# "))) }

// Check says whether a row is the header again. If it is another header, with
// enough of the same names to tell, Check gives the cause to refuse it for.
func (h *Header) Check(cells [][]byte) (same bool, cause string) {
	if h == nil {
		return false, ""
	}
	same, named := true, 0
	for i := range max(len(cells), len(h.names)) {
		var cell, name string
		if i < len(cells) {
			cell = fold(cells[i])
		}
		if i < len(h.names) {
			name = h.names[i]
		}
		if same = same && cell == name; h.known[cell] {
			named++
		}
	}
	switch {
	case same && len(h.names) == 1:
		return false, "this may be the header again, or a value: give joined files one by one, or --no-header with --skip-lines 1"
	case !same && named > 1 && 2*named >= len(cells) && !allEqual(cells):
		return false, "this is another header, so the rows below it have other columns: give joined files one by one; if it is a row, give --no-header with --skip-lines 1"
	}
	return same, ""
}

func allEqual(cells [][]byte) bool {
	return !slices.ContainsFunc(cells, func(cell []byte) bool { return !bytes.Equal(cell, cells[0]) })
}

// A screen tells from its first cell that a record is not blank, is no header, and
// has no byte order mark. It holds a fingerprint of each cell that it must stop
// at, and seldom stops at another.
type screen struct {
	prints [1 << screenBits]uint8
	masks  [9]uint64 // by a cell's length: its bytes, less what letter case changes
}

const screenBits = 10

func (s *screen) init(names []string) {
	for size := range s.masks {
		s.masks[size] = (1<<(8*size) - 1) &^ 0x2020202020202020
	}
	s.add("")
	for i, name := range names {
		s.add(name)
		if utf8.RuneCountInString(name) != len(name) {
			s.add(strings.ToUpper(name))
			s.add(strings.ToLower(name))
		}
		if i == 0 {
			s.add("# " + name)
		}
	}
}

func (s *screen) add(name string) {
	for _, cell := range []string{name, `"` + strings.ReplaceAll(name, `"`, `""`) + `"`} {
		var first [8]byte
		copy(first[:], cell)
		slot, fingerprint := s.hash(binary.LittleEndian.Uint64(first[:]), uint32(len(cell)))
		s.prints[slot] |= fingerprint
	}
}

// hash returns a slot, and a fingerprint with some bits set.
func (s *screen) hash(word uint64, size uint32) (slot uint64, fingerprint uint8) {
	h := (word&s.masks[min(size, 8)] + uint64(size)) * 0x9e3779b97f4a7c15
	return h >> (64 - screenBits), uint8(h>>40) | 1
}

// stops is given the first eight bytes from a record's first cell on, and that cell's size.
func (s *screen) stops(word uint64, size uint32) bool {
	const mark = 0xbfbbef
	slot, fingerprint := s.hash(word, size)
	return fingerprint&^s.prints[slot] == 0 || word&0xffffff == mark
}
