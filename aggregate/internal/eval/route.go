package eval

import (
	"bytes"

	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/token"
)

// What a byte is in a path, as bits that are gathered over a segment.
const (
	digit = 1 << iota
	hexLetter
	dash
	otherByte
	endsSegment
)

var pathBytes = func() (classes [256]uint8) {
	for b := range classes {
		switch {
		case '0' <= b && b <= '9':
			classes[b] = digit
		case 'a' <= b|0x20 && b|0x20 <= 'f':
			classes[b] = hexLetter
		case b == '-':
			classes[b] = dash
		case b == '/' || b == '?' || b == '#':
			classes[b] = endsSegment
		default:
			classes[b] = otherByte
		}
	}
	return classes
}()

const maskedID = ":id"

// route masks the ids in a path, and drops its query and fragment.
func (p *Program) route(e *syntax.Expr) Texts {
	classes := &pathBytes // so that the inner loop keeps its address in a register
	return rewrite(p, p.Texts(e.Args[0]), func(dst []byte, cells *batch.Column, row int) []byte {
		path, copied := cells.Cell(row), 0
		for end := 0; ; end++ {
			start, seen := end, uint8(0)
			for ; uint(end) < uint(len(path)); end++ {
				class := classes[path[end]]
				if class == endsSegment {
					break
				}
				seen |= class
			}
			switch segment := path[start:end]; {
			case seen < otherByte && isID(segment, seen):
				dst, copied = append(append(dst, path[copied:start]...), maskedID...), end
			case seen&digit != 0 && len(segment) >= len("AB-1"):
				dst, copied = appendMasked(append(dst, path[copied:start]...), segment), end
			}
			if end == len(path) || path[end] != '/' {
				return append(dst, path[copied:end]...)
			}
		}
	})
}

// isID says whether hex digits and dashes are a number, a UUID, or too long to be a word.
func isID(segment []byte, seen uint8) bool {
	const longHex = 12
	switch {
	case seen == digit:
		return true
	case seen&dash == 0:
		return len(segment) >= longHex
	}
	return len(segment) == 36 && segment[8] == '-' && segment[13] == '-' && segment[18] == '-' && segment[23] == '-' &&
		bytes.Count(segment, []byte("-")) == 4
}

// appendMasked masks a segment that is an id with a prefix, or the hashes in a file's name.
func appendMasked(dst, segment []byte) []byte {
	extension := bytes.LastIndexByte(segment, '.')
	if extension < 0 {
		if isPrefixedID(segment) {
			return append(dst, maskedID...)
		}
		return append(dst, segment...)
	}
	start := 0
	for end, c := range segment[:extension+1] {
		if c != '.' && c != '-' && c != '_' && c != '~' {
			continue
		}
		if word := segment[start:end]; isHash(word, start > 0) {
			dst = append(dst, maskedID...)
		} else {
			dst = append(dst, word...)
		}
		dst, start = append(dst, c), end+1
	}
	return append(dst, segment[start:]...)
}

// isPrefixedID takes INV-1, user_123, ORD1234 and cus_9s6XKzkN, but not v2, oauth2, utf-8 or x86_64.
func isPrefixedID(segment []byte) bool {
	letters, capitals := 0, 0
	for ; letters < len(segment) && isLetter(segment[letters]); letters++ {
		capitals += int(truth(segment[letters] <= 'Z'))
	}
	rest := segment[letters:]
	if letters == 0 || len(rest) == 0 {
		return false
	}
	if rest[0] != '-' && rest[0] != '_' {
		return len(rest) >= 4 && token.LeadingDigits(rest) == len(rest)
	}
	rest = rest[1:]
	var seen uint8
	for _, c := range rest {
		seen |= pathBytes[c]
	}
	if seen&^dash == digit {
		return len(rest) >= 3 && token.LeadingDigits(rest) >= 3 || capitals == letters && letters > 1
	}
	return isHash(rest, true) || seen < otherByte && isID(rest, seen)
}

// isHash says whether letters and digits are too mixed to be a word. After a name, those of any alphabet count.
func isHash(word []byte, followsName bool) bool {
	var digits, hex, capitals, runs int
	for i, c := range word {
		switch {
		case token.IsDigit(c):
			digits++
			runs += int(truth(i == 0 || !token.IsDigit(word[i-1])))
		case !isLetter(c):
			return false
		default:
			hex += int(truth(pathBytes[c] == hexLetter))
			capitals += int(truth(c <= 'Z' && i > 0))
		}
	}
	switch {
	case digits == len(word):
		return digits >= 8
	case digits+hex == len(word):
		return digits > 0 && len(word) >= 6
	}
	return followsName && len(word) >= 8 && digits > 0 && (capitals > 1 || runs > 1)
}
