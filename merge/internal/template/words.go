package template

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rowfold/rowfold/internal/blocks"
)

// value is the word that stands for any value, until a template is shown.
const value = blocks.MaskedValue

// appendShown appends a template as users see it.
func appendShown(dst, template []byte) []byte {
	for _, b := range template {
		if b == value {
			dst = append(dst, "<*>"...)
		} else {
			dst = append(dst, b)
		}
	}
	return dst
}

func isBlank(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }

// asciiInWord says which ASCII characters belong to words. Dots, dashes and slashes do, to keep names whole.
var asciiInWord = func() (inWord [utf8.RuneSelf]bool) {
	for r := range rune(len(inWord)) {
		inWord[r] = !isBlank(r) && !strings.ContainsRune("=,:;|()[]{}<>\"'`", r)
	}
	return inWord
}()

// span returns how many bytes at the start of text are all inside a word, or all outside one.
func span(text []byte, inWord bool) (n int) {
	for n < len(text) {
		if b := text[n]; b < utf8.RuneSelf {
			if asciiInWord[b] != inWord {
				break
			}
			n++
			continue
		}
		r, size := utf8.DecodeRune(text[n:])
		if (isBlank(r) || unicode.IsPunct(r)) == inWord {
			break
		}
		n += size
	}
	return n
}

// nextWord returns the bounds of the first word from an offset on. Both are len(text) if there is none.
func nextWord(text []byte, from int) (start, end int) {
	start = from + span(text[from:], false)
	return start, start + span(text[start:], true)
}

// wordAt returns the bounds of the word that has so many before it.
func wordAt(text []byte, place int) (start, end int) {
	for range place + 1 {
		start, end = nextWord(text, end)
	}
	return start, end
}

func countWords(text []byte) (words int) {
	for start, end := nextWord(text, 0); start < end; start, end = nextWord(text, end) {
		words++
	}
	return words
}

func isValue(word []byte) bool { return len(word) == 1 && word[0] == value }

// hasFixedWords says whether text has at least so many words that are not values.
func hasFixedWords(text []byte, least int) bool {
	for start, end := nextWord(text, 0); start < end; start, end = nextWord(text, end) {
		if !isValue(text[start:end]) {
			if least--; least == 0 {
				return true
			}
		}
	}
	return false
}
