package split

import (
	"bytes"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A cellKind is what a cell looks like, for the purpose of guessing a layout.
type cellKind uint8

const (
	missingCell cellKind = iota
	numberCell
	figureCell // mostly digits, yet no number: a date, a price, a typing error
	textCell
	cellKinds
)

func kindOfCell(cell []byte) cellKind {
	switch string(cell) {
	case "", "-", "NA", "N/A", "NaN", "null":
		return missingCell
	}
	if point, comma := readings(cell); point || comma {
		return numberCell
	}
	if isFigure(cell) || isFailedNumber(cell) {
		return figureCell
	}
	return textCell
}

// isFigure says whether a cell has a digit before any letter, and no more
// letters than digits.
func isFigure(cell []byte) bool {
	digits, letters := 0, 0
	for _, r := range string(cell) {
		switch {
		case unicode.IsDigit(r):
			digits++
		case unicode.IsLetter(r):
			if digits == 0 {
				return false
			}
			letters++
		}
	}
	return digits > 0 && letters <= digits
}

// isFailedNumber knows what programs and people write where a number should be.
func isFailedNumber(cell []byte) bool {
	switch string(unsigned(cell)) {
	case "inf", "Inf", "INF", "Infinity", "nan", "n/a", "NULL", "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "?":
		return true
	}
	if bytes.IndexByte(cell, '.') < 0 {
		return false
	}
	lastWord := cell[bytes.LastIndexByte(cell, ' ')+1:] // as in "about 1.5"
	point, _ := readings(lastWord)
	return point && bytes.IndexByte(lastWord, '.') >= 0
}

func isDecimalDigit(c byte) bool { return c-'0' < 10 }

// readings says under which decimal marks a cell is a number.
func readings(cell []byte) (point, comma bool) {
	cell = unsigned(cell)
	if len(cell) == 0 || !isDecimalDigit(cell[0]) && cell[0] != '.' && cell[0] != ',' {
		return false, false
	}
	if _, rest := leadingDigits(cell); len(rest) == 0 || rest[0] == '-' { // a whole number, or a date
		return len(rest) == 0, len(rest) == 0
	}
	return readsAsNumber(cell, '.', ','), readsAsNumber(cell, ',', '.')
}

func readsAsNumber(cell []byte, mark, grouping byte) bool {
	digits, rest := leadingDigits(cell)
	if 0 < digits && digits <= 3 && cell[0] != '0' {
		for len(rest) > 3 {
			r, size := utf8.DecodeRune(rest)
			if r != rune(grouping) && !strings.ContainsRune(" \u00a0\u2009\u202f'\u2019", r) {
				break
			}
			var group int
			if group, rest = leadingDigits(rest[size:]); group != 3 {
				return false
			}
		}
	}
	if len(rest) > 0 && rest[0] == mark {
		var fraction int
		fraction, rest = leadingDigits(rest[1:])
		digits += fraction
	}
	if len(rest) > 0 && rest[0]|0x20 == 'e' {
		var exponent int
		if exponent, rest = leadingDigits(unsigned(rest[1:])); exponent == 0 {
			return false
		}
	}
	return digits > 0 && len(rest) == 0
}

func unsigned(cell []byte) []byte {
	if len(cell) > 0 && (cell[0] == '-' || cell[0] == '+') {
		return cell[1:]
	}
	return bytes.TrimPrefix(cell, []byte("\u2212"))
}

func leadingDigits(text []byte) (n int, rest []byte) {
	for n < len(text) && isDecimalDigit(text[n]) {
		n++
	}
	return n, text[n:]
}

// yearIn returns the year that a cell could be, or 0.
func yearIn(cell []byte) int {
	if n, rest := leadingDigits(cell); n == 4 && len(rest) == 0 {
		if year, err := strconv.Atoi(string(cell)); err == nil && 1700 <= year && year <= 2200 {
			return year
		}
	}
	return 0
}

// sameButForDigits says whether two cells have digits, and differ only in those.
func sameButForDigits(a, b []byte) bool {
	numbered := false
	for len(a) > 0 && len(b) > 0 {
		switch {
		case isDecimalDigit(a[0]) && isDecimalDigit(b[0]):
			_, a = leadingDigits(a)
			_, b = leadingDigits(b)
			numbered = true
		case a[0] == b[0]:
			a, b = a[1:], b[1:]
		default:
			return false
		}
	}
	return numbered && len(a) == len(b)
}
