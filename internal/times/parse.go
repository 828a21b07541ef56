package times

import (
	"bytes"
	"encoding/binary"
	"slices"
	"time"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/token"
)

// A Parser reads times that need no format.
//
// This file is its fast path, for the shapes that programs write. Whatever does
// not fit goes to the general reader, which alone words errors.
type Parser struct {
	zone         zone
	mayStopEarly bool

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

// NewBoundParser is like NewParser, but a time may also stop at its month or its hour, and then means the start of it.
func NewBoundParser(location *time.Location) *Parser {
	return &Parser{zone: newZone(location), mayStopEarly: true}
}

// Parse reads a date, a date and time, or an epoch.
func (p *Parser) Parse(text []byte) (Instant, error) {
	var (
		month                  *knownMonth
		key, dayOfMonth, clock uint64
		end                    int // of the clock
	)
	n := len(text)
	switch {
	case n >= len("2026-03-01T08:00:00") && (text[10] == 'T' || text[10] == ' '):
		key, dayOfMonth, clock, end = word(text), twoDigits(text[8], text[9]), word(text[11:19]), 19
		month = p.isoMonth(key)
	case n >= len("01/Mar/2026:08:00:00") && text[2] == '/' && text[11] == ':':
		key, dayOfMonth, clock, end = word(text[3:11]), twoDigits(text[0], text[1]), word(text[12:20]), 20
		month = p.logMonth(key)
	case n == len("2026-03-01") && !token.IsDigit(text[4]):
		key, dayOfMonth, clock, end = word(text), twoDigits(text[8], text[9]), midnight, n
		month = p.isoMonth(key)
	case n == len("2026-03-01T08:00") && (text[10] == 'T' || text[10] == ' '):
		key, dayOfMonth, clock, end = word(text), twoDigits(text[8], text[9]), word(text[8:16])>>24|midnight>>40<<40, n
		month = p.isoMonth(key)
	default:
		if t, ok := parseEpoch(text); ok {
			return t, nil
		}
		return p.parseAny(text)
	}
	seconds, ok := clockSeconds(clock)
	if !ok || month.text != key || dayOfMonth-1 >= month.days {
		return p.parseAndLearn(text)
	}
	sec := month.start + int64((dayOfMonth-1)*day+seconds)

	// Take the offset from the back. What is left must be a fraction.
	var offset int64
	isLocal := false
	switch last := word(text[n-8:]); {
	case n == end:
		isLocal = true
	case last>>56 == 'Z':
		n--
	case byte(last>>40) == ':': // +02:00
		offset, ok = offsetSeconds(byte(last>>16), uint32(last>>24&0xffff|last>>48<<16))
		n -= 6
	case isSign(byte(last >> 24)): // +0200
		offset, ok = offsetSeconds(byte(last>>24), uint32(last>>32))
		if n -= 5; byte(last>>16) == ' ' {
			n--
		}
	case isSign(byte(last >> 40)): // +02
		offset, ok = offsetSeconds(byte(last>>40), uint32(last>>48)|0x3030<<16)
		n -= 3
	default:
		isLocal = true
	}
	var nanos int32
	if ok && n != end {
		nanos, ok = lastDigitsAsNanos(text[:n], n-end-1)
		ok = ok && text[end]|2 == '.' // or a comma
	}
	switch {
	case !ok:
		return p.parseAny(text)
	case !isLocal:
	case p.zone.isFixed: // spares a call
		offset = p.zone.always.offset
	default:
		return Instant{p.zone.instant(sec), nanos}, nil
	}
	return Instant{sec - offset, nanos}, nil
}

// parseAndLearn reads text the slow way, and remembers its month if that is
// spelled as the fast path expects.
func (p *Parser) parseAndLearn(text []byte) (Instant, error) {
	switch {
	case text[4] == '-' && text[7] == '-':
		p.isoMonth(word(text)).learn(text[:8], "2006-01-")
	case text[4] == '/' && text[7] == '/':
		p.isoMonth(word(text)).learn(text[:8], "2006/01/")
	case text[6] == '/' && len(text) >= 11:
		p.logMonth(word(text[3:])).learn(text[3:11], "Jan/2006")
	}
	return p.parseAny(text)
}

func (m *knownMonth) learn(text []byte, layout string) {
	if t, err := time.Parse(layout, string(text)); err == nil && t.Year() > 0 {
		*m = knownMonth{word(text), t.Unix(), uint64(daysIn(t.Year(), int(t.Month())))}
	}
}

// isoMonth gives each month of 21 years in a row a slot of its own.
func (p *Parser) isoMonth(text uint64) *knownMonth {
	pairs := text & 0x000f0f000f0f0000 * (10<<8 + 1)
	return &p.isoMonths[uint8(pairs>>24)*12+uint8(pairs>>48)]
}

// logMonth does the same for ten years, by the month's name and the year's last digit.
func (p *Parser) logMonth(text uint64) *knownMonth {
	const perfectHash = 0x222eb2b // its top four bits differ for all twelve names
	return &p.logMonths[uint8(uint32(text)*perfectHash>>28)|uint8(text>>56)<<4]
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

// offsetSeconds reads a sign and the four bytes of "0530".
func offsetSeconds(sign byte, text uint32) (offset int64, ok bool) {
	const digitLimits = 0x7f7f7f7f - 0x09050902
	values := text ^ 0x30303030
	pairs := values*10 + values>>8
	hours := pairs & 0xff
	offset = int64(hours*hour+pairs>>16&0xff*minute) * (',' - int64(sign)) // the comma lies between + and -
	return offset, (values+digitLimits|values)&0x80808080 == 0 && hours < 24 && (sign-'+')&^2 == 0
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

// parseFloatEpoch reads an epoch in any unit as floats are printed, such as 1772352060764.0 or 1.772352e+09.
// Its whole digits tell the unit, as they do for [parseEpoch].
func parseFloatEpoch(text []byte) (t Instant, ok bool) {
	digits := token.LeadingDigits(text)
	if digits == 0 || digits == len(text) || len(text) > maxTimeLength || text[digits] != '.' && text[digits] != ',' && text[digits]|0x20 != 'e' {
		return t, false
	}
	d, err := decimal.Parse(bytes.Replace(text, []byte(","), []byte("."), 1), 0)
	if err != nil {
		return t, false
	}
	var buffer [40]byte
	whole, fraction, _ := bytes.Cut(d.Append(buffer[:0]), []byte("."))
	seconds := min(len(whole), 10)
	if seconds < 9 || len(whole) > 19 || (len(whole)-seconds)%3 != 0 {
		return t, false
	}
	return parseEpoch(slices.Concat(whole[:seconds], []byte("."), whole[seconds:], fraction, []byte("0")))
}
