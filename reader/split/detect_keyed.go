package split

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Above keys and numbers, shape alone cannot tell the header City;temp from the
// damaged row Oslo;abc, nor the padded title Report; from the valueless row Oslo;.

// hasKeysAndNumbers says whether a row starts with text, and has only numbers under its second cell.
func (s *tableSample) hasKeysAndNumbers(index int) bool {
	row := &s.rows[index]
	return s.width == 2 && s.fits(row) && row.kinds[0] == textCell && s.shape(s.rows[index+1:], 1).numeric()
}

// isDamagedPair says whether a row with a word for its value is more like the
// rows below than like names: its key comes again, or is a proper name beside a
// word in lower case, where a header would write both cells alike.
func (s *tableSample) isDamagedPair(index int) bool {
	row := &s.rows[index]
	if !s.hasKeysAndNumbers(index) || row.kinds[1] != textCell {
		return false
	}
	if s.keyRecurs(row) {
		return true
	}
	key, value := row.cells[0], row.cells[1]
	if s.quoting != noQuotes || hasHeadingWord(key) || hasHeadingWord(value) {
		return false
	}
	number, rest := leadingDigits(unsigned(value))
	if number > 0 && len(rest) > 1 && rest[0] == '.' && isDecimalDigit(rest[1]) { // 1.5degrees
		return true
	}
	return isProperName(key) && !bytes.ContainsFunc(value, func(r rune) bool { return !unicode.IsLower(r) }) &&
		!slices.ContainsFunc(s.rows[index+1:], func(below sampleRow) bool { return s.fits(&below) && startsWith(below.cells[0], unicode.IsLower) })
}

// isTitleOverPairs says whether a row with no value is a padded title. Its key
// never comes again, and it has a gap below, reads as a heading, or is alone in that.
func (s *tableSample) isTitleOverPairs(index int) bool {
	const witnesses = 8
	row, below := &s.rows[index], s.rows[index+1:]
	if !s.hasKeysAndNumbers(index) || len(row.cells[1]) > 0 || s.keyRecurs(row) {
		return false
	}
	next := slices.IndexFunc(below, func(other sampleRow) bool { return other.filled() != 1 })
	gap := next >= 0 && s.rows[index+next].end+1 < below[next].start && (next+1 == len(below) || below[next].end+1 == below[next+1].start)
	return gap || hasHeadingWord(row.cells[0]) || next >= 0 && len(below) > next+witnesses &&
		!slices.ContainsFunc(below[next:next+witnesses], func(other sampleRow) bool { return !s.fits(&other) || !s.keyRecurs(&other) })
}

// keyRecurs says whether another line of the head starts with a row's first cell.
// A copy of the whole line proves nothing: joined files repeat their headers.
func (s *tableSample) keyRecurs(row *sampleRow) bool {
	line := s.text[row.start:row.end]
	key := line[:bytes.IndexByte(line, s.delimiter)+1]
	for other := range bytes.Lines(s.text[:min(len(s.text), markReach)]) {
		if bytes.HasPrefix(other, key) && !bytes.Equal(bytes.TrimSpace(other), bytes.TrimSpace(line)) {
			return true
		}
	}
	return false
}

func startsWith(cell []byte, is func(rune) bool) bool {
	r, _ := utf8.DecodeRune(cell)
	return is(r)
}

func isProperName(cell []byte) bool {
	return startsWith(cell, unicode.IsUpper) && bytes.ContainsFunc(cell, unicode.IsLower)
}

// hasHeadingWord knows words that name columns and tables far more often than they are keys or values.
func hasHeadingWord(cell []byte) bool {
	for word := range strings.FieldsFuncSeq(strings.ToLower(string(cell)), func(r rune) bool { return !unicode.IsLetter(r) }) {
		switch strings.TrimSuffix(word, "s") {
		case "key", "name", "id", "label", "item", "product", "category", "sensor", "site", "location", "region", "country", "city", "station",
			"value", "temp", "temperature", "measurement", "reading", "amount", "count", "price", "score",
			"title", "report", "export", "data", "table", "sheet":
			return true
		}
	}
	return false
}
