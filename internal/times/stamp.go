package times

import (
	"bytes"

	"github.com/rowfold/rowfold/internal/token"
)

// maxTimeLength is the most bytes that a time can have, less spaces around it.
const maxTimeLength = 128

// A stamp is a written time taken apart.
type stamp struct {
	year, month, day     int
	hour, minute, second int
	nanos                int32
	offset               int64
	abbreviation         []byte // of a zone other than UTC

	mayStopEarly bool // at the month or the hour

	yearDigits int
	monthNamed bool
	unordered  bool // day and month are numbers, and either could come first
	hasOffset  bool

	// How far it goes.
	lacksDay    bool
	clockParts  int // hour, minute and second
	hasFraction bool
}

// wall returns what the clock shows. A day or month may run on into the next.
func (s *stamp) wall() int64 {
	return monthStart(s.year, s.month) + int64((s.day-1)*day+s.hour*hour+s.minute*minute+s.second)
}

// A verdict says whether a stamp names one time.
type verdict uint8

const (
	valid      verdict = iota
	unreadable         // not a time at all
	impossible         // shaped like one, but not on the calendar or clock
	dayOrMonth
	shortYear
	noYear
)

// LooksLikeTime says whether text is a date, be it one that a [Parser] reads or
// one that it finds ambiguous. Epochs and other plain numbers are not.
func LooksLikeTime(text []byte) bool {
	_, v := readStamp(unwrap(text), false)
	return v != unreadable && v != impossible
}

// IsDated says whether text is written as a month, a date or a time, even one that does not exist.
func IsDated(text []byte) bool {
	_, v := readStamp(unwrap(text), true)
	return v != unreadable
}

// StartsWithName says whether text starts as the name of a month or weekday does.
// No time starts with other letters.
func StartsWithName(text []byte) bool {
	if len(text) < 3 {
		return false
	}
	switch start := [...]byte{text[0] | 0x20, text[1] | 0x20, text[2] | 0x20}; string(start[:]) {
	case "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec", "mon", "tue", "wed", "thu", "fri", "sat", "sun":
		return true
	}
	return false
}

// parseAny reads every spelling that Parse takes.
func (p *Parser) parseAny(text []byte) (Instant, error) {
	bare := unwrap(text)
	if t, ok := parseEpoch(bare); ok {
		return t, nil
	}
	s, v := readStamp(bare, p.mayStopEarly)
	if v != valid {
		if t, ok := parseFloatEpoch(bare); ok {
			return t, nil
		}
		return Instant{}, refuse(text, &s, v)
	}
	wall := s.wall()
	switch {
	case s.hasOffset:
		return Instant{wall - s.offset, s.nanos}, nil
	case s.abbreviation == nil:
		return Instant{p.zone.instant(wall), s.nanos}, nil
	}
	sec, ok := p.zone.abbreviated(wall, string(s.abbreviation))
	if !ok {
		return Instant{}, refuseAbbreviation(text, string(s.abbreviation))
	}
	return Instant{sec, s.nanos}, nil
}

// unwrap drops the spaces and square brackets around text.
func unwrap(text []byte) []byte {
	text = bytes.TrimSpace(text)
	if n := len(text); n >= 2 && text[0] == '[' && text[n-1] == ']' {
		return text[1 : n-1]
	}
	return text
}

func readStamp(text []byte, mayStopEarly bool) (s stamp, v verdict) {
	s.mayStopEarly = mayStopEarly
	c := cursor{text}
	if len(text) > maxTimeLength || !s.read(&c) {
		return s, unreadable
	}
	return s, s.judge()
}

func (s *stamp) read(c *cursor) bool {
	if c.weekday() {
		c.oneOf(".")
		c.separator(",")
	}
	if token.LeadingDigits(c.rest) == len("20260301") {
		return s.readCompact(c) && s.readZone(c) && len(c.rest) == 0
	}
	if !s.readDate(c) {
		return false
	}
	if len(c.rest) == 0 {
		return s.yearDigits > 0
	}
	c.rest = bytes.TrimPrefix(c.rest, []byte(" - ")) // without spaces, a dash starts an offset
	c.separator("Tt,:_")
	if c.word("at") {
		c.spaces()
	}
	if !s.readClock(c) || !s.readZone(c) {
		return false
	}
	if s.yearDigits == 0 && c.atDigit() { // as ctime and git write it
		s.year, s.yearDigits = c.number()
		if s.yearDigits != 4 || !s.hasOffset && s.abbreviation == nil && !s.readZone(c) {
			return false
		}
	}
	return len(c.rest) == 0
}

// readCompact reads 20260301T080000, with or without its seconds.
func (s *stamp) readCompact(c *cursor) bool {
	date, _ := c.number()
	s.year, s.month, s.day, s.yearDigits = date/10000, date/100%100, date%100, 4
	if c.oneOf("Tt") == 0 {
		return false
	}
	digits := token.LeadingDigits(c.rest)
	if digits != 4 && digits != 6 {
		return s.readClock(c)
	}
	clock, _ := c.number()
	if digits == 6 {
		clock, s.second = clock/100, clock%100
		s.readFraction(c)
	}
	s.hour, s.minute, s.clockParts = clock/100, clock%100, digits/2
	return true
}

func (s *stamp) readFraction(c *cursor) {
	before := len(c.rest)
	s.nanos = c.fraction()
	s.hasFraction = len(c.rest) < before
}

