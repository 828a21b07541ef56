package times

import (
	"encoding/binary"
	"time"

	"github.com/rowfold/rowfold/aggregate/internal/token"
)

// A Parser reads times that need no format.
//
// This file is its fast path, for the shapes that programs write. Whatever does
// not fit goes to the general reader, which alone words errors.
type Parser struct {
	zone zone

	// Months seen so far, by their eight bytes: "2026-03-" and "Mar/2026".
	isoMonths, logMonths [256]knownMonth
}

type knownMonth struct {
	text  uint64
	start int64  // wall time
	days  uint64 // 0 in an empty slot, so that no day is valid
}

// NewParser returns a Parser that takes times with no offset to be in location.
func NewParser(location *time.Location) *Parser {
	return &Parser{zone: newZone(location)}
}

// Parse reads a date, a date and time, or an epoch.
func (p *Parser) Parse(text []byte) (Instant, error) {
	n := len(text)
	if n < len("2026-03-01") {
		return p.parseOther(text)
	}
	var (
		month      *knownMonth
		dayOfMonth uint64
		clock      uint64
		end        int // of the clock
	)
	switch {
	case text[4] == '-' || text[4] == '/':
		key := word(text)
		if month = &p.isoMonths[isoSlot(key)]; month.text != key {
			month.learn(key, text[:8], isoLayout(text[4]))
		}
		dayOfMonth = twoDigits(text[8], text[9])
		switch {
		case n == len("2026-03-01"):
			clock, end = midnight, n
		case text[10] != 'T' && text[10] != ' ':
			return p.parseOther(text)
		case n >= len("2026-03-01T08:00:00"):
			clock, end = word(text[11:]), 19
		case n == len("2026-03-01T08:00"):
			clock, end = word(text[8:])>>24|midnight>>40<<40, n
		}
	case n >= len("01/Mar/2026:08:00:00") && text[2] == '/' && text[11] == ':':
		key := word(text[3:])
		if month = &p.logMonths[key*0x9e3779b97f4a7c15>>56]; month.text != key {
			month.learn(key, text[3:11], "Jan/2006")
		}
		dayOfMonth, clock, end = twoDigits(text[0], text[1]), word(text[12:]), 20
	default:
		return p.parseOther(text)
	}
	seconds, ok := clockSeconds(clock)
	if !ok || dayOfMonth-1 >= month.days {
		return p.parseOther(text)
	}
	t := Instant{Sec: month.start + int64((dayOfMonth-1)*day+seconds)}

	// Take the offset from the back. What is left must be a fraction.
	var offset int64
	isLocal := false
	switch tail := n - end; {
	case tail >= 1 && text[n-1] == 'Z':
		n--
	case tail >= 6 && text[n-3] == ':':
		offset, ok = offsetSeconds(text[n-6], twoDigits(text[n-5], text[n-4]), twoDigits(text[n-2], text[n-1]))
		n -= 6
	case tail >= 5 && isSign(text[n-5]):
		offset, ok = offsetSeconds(text[n-5], twoDigits(text[n-4], text[n-3]), twoDigits(text[n-2], text[n-1]))
		if n -= 5; n > end && text[n-1] == ' ' {
			n--
		}
	case tail >= 3 && isSign(text[n-3]):
		offset, ok = offsetSeconds(text[n-3], twoDigits(text[n-2], text[n-1]), 0)
		n -= 3
	default:
		isLocal = true
	}
	if ok && n > end {
		t.Nanos, ok = lastDigitsAsNanos(text[:n], n-end-1)
		ok = ok && text[end]|2 == '.' // or a comma
	}
	switch {
	case !ok:
		return p.parseAny(text)
	case !isLocal:
		t.Sec -= offset
	case p.zone.isFixed: // spares a call
		t.Sec -= p.zone.always.offset
	default:
		t.Sec = p.zone.instant(t.Sec)
	}
	return t, nil
}

// parseOther reads an epoch, or hands text on.
func (p *Parser) parseOther(text []byte) (Instant, error) {
	if t, ok := parseEpoch(text); ok {
		return t, nil
	}
	return p.parseAny(text)
}

