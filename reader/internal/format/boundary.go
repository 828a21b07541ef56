package format

import (
	"bytes"
	"strings"

	"github.com/rowfold/rowfold/internal/kernel"
)

// Multiline says whether a record may have several lines, so that a newline alone does
// not prove the start of one.
func (l Layout) Multiline() bool {
	return l.joins() || l.Format == CSV || l.Format == TSV || len(l.Wrappers) > 0 && l.Wrappers[0].SplitsRecords()
}

// OneLineEach is a quick test that holds only if no record in text goes on past a newline.
func (l Layout) OneLineEach(text []byte) bool {
	switch {
	case !l.Multiline():
		return true
	case l.joins():
		return false
	case l.IsTable():
		return bytes.IndexByte(text, '"') < 0
	}
	return l.Wrappers[0].entry().hasNoParts(text)
}

// GuessStart returns the offset of the likeliest first record of text, which
// follows some newline.
func (l Layout) GuessStart(text []byte) int {
	switch {
	case !l.Multiline():
		return 0
	case l.IsTable():
		return l.dialect().GuessStart(text)
	}
	// The first record may have lost its start, but it ends where the whole would.
	s, err := New(l, nil, kernel.Auto)
	text = text[:bytes.LastIndexByte(text, '\n')+1]
	end := 0
	for err == nil && end < len(text) {
		var used int
		if used, err = s.next(text, end, end+1, true); used == 0 {
			break
		}
		if end += used; !l.joins() || s.batch.Rows() > 0 {
			break
		}
	}
	return end
}

// Whole returns how much of block is whole records. The block must start at a
// record and end with a newline. Whole spoils the Scanner's current batch, and moves its
// Context on, so each block must start where the whole records of the last one ended.
func (s *Scanner) Whole(block []byte) int {
	if s.layout.OneLineEach(block) {
		return len(block)
	}
	for end := 0; end < len(block); {
		if s.layout.IsTable() { // up to the next quote, each line is a row
			quote := bytes.IndexByte(block[end:], '"')
			if quote < 0 {
				break
			}
			end += bytes.LastIndexByte(block[end:end+quote], '\n') + 1
		}
		used, err := s.next(block, end, len(block), true)
		if err != nil || used == 0 {
			return end
		}
		end, s.Context = end+used, s.batch.Context
	}
	return len(block)
}

// CanFindContext says whether [Layout.LastContext] can tell what context a record has,
// from the text before it.
func (l Layout) CanFindContext() bool { return l.Format.entry().dialect != nil && len(l.Wrappers) == 0 }

// LastContext returns what [Scanner.Context] is after text, if some line of that sets it.
// Text must start at a line.
func (l Layout) LastContext(text []byte) (context string, ok bool) {
	line, ok := l.Format.entry().dialect.LastFields(text)
	if !ok || line == l.Declaration[strings.LastIndexByte(l.Declaration, '\n')+1:] {
		return "", ok
	}
	return line, true
}