// readDate reads a year, month and day in any order. The year may be absent.
func (s *stamp) readDate(c *cursor) bool {
	if s.readMonthName(c) {
		c.separator("-/.")
		if len(c.rest) == 4 && token.LeadingDigits(c.rest) == 4 {
			s.year, s.yearDigits = c.number()
			return s.stopAtMonth()
		}
		return s.readDay(c) && s.readYear(c, ",-/")
	}
	if token.LeadingDigits(c.rest) == 4 {
		s.year, s.yearDigits = c.number()
		separator := c.separator("-/.")
		if !s.readMonth(c) || separator == 0 && !s.monthNamed {
			return false
		}
		if len(c.rest) == 0 {
			return separator != '.' && s.stopAtMonth() // with a point it is a number
		}
		return c.separator("-/.") == separator && s.readDay(c)
	}
	start := len(c.rest)
	if !s.readDay(c) {
		return false
	}
	separator := c.separator("-/.")
	if !s.readMonth(c) {
		return false
	}
	if s.monthNamed {
		c.oneOf(".")
		return s.readYear(c, ",-/")
	}
	if separator == 0 || c.separator("-/.") != separator {
		return false
	}
	s.year, s.yearDigits = c.number()
	s.unordered = separator != '.'
	isVersion := separator == '.' && start-len(c.rest) < len("01.03.26")
	return s.yearDigits == 4 || s.yearDigits == 2 && !isVersion
}

// stopAtMonth says whether a year and a month will do for a date. Far from our
// own years they are more likely a code, such as 1234-56.
func (s *stamp) stopAtMonth() bool {
	s.day, s.lacksDay = 1, true
	return s.mayStopEarly && 1700 <= s.year && s.year < 2300
}

func (s *stamp) readMonthName(c *cursor) bool {
	s.month = c.month()
	s.monthNamed = s.month != 0
	return s.monthNamed
}

func (s *stamp) readMonth(c *cursor) bool {
	if s.readMonthName(c) {
		return true
	}
	var digits int
	s.month, digits = c.number()
	return digits == 1 || digits == 2
}

func (s *stamp) readDay(c *cursor) bool {
	var digits int
	s.day, digits = c.number()
	c.word("st", "nd", "rd", "th")
	return digits == 1 || digits == 2
}

// readYear reads the year that ends a date, unless the clock comes first.
func (s *stamp) readYear(c *cursor, separators string) bool {
	next := *c
	next.separator(separators)
	year, digits := next.number()
	isHour := digits == 1 || digits == 2 && bytes.HasPrefix(next.rest, []byte(":"))
	if digits == 0 || isHour {
		return true
	}
	*c, s.year, s.yearDigits = next, year, digits
	return digits == 2 || digits == 4
}

// readClock reads 8:30, 08:30:59.123 or 8 PM.
func (s *stamp) readClock(c *cursor) bool {
	var digits int
	if s.hour, digits = c.number(); digits != 1 && digits != 2 {
		return false
	}
	if s.clockParts = 1; c.oneOf(":") != 0 {
		s.clockParts++
		if s.minute, digits = c.number(); digits != 2 {
			return false
		}
		if c.oneOf(":") != 0 {
			if s.second, digits = c.number(); digits != 2 {
				return false
			}
			s.clockParts++
			s.readFraction(c)
		}
	}
	c.spaces()
	half := c.meridiem()
	switch {
	case half != 0 && s.hour > 12:
		return false
	case half == 'a':
		s.hour %= 12
	case half == 'p':
		s.hour = s.hour%12 + 12
	}
	return s.clockParts > 1 || half != 0 || s.mayStopEarly
}

// readZone reads what says where the clock was, if anything does.
func (s *stamp) readZone(c *cursor) bool {
	c.spaces()
	isUTC := c.utc()
	s.offset, s.hasOffset = c.offset()
	s.hasOffset = s.hasOffset || isUTC
	c.spaces()
	if name := c.letters(); len(name) >= 2 && len(name) <= 5 && name[len(name)-1] <= 'Z' {
		// Taking a misplaced PM, or EST after UTC, for a label would shift the time.
		if isUTC || c.meridiem() != 0 {
			return false
		}
		s.abbreviation, c.rest = name, c.rest[len(name):]
		c.spaces()
	}
	if s.hasOffset {
		skipRemark(c)
	}
	return true
}

// skipRemark passes what JavaScript, Java and Go add after an offset:
// "(Central European Time)", "[Europe/Paris]", "+03" again, or "m=+0.01".
func skipRemark(c *cursor) {
	if _, ok := c.offset(); ok {
		c.spaces()
	}
	for _, ends := range [...][2]string{{"(", ")"}, {"[", "]"}, {"m=", ""}} {
		if bytes.HasPrefix(c.rest, []byte(ends[0])) && bytes.HasSuffix(c.rest, []byte(ends[1])) {
			c.rest = nil
		}
	}
}

func (s *stamp) judge() verdict {
	endOfDay := s.hour == 24 && s.minute == 0 && s.second == 0 && s.nanos == 0
	switch {
	case s.hour > 23 && !endOfDay || s.minute > 59 || s.second > 60:
		return impossible
	case s.unordered && (couldBeDate(s.day, s.month) || couldBeDate(s.month, s.day)):
		return dayOrMonth
	case !couldBeDate(s.day, s.month):
		return impossible
	case s.yearDigits == 0:
		return noYear
	case s.yearDigits == 2:
		return shortYear
	case s.year == 0 || s.day > daysIn(s.year, s.month):
		return impossible
	}
	return valid
}

func couldBeDate(day, month int) bool { return day >= 1 && day <= 31 && month >= 1 && month <= 12 }
