package template

import (
	"bytes"
	"strings"
	"time"
	"unicode/utf8"
)

// normalize rewrites a masked message, reusing dst. It masks the values that have no
// digit but can be told by their form, makes one value of several in a row, and makes
// one space of any blanks. The result has no control characters.
func normalize(dst, masked []byte) []byte {
	dst = dst[:0]
	for rest := masked; len(rest) > 0; {
		n := span(rest, true)
		if n == 0 {
			dst, rest = appendPunctuation(dst, rest)
			continue
		}
		if address := addressSize(rest, n); address > 0 {
			dst, n = appendValue(dst), address
		} else if looksLikeValue(rest[:n]) {
			dst = appendValue(dst)
		} else {
			dst = append(dst, rest[:n]...)
		}
		rest = rest[n:]
	}
	return bytes.TrimSuffix(dst, []byte(" "))
}

// appendPunctuation moves the character that text starts with, which is in no word, to dst.
func appendPunctuation(dst, text []byte) (_, rest []byte) {
	r, size := utf8.DecodeRune(text)
	switch {
	case hasPrefix(text, "()") && hasSuffix(dst, string(value)+" "): // a remark on a value, left empty
		return append(dst, '(', value), text[size:]
	case !isBlank(r):
		dst = append(dst, text[:size]...)
	case len(dst) > 0 && !hasSuffix(dst, " "):
		dst = append(dst, ' ')
	}
	return dst, text[size:]
}

// appendValue appends a value. It takes in a URL's scheme or the names of a weekday and a month
// before it, and is one with a value before those, as the parts of a time or a list are.
func appendValue(dst []byte) []byte {
	dst = bytes.TrimSuffix(bytes.TrimSuffix(dst, []byte("http:")), []byte("https:"))
	for hasSuffix(dst, " ") {
		from := max(len(dst)-len(" Wednesday, "), 0)
		before := bytes.TrimSuffix(dst[from:len(dst)-1], []byte(","))
		start := bytes.LastIndexAny(before, " =:([\"'") + 1
		if !calendarNames[string(before[start:])] {
			break
		}
		dst = dst[:from+start]
	}
	for _, joint := range []string{" ", ":", ",", ", "} {
		if end := len(dst) - len(joint); end > 0 && dst[end-1] == value && hasSuffix(dst, joint) {
			return dst[:end]
		}
	}
	return append(dst, value)
}

var calendarNames = func() map[string]bool {
	names := map[string]bool{}
	for i := range 12 {
		for _, name := range []string{time.Month(i + 1).String(), time.Weekday(i % 7).String()} {
			names[name], names[name[:3]] = true, true
		}
	}
	return names
}()

// addressSize returns the size of the MAC or IPv6 address, or the URL without its scheme, that
// text starts with, or zero. Those run on past their first word, which has so many bytes.
func addressSize(text []byte, word int) int {
	if hasPrefix(text, "//") && word > 2 || bytes.IndexByte(text[:word], '?') > 0 && hasPrefix(text[word:], "=") {
		if end := bytes.IndexFunc(text, func(r rune) bool { return isBlank(r) || strings.ContainsRune(`"'<>()]`, r) }); end >= 0 {
			return end
		}
		return len(text)
	}
	size, colons := 0, 0
	for next := 0; word <= len("ffff") && isHex(text[next:next+word]); colons++ {
		if next += word; word > 0 {
			size = next
		}
		if !hasPrefix(text[next:], ":") {
			break
		}
		next++
		word = span(text[next:], true)
	}
	if address := text[:size]; colons >= 3 || bytes.Contains(address, []byte("::")) && bytes.IndexByte(address, value) >= 0 {
		return size
	}
	return 0
}

// looksLikeValue says whether a word is a value whatever the other messages hold.
func looksLikeValue(word []byte) bool {
	const longHex = 8 // English has no word so long of the letters a to f
	if len(word) > 1 && word[0] == '/' {
		return true
	}
	var slashes, dots, capitals int
	var hasValue, hasAt bool
	for i, b := range word {
		inner := 0 < i && i < len(word)-1
		switch {
		case b >= utf8.RuneSelf: // in a script without spaces, the word may be a whole sentence
			return false
		case b == value:
			hasValue = true
		case b == '/' || b == '\\':
			slashes++
		case b == '@' && inner:
			hasAt = true
		case b == '.' && inner && word[i+1] != '.' && word[i-1] != '.':
			dots++
		case 'A' <= b && b <= 'Z':
			capitals++
		}
	}
	isPath := slashes > 1 || slashes == 1 && (dots > 0 || word[0] == '.' || word[0] == '~')
	isHostOrFile := dots > 0 && capitals == 0 // names in code, such as java.io.IOException, have capitals
	return hasValue || hasAt || isPath || isHostOrFile || len(word) >= longHex && isHex(word)
}

func isHex(word []byte) bool {
	for _, b := range word {
		if b != value && (b|0x20 < 'a' || b|0x20 > 'f') {
			return false
		}
	}
	return true
}

func hasPrefix(text []byte, prefix string) bool { return bytes.HasPrefix(text, []byte(prefix)) }
func hasSuffix(text []byte, suffix string) bool { return bytes.HasSuffix(text, []byte(suffix)) }
