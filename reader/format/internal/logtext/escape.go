package logtext

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"math/bits"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Unescape appends text to dst without its backslash escapes. It knows those of
// JSON, of Go's quoted strings and of web servers, which nowhere disagree. Any
// other backslash stays, as in C:\Users, and so does half of a surrogate pair.
func Unescape(dst, text []byte) []byte {
	at := bytes.IndexByte(text, '\\')
	if at < 0 {
		return append(dst, text...)
	}
	// Escapes come close together, as in JSON that is held in a string, so from the first
	// one on the text is copied a word at a time. None makes the text longer.
	dst = append(slices.Grow(dst, len(text)+8), text[:at]...)
	out, n := dst[:cap(dst)], len(dst)
	for at < len(text) {
		for at+9 <= len(text) {
			if text[at] == '\\' {
				if text[at+1] != '"' {
					break
				}
				at++
			}
			word := binary.LittleEndian.Uint64(text[at:])
			binary.LittleEndian.PutUint64(out[n:], word)
			plain := 1 + min(bits.TrailingZeros64(firstMatch(word>>8, '\\'))/8, 7)
			n, at = n+plain, at+plain
		}
		switch {
		case at == len(text):
		case text[at] == '\\' && at+1 < len(text):
			written, size := unescapeOne(out[:n], text[at:])
			n, at = len(written), at+size
		default:
			out[n] = text[at]
			n, at = n+1, at+1
		}
	}
	return out[:n]
}

func unescapeOne(dst, text []byte) (_ []byte, size int) {
	const letters, meanings = `"\/abfnrtv`, "\"\\/\a\b\f\n\r\t\v"
	if i := strings.IndexByte(letters, text[1]); i >= 0 {
		return append(dst, meanings[i]), 2
	}
	if c, ok := HexEscape(text, 'x', 2); ok {
		return append(dst, byte(c)), 4
	}
	if r, ok := HexEscape(text, 'u', 4); ok {
		low, _ := HexEscape(text[6:], 'u', 4)
		if pair := utf16.DecodeRune(r, low); pair != utf8.RuneError {
			return utf8.AppendRune(dst, pair), 12
		}
		if utf16.IsSurrogate(r) { // as U+FFFD, different lone halves would be one key
			return append(dst, text[0], 'u', text[2]|0x20, text[3]|0x20, text[4]|0x20, text[5]|0x20), 6
		}
		return utf8.AppendRune(dst, r), 6
	}
	if r, ok := HexEscape(text, 'U', 8); ok && utf8.ValidRune(r) {
		return utf8.AppendRune(dst, r), 10
	}
	return append(dst, '\\'), 1
}

// HexEscape reads a backslash, a letter and an even number of hexadecimal
// digits from the start of text.
func HexEscape(text []byte, letter byte, digits int) (r rune, ok bool) {
	if len(text) < 2+digits || text[0] != '\\' || text[1] != letter {
		return 0, false
	}
	var code [4]byte
	if _, err := hex.Decode(code[:], text[2:2+digits]); err != nil {
		return 0, false
	}
	for _, c := range code[:digits/2] {
		r = r<<8 | rune(c)
	}
	return r, true
}

// IndexQuote returns the first quote in line, from a position on, that no
// backslash escapes, or len(line).
func IndexQuote(line []byte, at int) int {
	for ; ; at++ {
		i := bytes.IndexByte(line[at:], '"')
		if i < 0 {
			return len(line)
		}
		at += i
		run := at
		for run > 0 && line[run-1] == '\\' {
			run--
		}
		if (at-run)%2 == 0 {
			return at
		}
	}
}
