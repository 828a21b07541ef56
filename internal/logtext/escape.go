package logtext

import (
	"bytes"
	"encoding/hex"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"
)

// Unescape appends text to dst without its backslash escapes. It knows those of
// JSON, of Go's quoted strings and of web servers, which nowhere disagree. Any
// other backslash stays, as in C:\Users, and so does half of a surrogate pair.
func Unescape(dst, text []byte) []byte {
	for {
		at := bytes.IndexByte(text, '\\')
		if at < 0 || at == len(text)-1 {
			return append(dst, text...)
		}
		var size int
		dst, size = unescapeOne(append(dst, text[:at]...), text[at:])
		text = text[at+size:]
	}
}

// UnescapeAt is Unescape for text[start:end] in a padded batch, given the places of
// the escapes from start on. It also returns those that come after end. Knowing them
// saves a search for each, and JSON that is held in a string has dozens to a line.
func UnescapeAt(dst, text []byte, start, end uint32, escapes []uint32) (_ []byte, rest []uint32) {
	dst = slices.Grow(dst, int(end-start)+shortRun) // no escape makes the text longer
	out, n := dst[:cap(dst)], uint32(len(dst))
	for {
		var done int
		n, start, done = dropBeforeQuotes(out, text, n, start, end, escapes)
		if escapes = escapes[done:]; len(escapes) == 0 || escapes[0]+1 >= end {
			return append(out[:n], text[start:end]...), escapes
		}
		if at := escapes[0]; at >= start { // or else it was the second half of a surrogate pair
			written, size := unescapeOne(append(out[:n], text[start:at]...), text[at:end])
			n, start = uint32(len(written)), at+uint32(size)
		}
		escapes = escapes[1:]
	}
}

// shortRun is the most text between escapes that dropBeforeQuotes copies.
const shortRun = 32

// dropBeforeQuotes copies from text[start:] to out[n:] for as long as escaped quotes
// come close together, and says how many it passed. It makes no calls, so as to stay in registers.
func dropBeforeQuotes(out, text []byte, n, start, end uint32, escapes []uint32) (newN, newStart uint32, done int) {
	from, to := unsafe.Pointer(unsafe.SliceData(text)), unsafe.Pointer(unsafe.SliceData(out))
	for i, at := range escapes {
		if at+1 >= end || at-start > shortRun || *(*byte)(unsafe.Add(from, at+1)) != '"' {
			return n, start, i
		}
		source, target := (*[2][shortRun / 2]byte)(unsafe.Add(from, start)), (*[2][shortRun / 2]byte)(unsafe.Add(to, n))
		target[0], target[1] = source[0], source[1]
		n, start = n+at-start, at+1
	}
	return n, start, len(escapes)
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
