package jsontape

import "github.com/rowfold/rowfold/internal/logtext"

// ValidEscape says whether text, which starts with a backslash, starts with one
// of JSON's escapes.
func ValidEscape(text []byte) bool {
	switch byteAt(text, 1) {
	case '"', '\\', '/', 'b', 'f', 'n', 'r', 't':
		return true
	}
	_, ok := logtext.HexEscape(text, 'u', 4)
	return ok
}

// ScalarEnd returns the end of the number, true, false or null at a position,
// or else the first byte that does not fit. NaN and Infinity are numbers, as Python writes them.
func ScalarEnd(text []byte, at int) (end int, ok bool) {
	switch byteAt(text, at) {
	case 't':
		return wordEnd(text, at, "true")
	case 'f':
		return wordEnd(text, at, "false")
	case 'n':
		return wordEnd(text, at, "null")
	case 'N':
		return wordEnd(text, at, "NaN")
	case '-':
		at++
	}
	if byteAt(text, at) == 'I' {
		return wordEnd(text, at, "Infinity")
	}
	if byteAt(text, at) == '0' {
		at, ok = at+1, true
	} else {
		at, ok = digitsEnd(text, at)
	}
	if ok && byteAt(text, at) == '.' {
		at, ok = digitsEnd(text, at+1)
	}
	if ok && byteAt(text, at)|0x20 == 'e' {
		if sign := byteAt(text, at+1); sign == '+' || sign == '-' {
			at++
		}
		at, ok = digitsEnd(text, at+1)
	}
	return at, ok
}

// Null is the bytes of null, the first lowest.
const Null = 'n' | 'u'<<8 | 'l'<<16 | 'l'<<24

// WordSize returns the size of the true, false or null that eight bytes start with, or 0.
func WordSize(bytes uint64) uint32 {
	switch {
	case uint32(bytes) == Null, uint32(bytes) == 't'|'r'<<8|'u'<<16|'e'<<24:
		return 4
	case bytes&(1<<40-1) == 'f'|'a'<<8|'l'<<16|'s'<<24|'e'<<32:
		return 5
	}
	return 0
}

func wordEnd(text []byte, at int, word string) (end int, ok bool) {
	for i := range len(word) {
		if byteAt(text, at+i) != word[i] {
			return at + i, false
		}
	}
	return at + len(word), true
}

func digitsEnd(text []byte, at int) (end int, ok bool) {
	end = logtext.DigitsEnd(text, at)
	return end, end > at
}

// byteAt reads past the end as NUL, which fits nowhere in JSON.
func byteAt(text []byte, at int) byte {
	if uint(at) < uint(len(text)) {
		return text[at]
	}
	return 0
}