// learn fills the slot from a month's text. If that is no month, no day is valid in it.
func (m *knownMonth) learn(key uint64, text []byte, layout string) {
	*m = knownMonth{text: key}
	if t, err := time.Parse(layout, string(text)); err == nil && t.Year() > 0 {
		m.start, m.days = t.Unix(), uint64(daysIn(t.Year(), int(t.Month())))
	}
}

func isoLayout(separator byte) string {
	if separator == '/' {
		return "2006/01/"
	}
	return "2006-01-"
}

// isoSlot gives each month of any 21 years in a row a slot of its own.
func isoSlot(text uint64) uint8 {
	pairs := text & 0x000f0f000f0f0000 * (10<<8 + 1)
	return uint8(pairs>>24)*12 + uint8(pairs>>48)
}

func word(text []byte) uint64 { return binary.LittleEndian.Uint64(text) }

func isSign(c byte) bool { return (c-'+')&^2 == 0 }

// twoDigits returns a number over 99 unless both bytes are digits.
func twoDigits(tens, ones byte) uint64 {
	t, o := uint64(tens-'0'), uint64(ones-'0')
	return t*10 + o + (9-o)>>56
}

// midnight is "00:00:00".
const midnight = 0x30303a30303a3030

// clockSeconds reads the eight bytes of "08:30:59".
func clockSeconds(text uint64) (seconds uint64, ok bool) {
	// Adding 127 less its limit to a byte sets the top bit if it is over that limit.
	const (
		top         = 0x8080808080808080
		digitLimits = 0x7f7f7f7f7f7f7f7f - 0x0905000905000902
	)
	values := text ^ midnight
	pairs := values*10 + values>>8
	hours := pairs & 0xff
	seconds = hours*hour + pairs>>24&0xff*minute + pairs>>48&0xff
	return seconds, (values+digitLimits|values)&top == 0 && hours < 24
}

func offsetSeconds(sign byte, hours, minutes uint64) (offset int64, ok bool) {
	// The comma lies between the plus and the minus.
	return (',' - int64(sign)) * int64(hours*hour+minutes*minute), isSign(sign) && hours < 24 && minutes < 60
}

// lastDigitsAsNanos reads the last count bytes of text as a fraction of a
// second. text holds at least eight bytes.
func lastDigitsAsNanos(text []byte, count int) (nanos int32, ok bool) {
	var ninth byte
	if count == 9 {
		ninth, text, count = text[len(text)-1]-'0', text[:len(text)-1], 8
	}
	values := (word(text[len(text)-8:]) ^ token.Zeros) >> (uint(-8*count) & 63)
	return int32(token.Number(values))*10 + int32(ninth), token.NonDigits(values) == 0 && ninth <= 9 && uint(count-1) < 8
}

// parseEpoch reads nine or ten digits of seconds, with perhaps a fraction after
// a point, or ten run together with a fraction of three, six or nine.
func parseEpoch(text []byte) (t Instant, ok bool) {
	n := len(text)
	if n < 9 {
		return t, false
	}
	values := word(text) ^ token.Zeros
	if token.NonDigits(values) != 0 || !token.IsDigit(text[8]) {
		return t, false
	}
	t.Sec = int64(token.Number(values))*10 + int64(text[8]-'0')
	end := 9
	if n > 9 && token.IsDigit(text[9]) {
		t.Sec, end = t.Sec*10+int64(text[9]-'0'), 10
	}
	switch {
	case n == end:
		ok = true
	case text[end]|2 == '.' && n-end-1 > 9: // finer than a nanosecond
		t.Nanos, ok = lastDigitsAsNanos(text[:end+10], 9)
		ok = ok && token.LeadingDigits(text[end+10:]) == n-end-10
	case text[end]|2 == '.': // or a comma
		t.Nanos, ok = lastDigitsAsNanos(text, n-end-1)
	case end == 10 && (n == 13 || n == 16 || n == 19):
		t.Nanos, ok = lastDigitsAsNanos(text, n-end)
	}
	return t, ok
}
