package app

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"github.com/rowfold/rowfold/internal/logtext"
	"github.com/rowfold/rowfold/internal/times"
	"github.com/rowfold/rowfold/internal/token"
	"github.com/rowfold/rowfold/internal/typed"
)

// A stamp is where a time is in its line. This file only finds it; package times reads it.
type stamp struct {
	start, clock, end uint32
	kind              dateKind
	respell           bool // package times cannot read it as it is written
	isKlog            bool // it follows the letter of a level, and the header goes on to a bracket
}

// A dateKind says what comes before the clock.
type dateKind uint8

const (
	noDate       dateKind = iota // the time is a time of day
	plainDate                    // package times reads it, or says why it is ambiguous
	oddDate                      // it is clear, but has no separators or an unusual one before the clock
	yearless                     // Mar 1 or 03-01
	klogDate                     // 0301
	doubtfulDate                 // it is cut short or unreadable, and only a level shows that it starts a record
	epoch
	notDate
)

// findTime finds the time that starts at a position.
func (p *parser) findTime(line []byte, at int) (t stamp, ok bool) {
	text := line[at:]
	if n := len(p.date); n > 0 && len(text) >= n+8 && bytes.Equal(text[:n], p.date) && logtext.Clock.Starts(text[n:]) {
		return readClock(line, at, at+n, p.dateKind)
	}
	digits := logtext.DigitsEnd(text, 0)
	if end := epochEnd(text, digits); end > 0 {
		return stamp{start: uint32(at), clock: uint32(at + end), end: uint32(at + end), kind: epoch}, true
	}
	if isCompact(text, digits) {
		t = stamp{start: uint32(at), clock: uint32(at + digits + 1), kind: doubtfulDate}
		if digits == len("20260301") {
			t.kind, t.respell = oddDate, true
		}
		return t.finish(line, int(t.clock)+len("080000"))
	}
	switch clock := findClock(text); {
	case clock == 0:
		return readClock(line, at, at, noDate)
	case clock > 0:
		if kind := p.kindOf(text[:clock]); kind != notDate {
			p.date, p.dateKind = append(p.date[:0], text[:clock]...), kind
			return readClock(line, at, at+clock, kind)
		}
	}
	if end := len("2026-03-01"); digits == 4 && len(text) > end && !isWordByte(text[end]) && times.IsDated(text[:end]) {
		return stamp{start: uint32(at), clock: uint32(at + end), end: uint32(at + end), kind: doubtfulDate}, true
	}
	return t, false
}

// epochEnd returns the end of a count of seconds, or of smaller units, from 2001 to 2039 that text starts with, or 0.
func epochEnd(text []byte, digits int) int {
	if digits == 1 && text[0] == '1' && len(text) > 1 && text[1] == '.' { // as zap writes a float
		if end := logtext.DigitsEnd(text, 2); bytes.HasPrefix(text[end:], []byte("e+09")) {
			return end + len("e+09")
		}
	}
	if digits < 10 || digits > 19 || digits%3 != 1 || text[0] == '0' || string(text[:2]) >= "22" {
		return 0
	}
	end := digits
	if digits == 10 && end+1 < len(text) && text[end] == '.' && token.IsDigit(text[end+1]) {
		end = logtext.DigitsEnd(text, end+1)
	}
	if end == len(text) || isWordByte(text[end]) {
		return 0
	}
	return end
}

// isCompact says whether text starts as "20260301-080000" or "260301 080000" does.
func isCompact(text []byte, digits int) bool {
	clock := digits + 1
	return (digits == 6 || digits == 8) && clock < len(text) && strings.IndexByte(" T._-", text[digits]) >= 0 &&
		logtext.DigitsEnd(text, clock) == clock+6 && string(text[clock:clock+2]) < "24" && text[clock+2] < '6' && text[clock+4] < '6'
}

// isLongKlogDate says whether text starts with a date that has a year and no separators, and then a clock, as in "20260301 08:00:00".
func isLongKlogDate(text []byte) bool {
	digits := logtext.DigitsEnd(text, 0)
	return (digits == 6 || digits == 8) && len(text) > digits+8 && text[digits] == ' ' && logtext.Clock.Starts(text[digits+1:])
}

