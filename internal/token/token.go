// Package token holds what the readers of numbers, times and durations share.
package token

import (
	"strconv"
	"unicode/utf8"
)

// Quote returns text as an error message shows it: quoted, escaped and clipped.
func Quote(text []byte) string {
	const limit = 48
	if len(text) <= limit {
		return strconv.Quote(string(text))
	}
	end := limit
	for end > limit-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return strconv.Quote(string(text[:end])) + "..."
}

// IsDigit says whether c is an ASCII digit.
func IsDigit(c byte) bool { return c-'0' <= 9 }

// LeadingDigits returns how many digits text starts with.
func LeadingDigits(text []byte) int {
	n := 0
	for n < len(text) && IsDigit(text[n]) {
		n++
	}
	return n
}

// Zeros is eight '0' bytes. A word of digits xor Zeros holds their values.
const Zeros = 0x3030303030303030

// NonDigits sets the top bit of the lowest byte of values that is over 9, and
// perhaps of higher ones. It is zero if there is none.
func NonDigits(values uint64) uint64 {
	return (values + 0x7676767676767676 | values) & 0x8080808080808080
}

// Number returns the number whose eight digits are the bytes of values, lowest
// byte first. It joins neighbours into pairs, fours and then the whole.
func Number(values uint64) uint64 {
	values = values * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	values = values * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return values * (10000<<32 + 1) >> 32
}
