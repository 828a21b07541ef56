package times

import (
	"bytes"
	"strings"
	"time"
	"unicode"

	"github.com/rowfold/rowfold/internal/token"
)

// A cursor is the text still to be read. A method that reports false takes nothing.
type cursor struct{ rest []byte }

// oneOf takes the next byte if it is in set, and otherwise returns 0.
func (c *cursor) oneOf(set string) byte {
	for i := range len(set) {
		if len(c.rest) > 0 && c.rest[0] == set[i] {
			c.rest = c.rest[1:]
			return set[i]
		}
	}
	return 0
}

func (c *cursor) spaces() {
	if len(c.rest) > 0 && (c.rest[0] <= ' ' || c.rest[0] > unicode.MaxASCII) {
		c.rest = bytes.TrimLeftFunc(c.rest, unicode.IsSpace)
	}
}

// separator takes at most one byte of set, and the spaces around it.
func (c *cursor) separator(set string) byte {
	c.spaces()
	found := c.oneOf(set)
	c.spaces()
	return found
}

// number takes all the digits that come next. Its value is good for up to 18.
func (c *cursor) number() (value, digits int) {
	for ; digits < len(c.rest) && token.IsDigit(c.rest[digits]); digits++ {
		value = value*10 + int(c.rest[digits]-'0')
	}
	c.rest = c.rest[digits:]
	return value, digits
}

// letters returns the ASCII letters that come next, without taking them.
func (c *cursor) letters() []byte {
	n := 0
	for n < len(c.rest) && c.rest[n]|0x20-'a' < 26 {
		n++
	}
	return c.rest[:n]
}

// word takes the next word if it is one of words, in any letter case.
func (c *cursor) word(words ...string) bool {
	next := c.letters()
	for _, w := range words {
		if len(next) == len(w) && strings.EqualFold(string(next), w) {
			c.rest = c.rest[len(w):]
			return true
		}
	}
	return false
}

// name takes an English name, whole or cut to three letters or more.
func (c *cursor) name(full string) bool {
	if len(c.rest) < 3 || c.rest[0]|0x20 != full[0]|0x20 {
		return false
	}
	n := len(c.letters())
	return n >= 3 && n <= len(full) && c.word(full[:n])
}

// month takes a month's name and returns its number, or else 0.
func (c *cursor) month() int {
	for m := time.January; m <= time.December && !c.atDigit(); m++ {
		if c.name(m.String()) {
			return int(m)
		}
	}
	return 0
}

func (c *cursor) weekday() bool {
	for d := time.Sunday; d <= time.Saturday && !c.atDigit(); d++ {
		if c.name(d.String()) {
			return true
		}
	}
	return false
}

func (c *cursor) atDigit() bool { return len(c.rest) > 0 && token.IsDigit(c.rest[0]) }

// meridiem takes AM or PM, also written a.m., and returns 'a', 'p' or else 0.
func (c *cursor) meridiem() byte {
	next := *c
	half := next.oneOf("aApP")
	dotted := next.oneOf(".") != 0
	if half == 0 || !next.word("m") {
		return 0
	}
	if dotted {
		next.oneOf(".")
	}
	*c = next
	return half | 0x20
}

// fraction takes a point or comma and the digits after it. Those past the ninth are dropped.
func (c *cursor) fraction() (nanos int32) {
	next := *c
	if next.oneOf(".,") == 0 || !next.atDigit() {
		return 0
	}
	digits := token.LeadingDigits(next.rest)
	for i := range 9 {
		if nanos *= 10; i < digits {
			nanos += int32(next.rest[i] - '0')
		}
	}
	c.rest = next.rest[digits:]
	return nanos
}

// offset takes +02:00, +0200, +02 or +2.
func (c *cursor) offset() (seconds int64, ok bool) {
	next := *c
	sign := next.oneOf("+-")
	hours, digits := next.number()
	minutes := 0
	switch {
	case digits == 4:
		hours, minutes = hours/100, hours%100
	case digits != 1 && digits != 2:
		return 0, false
	case next.oneOf(":") != 0:
		if minutes, digits = next.number(); digits != 2 {
			return 0, false
		}
	}
	if sign == 0 || hours > 23 || minutes > 59 {
		return 0, false
	}
	if seconds = int64(hours*hour + minutes*minute); sign == '-' {
		seconds = -seconds
	}
	*c = next
	return seconds, true
}

// parseOffset reads text that is an offset and nothing more.
func parseOffset(text string) (seconds int64, ok bool) {
	c := cursor{[]byte(text)}
	seconds, ok = c.offset()
	return seconds, ok && len(c.rest) == 0
}

func (c *cursor) utc() bool { return c.word("Z", "UTC", "GMT", "UT") }

func isUTC(name []byte) bool {
	c := cursor{name}
	return c.utc() && len(c.rest) == 0
}