// findClock returns where the first hours and minutes are, if a date could come before them, or else -1.
func findClock(text []byte) int {
	const longestDate = len("Wednesday, September 10, 2026 at 08")
	head := text[:min(len(text), longestDate+1)]
	for colon := logtext.Index(head, 0, ':'); colon < len(head); colon = logtext.Index(head, colon+1, ':') {
		hour := colon
		for hour > 0 && token.IsDigit(text[hour-1]) {
			hour--
		}
		if (colon-hour == 1 || colon-hour == 2) && logtext.DigitsEnd(text, colon+1) > colon+1 {
			return hour
		}
	}
	return -1
}

// kindOf judges all that comes before a clock. The values of its digits do not matter, so a log has few to judge.
func (p *parser) kindOf(text []byte) dateKind {
	const mostKinds = 1024
	p.shape = appendAsZeros(p.shape[:0], text)
	kind, ok := p.kinds[string(p.shape)]
	if !ok {
		if kind = judgeDate(p.shape); p.kinds == nil || len(p.kinds) == mostKinds {
			p.kinds = map[string]dateKind{}
		}
		p.kinds[string(p.shape)] = kind
	}
	return kind
}

// judgeDate takes text whose digits are all zeros.
func judgeDate(text []byte) dateKind {
	isDated := func(date []byte) bool { return times.IsDated(slices.Concat(date, []byte("00:00:00"))) }
	date := bareDate(text)
	switch shape := string(date); {
	case len(date) == 0 || !isWordByte(date[0]):
		return notDate
	case shape == "00-00":
		return yearless
	case shape == "00000000", shape == "0000-000":
		return oddDate
	case shape == "000000":
		return doubtfulDate
	case shape == "00/00", shape == "00.00":
		return plainDate
	case !isDated(text) && !isDated(append(slices.Clip(date), ' ')):
		if isForeignDate(date) {
			return doubtfulDate
		}
		return notDate
	case strings.Count(shape, "0") <= 2:
		return yearless
	case isDated(text):
		return plainDate
	}
	return oddDate
}

// isForeignDate says whether a date has a day, and a month in another language. Were it
// no date, a log's records would go on the one above in just those months that English spells otherwise.
func isForeignDate(date []byte) bool {
	parts := bytes.FieldsFunc(date, func(r rune) bool { return strings.ContainsRune(" ,./-", r) })
	var days, years, names int
	for _, part := range parts {
		_, isLevel := typed.ParseLevel(part)
		switch digits := token.LeadingDigits(part); {
		case digits == len(part) && digits <= 2:
			days++
		case digits == len(part) && digits == 4:
			years++
		case isLevel || len(part) == 1 || bytes.ContainsFunc(part, func(r rune) bool { return !unicode.IsLetter(r) }):
			return false
		default:
			names++
		}
	}
	return days == 1 && years <= 1 && (names == 1 || names == 2)
}

// bareDate takes off what parts a date from its clock.
func bareDate(text []byte) []byte { return bytes.TrimRight(text, " \tT:_-.,;|[]@") }

func appendAsZeros(dst, text []byte) []byte {
	for _, c := range text {
		if token.IsDigit(c) {
			c = '0'
		}
		dst = append(dst, c)
	}
	return dst
}

// readClock reads on from the clock of a time. Only after a date may a minute or second have one digit.
func readClock(line []byte, start, clock int, kind dateKind) (t stamp, ok bool) {
	t = stamp{start: uint32(start), clock: uint32(clock), kind: kind, respell: kind == oddDate || kind == yearless || kind == klogDate}
	end, parts := logtext.DigitsEnd(line, clock), 1
	if end == clock || end > clock+2 {
		return t, false
	}
	isPadded := true
	for ; parts < 3 && end < len(line) && line[end] == ':'; parts++ {
		next := logtext.DigitsEnd(line, end+1)
		if next != end+2 && next != end+3 {
			break
		}
		end, isPadded = next, isPadded && next == end+3
	}
	if parts == 1 || !isPadded && (parts == 2 || kind == noDate) {
		return t, false
	}
	if parts == 2 && kind == noDate {
		t.kind = doubtfulDate
	}
	t.respell = t.respell || !isPadded
	return t.finish(line, end)
}

