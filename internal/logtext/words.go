package logtext

import (
	"encoding/binary"
	"math/bits"

	"github.com/rowfold/rowfold/internal/token"
)

const (
	ones    = 0x0101010101010101
	topBits = 0x80 * ones
)

// firstMatch returns a word whose lowest set bit is in the first byte of word that is c.
func firstMatch(word uint64, c byte) uint64 {
	word ^= ones * uint64(c)
	return (word - ones) &^ word & topBits
}

// Index returns the first c in line from a position on, or len(line). For the short
// distances within a line it is quicker than [bytes.IndexByte].
func Index(line []byte, at int, c byte) int {
	for ; at+8 <= len(line); at += 8 {
		if found := firstMatch(binary.LittleEndian.Uint64(line[at:]), c); found != 0 {
			return at + bits.TrailingZeros64(found)/8
		}
	}
	for at < len(line) && line[at] != c {
		at++
	}
	return at
}

// WordEnd returns the first space in line from a position on, or len(line).
func WordEnd(line []byte, at int) int { return Index(line, at, ' ') }

// DigitsEnd returns the first byte in line from a position on that is no digit.
func DigitsEnd(line []byte, at int) int {
	for at < len(line) && token.IsDigit(line[at]) {
		at++
	}
	return at
}

// IsNameByte says whether c is an ASCII letter or digit, or one of _ . and -.
func IsNameByte(c byte) bool {
	return c|0x20-'a' < 26 || c-'0' < 10 || c == '_' || c == '.' || c == '-'
}

// A Shape is eight bytes of literal text and digits.
type Shape struct{ text, limits uint64 }

// NewShape returns the shape of eight bytes in which 0 stands for any digit.
func NewShape(text string) (s Shape) {
	s.text, s.limits = binary.LittleEndian.Uint64([]byte(text)), 0x7f*ones
	for i, c := range text {
		if c == '0' {
			s.limits -= 9 << (8 * i)
		}
	}
	return s
}

// Starts says whether text, of eight bytes or more, starts with the shape.
func (s Shape) Starts(text []byte) bool { return s.Misfits(binary.LittleEndian.Uint64(text)) == 0 }

// Misfits returns zero if eight bytes have the shape.
func (s Shape) Misfits(word uint64) uint64 {
	// Adding 127 less its limit to a byte sets the top bit if it is over that limit.
	values := word ^ s.text
	return (values + s.limits | values) & topBits
}

// ZeroDigits turns each digit among eight bytes into a zero.
func ZeroDigits(word uint64) uint64 {
	values := word ^ '0'*ones
	digits := ^(values&^topBits + (0x7f-9)*ones | values) & topBits
	return word &^ (digits >> 7 * 0x0f)
}

// Clock is the shape of a time of day.
var Clock = NewShape("00:00:00")

// Month is the shape of the start of a date.
var Month = NewShape("0000-00-")

var dayAndClock = NewShape("00T00:00")

// TimestampEnd returns the length of the time in RFC 3339 that line starts with, or 0.
// The colon of its offset may be left out, and so may all the offset.
func TimestampEnd(line []byte) int {
	const seconds = len("2026-03-01T08:00:00")
	if len(line) < seconds || !Month.Starts(line) || !dayAndClock.Starts(line[8:]) || !Clock.Starts(line[11:]) {
		return 0
	}
	end := seconds
	if end < len(line) && line[end] == '.' {
		end = DigitsEnd(line, end+1)
	}
	switch {
	case end == len(line):
	case line[end] == 'Z':
		end++
	case line[end] == '+' || line[end] == '-':
		if end = DigitsEnd(line, end+1); end < len(line) && line[end] == ':' {
			end = DigitsEnd(line, end+1)
		}
	}
	return end
}

// IsDecimal says whether word is digits, with perhaps a minus before them and a fraction after.
func IsDecimal(word []byte) bool {
	start := 0
	if len(word) > 0 && word[0] == '-' {
		start++
	}
	end := DigitsEnd(word, start)
	if end > start && end < len(word) && word[end] == '.' {
		end = DigitsEnd(word, end+1)
	}
	return end > start && end == len(word)
}

// TrimSpaces returns line without the spaces at its end.
func TrimSpaces(line []byte) []byte {
	for len(line) > 0 && line[len(line)-1] == ' ' {
		line = line[:len(line)-1]
	}
	return line
}
