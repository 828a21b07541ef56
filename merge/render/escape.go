package render

import (
	"unicode"
	"unicode/utf8"
)

// Escape makes text safe to show in a message or on a terminal. Control
// characters, the characters that reorder text or hide in it, and bytes that
// are not UTF-8 become visible: \n, \x1b, \u202e, \xff.
func Escape(text string) string {
	var b buffer
	b.addVisible(text)
	return string(b.out)
}

// addVisible adds text as Escape returns it.
func (b *buffer) addVisible(text string) {
	b.addEscaped(text, `\x`, appendVisible)
}

// addEscaped adds text, passing each character but the plainest through
// appendRune. A byte that is not UTF-8 is written in hex after badByte.
func (b *buffer) addEscaped(text, badByte string, appendRune func([]byte, rune) []byte) {
	for len(text) > 0 {
		n := 0
		for n < len(text) && isPlain(text[n]) {
			n++
		}
		b.add(text[:n])
		if n == len(text) {
			return
		}
		r, size := utf8.DecodeRuneInString(text[n:])
		if r == utf8.RuneError && size == 1 {
			b.out = appendHex(b.out, badByte, rune(text[n]), 2)
			b.notUTF8 = true
		} else {
			b.out = appendRune(b.out, r)
		}
		text = text[n+size:]
	}
}

// isPlain says whether a byte is a letter, digit or space, which no format escapes.
func isPlain(c byte) bool {
	return (c|0x20)-'a' < 26 || c-'0' < 10 || c == ' '
}

// isHidden says whether a character acts on a display instead of showing on it.
// Joiners and direction marks are not listed: emoji and several scripts need them.
func isHidden(r rune) bool {
	return unicode.IsControl(r) ||
		'\u2028' <= r && r <= '\u202e' || // line and paragraph separators, bidi embeddings and overrides
		'\u2066' <= r && r <= '\u2069' || // bidi isolates
		r == '\u200b' || r == '\ufeff' // spaces of no width
}

func appendVisible(dst []byte, r rune) []byte {
	switch {
	case !isHidden(r):
		return utf8.AppendRune(dst, r)
	case r == '\n':
		return append(dst, `\n`...)
	case r == '\r':
		return append(dst, `\r`...)
	case r == '\t':
		return append(dst, `\t`...)
	case r < utf8.RuneSelf:
		return appendHex(dst, `\x`, r, 2)
	}
	return appendHex(dst, `\u`, r, 4)
}

func appendHex(dst []byte, prefix string, r rune, digits int) []byte {
	dst = append(dst, prefix...)
	for shift := 4 * (digits - 1); shift >= 0; shift -= 4 {
		dst = append(dst, "0123456789abcdef"[r>>shift&0xf])
	}
	return dst
}
