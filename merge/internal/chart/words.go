package chart

import (
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"
)

// The most characters shown of a number in a chart, and of a key.
const (
	maxFigureLength = 24
	MaxKeyLength    = 160
)

// Clip shortens text to limit characters, and says how much is gone.
func Clip(text string, limit int) string {
	for i := range text {
		if limit--; limit < 0 {
			return text[:i] + "… (" + Counted(len(text)-i, "more byte") + ")"
		}
	}
	return text
}

// WithCommas groups the digits of the number that text starts with: -1,234,567.8901.
func WithCommas(text string) string {
	digits := strings.TrimPrefix(text, "-")
	start, end := len(text)-len(digits), len(text)-len(strings.TrimLeft(digits, "0123456789"))
	for at := end - 3; at > start; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text
}

// Grouped returns "2,000".
func Grouped(n int) string { return WithCommas(strconv.Itoa(n)) }

// Counted returns "1 group" or "2,000 groups".
func Counted(n int, noun string) string { return Grouped(n) + " " + english.PluralWord(n, noun, "") }