// finish takes in what follows the seconds: a fraction, AM or PM, a zone, and the year of ctime.
func (t stamp) finish(line []byte, end int) (_ stamp, ok bool) {
	if end+1 < len(line) && token.IsDigit(line[end+1]) {
		switch after := logtext.DigitsEnd(line, end+1); {
		case line[end] == '.', line[end] == ',' && after-end > 3:
			end = after
		case line[end] == ':' && (after-end == 4 || after-end < 4 && t.kind != noDate): // milliseconds
			end, t.respell = after, true
		case line[end] == ':' && t.kind == noDate: // a hardware address, perhaps
			return t, false
		}
	}
	for range 3 {
		next := zoneEnd(line, end)
		if next == end {
			break
		}
		t.respell = t.respell || bytes.IndexByte(line[end:next], '/') >= 0
		end = next
	}
	if rest := line[end:]; t.kind == yearless && isLetter(line[t.start]) && wordEnd(rest, min(1, len(rest))) == len(" 2026") && logtext.DigitsEnd(rest, 1) == len(" 2026") &&
		(string(rest[:3]) == " 19" || string(rest[:3]) == " 20" || bytes.HasPrefix(rest[len(" 2026"):], []byte("]"))) {
		end, t.kind, t.respell = zoneEnd(line, end+len(" 2026")), plainDate, false
	}
	t.end = uint32(end)
	return t, end == len(line) || !isLetter(line[end]) && !token.IsDigit(line[end])
}

// narrowSpace is what Java and JavaScript write before AM and PM.
const narrowSpace = "\u202f"

// zoneEnd passes over an offset, a zone's name, AM or PM, if one comes next.
func zoneEnd(line []byte, at int) int {
	start := at
	if start < len(line) && line[start] == ' ' {
		start++
	} else if bytes.HasPrefix(line[start:], []byte(narrowSpace)) {
		start += len(narrowSpace)
	}
	if start == len(line) {
		return at
	}
	if line[start] == '+' || line[start] == '-' {
		end := logtext.DigitsEnd(line, start+1)
		if end == start+3 && end < len(line) && line[end] == ':' && logtext.DigitsEnd(line, end+1) == end+3 {
			return end + 3
		}
		isShort := end == start+3 || end == start+2 && isLetter(line[start-1]) // +02, or GMT+2
		if (end == start+5 || isShort) && (end == len(line) || !isWordByte(line[end])) {
			return end
		}
		return at
	}
	end := start
	for end < len(line) && isLetter(line[end]) {
		end++
	}
	switch name := line[start:end]; {
	case len(name) == 1 && name[0] == 'Z', isZoneName(name) && (word{line, start, end}).next() != '=':
		return end
	case end < len(line) && line[end] == '/' && isRegion(name):
		for end < len(line) && (isWordByte(line[end]) || line[end] == '/') {
			end++
		}
		return end
	}
	return at
}

// isZoneName knows the abbreviations of the tz database. Their shape alone would not
// tell them from GET or CRIT, and a time that lost its zone would be silently wrong.
func isZoneName(name []byte) bool {
	switch string(name) {
	case "AM", "PM", "am", "pm", "UTC", "GMT",
		"ACDT", "ACST", "ADT", "AEDT", "AEST", "AKDT", "AKST", "AST", "AWST", "BRT", "BST", "CAT", "CDT", "CEST", "CET", "ChST", "CST",
		"EAT", "EDT", "EEST", "EET", "EST", "HDT", "HKT", "HST", "ICT", "IDT", "IST", "JST", "KST", "MDT", "MEST", "MET", "MSK", "MST",
		"NDT", "NST", "NZDT", "NZST", "PDT", "PKT", "PST", "SAST", "SGT", "SST", "WAT", "WEST", "WET", "WIB", "WIT", "WITA":
		return true
	}
	return false
}

func isRegion(name []byte) bool {
	switch string(name) {
	case "Africa", "America", "Asia", "Atlantic", "Australia", "Etc", "Europe", "Indian", "Pacific", "US":
		return true
	}
	return false
}
