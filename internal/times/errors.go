package times

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/rowfold/rowfold/internal/token"
)

// refuse says why text is not read as a time, and how it could be.
func refuse(text []byte, s *stamp, v verdict) error {
	quoted, bare := token.Quote(text), unwrap(text)
	switch v {
	case impossible:
		return refuseImpossible(text)
	case dayOrMonth:
		return fmt.Errorf("%s is a kind of date that may have the day or the month first: read it with %s", quoted, s.readings(text))
	case shortYear:
		return fmt.Errorf("%s has a two-digit year: read it with %s", quoted, s.readings(text))
	case noYear:
		return fmt.Errorf("%s has no year: %s reads it in the latest year that does not put it after the input's last change", quoted, suggest(text, "%d"))
	}
	if isSerial(bare) {
		return fmt.Errorf("%s is not a time: if it is a spreadsheet's count of days, format the column as dates and export it again; "+
			"if it is seconds since 1970, read it with time(x, '%%s')", quoted)
	}
	if n := len(bare); n > 0 && token.LeadingDigits(bare) == n {
		return digitsError(bare)
	}
	return fmt.Errorf("%s is not a time; if it is meant as one, give its format with time(x, FORMAT)", quoted)
}

// A digitsError is a whole number that is no epoch. Its advice takes some work, which waits until it is shown.
type digitsError string

func (digits digitsError) Error() string {
	text, fixes := []byte(digits), []string(nil)
	formats := map[int][]string{
		4: {"%Y"}, 6: {"%Y%m", "%y%m%d", "%d%m%y", "%m%d%y"}, 8: {"%Y%m%d", "%d%m%Y", "%m%d%Y"},
		12: {"%Y%m%d%H%M", "%y%m%d%H%M%S"}, 14: {"%Y%m%d%H%M%S"},
	}
	for _, format := range formats[len(text)] {
		p, _ := NewFormatParser(format, time.UTC, time.Time{})
		if t, err := p.Parse(text); err == nil && monthStart(1700, 1) <= t.Sec && t.Sec < monthStart(2300, 1) {
			fixes = append(fixes, "time(x, '"+format+"')")
		}
	}
	if len(digits) < len("100000000") {
		fixes = append(fixes, "time(x, '%s')")
	} else if fixes == nil {
		fixes = []string{"time(x, FORMAT)"}
	}
	return fmt.Sprintf("%s is not a time, as an epoch has 9, 10, 13, 16 or 19 digits: read it with %s", token.Quote(text), strings.Join(fixes, " or "))
}

// readings suggests a format for each order in which the numbers of a date make one.
func (s *stamp) readings(text []byte) string {
	year := "%Y"
	if s.yearDigits == 2 {
		year = "%y"
	}
	var fixes []string
	add := func(fits bool, date ...string) {
		if s.monthNamed {
			date = slices.DeleteFunc(date, func(directive string) bool { return directive == "%m" })
		}
		if fits {
			fixes = append(fixes, suggest(text, date...))
		}
	}
	add(couldBeDate(s.day, s.month), "%d", "%m", year)
	add(s.unordered && couldBeDate(s.month, s.day), "%m", "%d", year)
	add(s.yearDigits == 2 && couldBeDate(s.year, s.month) && token.LeadingDigits(unwrap(text)) == 2, year, "%m", "%d")
	return strings.Join(fixes, " or ")
}

// isSerial says whether text is five digits and perhaps a fraction, as a
// spreadsheet numbers the days from 1927 to 2173.
func isSerial(text []byte) bool {
	const digits = 5
	if token.LeadingDigits(text) != digits {
		return false
	}
	rest := text[digits:]
	return len(rest) == 0 || (rest[0] == '.' || rest[0] == ',') && token.LeadingDigits(rest[1:]) == len(rest)-1
}

func refuseImpossible(text []byte) error {
	return fmt.Errorf("%s is not a time: there is no such date or time of day", token.Quote(text))
}

func refuseAbbreviation(text []byte, abbreviation string) error {
	return fmt.Errorf("%s has the zone abbreviation %q, which may mean several offsets: "+
		"pass --tz with the zone that uses it at that time, as --tz America/New_York for EST", token.Quote(text), abbreviation)
}

// suggest returns a call of time() that reads text, given the directives for
// the numbers in its date.
func suggest(text []byte, date ...string) string {
	const afterHour = 3
	numbers := slices.Concat(date, []string{"%H", "%M", "%S", "%f"})
	var format strings.Builder
	for c := (cursor{[]byte(strings.TrimSpace(string(text)))}); len(c.rest) > 0; {
		letters := len(c.letters())
		pastDate := len(numbers) <= afterHour
		switch {
		case c.atDigit() && len(numbers) > 0:
			c.number()
			format.WriteString(numbers[0])
			numbers = numbers[1:]
		case c.month() != 0:
			format.WriteString(nameDirective("%b", letters))
		case c.weekday():
			format.WriteString(nameDirective("%a", letters))
		case pastDate && c.meridiem() != 0:
			format.WriteString("%p")
		case pastDate && c.skipOffset():
			format.WriteString("%z")
		case pastDate && letters > 1:
			c.rest = c.rest[letters:]
			format.WriteString("%Z")
		default:
			format.WriteByte(c.rest[0])
			c.rest = c.rest[1:]
		}
	}
	f := strings.Join(strings.Fields(format.String()), " ") // one space reads any number of them
	if strings.Contains(f, "%p") {
		f = strings.Replace(f, "%H", "%I", 1)
	}
	return "time(x, '" + strings.Map(printable, f) + "')"
}

func (c *cursor) skipOffset() bool {
	_, ok := c.offset()
	return ok || c.word("Z")
}

// nameDirective turns the directive for a short name into that for a whole one, if need be.
func nameDirective(short string, letters int) string {
	if letters > 3 {
		return strings.ToUpper(short)
	}
	return short
}

// printable keeps a cell's control characters out of a message.
func printable(r rune) rune {
	if unicode.IsControl(r) {
		return unicode.ReplacementChar
	}
	return r
}
