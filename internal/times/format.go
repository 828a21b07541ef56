package times

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/itchyny/timefmt-go"

	"github.com/rowfold/rowfold/internal/token"
)

// A directive is one % of a strftime format, and the text before it.
type directive struct {
	before string
	flags  string // padding and width
	name   string // a letter, after any colons
}

// scanFormat checks a strftime format. It returns its directives, their letters, and the text after the last.
func scanFormat(format string) (directives []directive, letters, ending string, err error) {
	const known = "YyCgGmBbhAawuVUWedjkHlIPpMSsfZztn%c+vrFDxTXR"
	for rest := format; ; {
		before, flagged, found := strings.Cut(rest, "%")
		if !found {
			ending = before
			break
		}
		name := strings.TrimLeft(flagged, "-_^#0123456789")
		rest = strings.TrimLeft(name, ":")
		colons := len(name) - len(rest)
		if rest == "" || !strings.Contains(known, rest[:1]) || colons > 0 && rest[0] != 'z' || colons > 3 {
			return nil, "", "", fmt.Errorf("the time format %q has an unknown directive, %q", format, fmt.Sprintf("%%%.*s", colons+1, name))
		}
		directives = append(directives, directive{before, strings.TrimSuffix(flagged, name), name[:colons+1]})
		letters, rest = letters+rest[:1], rest[1:]
	}
	if letters == "" {
		return nil, "", "", fmt.Errorf("the time format %q has no directive: write it as for strftime, such as '%%Y-%%m-%%d %%H:%%M:%%S'", format)
	}
	return directives, letters, ending, nil
}

// A FormatParser reads times in one strptime format.
type FormatParser struct {
	Year int // if it is set, dates with no year are in this one

	typed   string
	format  string // as timefmt is given it
	zone    zone
	written time.Time

	hasOffset, hasZoneName, hasDay, hasYearDay, lacksYear bool
	hasLongYear                                           bool
	week                                                  string // the directive that numbers weeks, if there is one
	fixedZone                                             string // the zone that the format has as plain text, if it does
	leastDigits                                           []int  // see [parts.leastDigits]

	last     []byte // the last text that was read, if any
	lastTime Instant
}

// NewFormatParser returns a FormatParser that takes times with no offset to be in location.
// Dates with no year get the [LatestYear] for the time written, or for now if that is zero.
func NewFormatParser(format string, location *time.Location, written time.Time) (*FormatParser, error) {
	directives, letters, ending, err := scanFormat(strings.TrimSpace(format))
	if err != nil {
		return nil, err
	}
	if written.IsZero() {
		written = time.Now()
	}
	p := &FormatParser{
		typed:       format,
		zone:        newZone(location),
		written:     written.In(location),
		hasOffset:   strings.ContainsAny(letters, "zs"),
		hasZoneName: strings.ContainsAny(letters, "Z+"),
		hasDay:      strings.ContainsAny(letters, "dec+vFDx"),
		hasYearDay:  strings.Contains(letters, "j"),
		hasLongYear: strings.ContainsAny(letters, "YGFc+v"),
		lacksYear:   strings.ContainsAny(letters, "mBbhj") && !strings.ContainsAny(letters, "YyCgGsc+vFDx"),
	}
	parts := partsOf(format)
	p.fixedZone, p.leastDigits = parts.fixedZone(), parts.leastDigits()
	if i := strings.IndexAny(letters, "VUW"); i >= 0 && !p.hasDay && !p.hasYearDay {
		p.week = "%" + letters[i:i+1]
	}
	for _, d := range directives {
		p.format += d.before + "%" + d.name
	}
	// Any run of spaces reads any other, since days and hours are often padded with them.
	p.format = strings.Join(strings.FieldsFunc(p.format+ending, func(r rune) bool { return r == ' ' }), "%t")
	for strings.Contains(p.format, "%t%t") {
		p.format = strings.ReplaceAll(p.format, "%t%t", "%t")
	}
	return p, nil
}

// Parse reads text, less any spaces around it.
func (p *FormatParser) Parse(text []byte) (Instant, error) {
	text = bytes.TrimSpace(text)
	if len(text) > 0 && bytes.Equal(text, p.last) {
		return p.lastTime, nil
	}
	source := string(text)
	t, err := timefmt.ParseInLocation(source, p.format, time.UTC)
	if err != nil {
		return Instant{}, fmt.Errorf("%s does not fit the time format %q: %.60w", token.Quote(text), p.typed, errors.Unwrap(err))
	}
	if !hasDigits(text, p.leastDigits) {
		return Instant{}, fmt.Errorf("%s does not fit the time format %q: numbers that run together need their leading zeros", token.Quote(text), p.typed)
	}
	if t.Year() < 1 || t.Year() > 9999 {
		return Instant{}, refuseImpossible(text)
	}
	if p.hasLongYear && t.Year() < 1000 && !strings.Contains(source, fmt.Sprintf("%04d", t.Year())) {
		return Instant{}, fmt.Errorf("%s does not fit the time format %q: %%Y is a year of four digits, and %%y one of two", token.Quote(text), p.typed)
	}
	if p.lacksYear {
		t = p.inLatestYear(source, t)
	}
	if p.overranMonth(source, t) || p.overranYear(source, t) {
		return Instant{}, refuseImpossible(text)
	}
	sec, ok := p.place(t)
	if !ok {
		name, _ := t.Zone()
		return Instant{}, refuseAbbreviation(text, cmp.Or(p.fixedZone, name))
	}
	p.last, p.lastTime = append(p.last[:0], text...), Instant{sec, int32(t.Nanosecond())}
	return p.lastTime, nil
}

// override reads text again with more after it, which replaces what it said of the same things.
func (p *FormatParser) override(text, more, format string) time.Time {
	t, _ := timefmt.ParseInLocation(text+"|"+more, p.format+"|"+format, time.UTC)
	return t
}

// inLatestYear gives a year to t, which timefmt has put in 1900.
func (p *FormatParser) inLatestYear(text string, t time.Time) time.Time {
	_, month, dayOfMonth := t.Date()
	if p.hasYearDay || dayOfMonth == 1 { // it may be 29 February, which 1900 lacks, or follow a leap second
		_, month, dayOfMonth = p.override(text, "2004 00", "%Y %S").Date()
		if p.hasYearDay && month == time.December && dayOfMonth == 31 { // day 366 needs a leap year
			month, dayOfMonth = time.February, 29
		}
		return p.override(text, strconv.Itoa(cmp.Or(p.Year, LatestYear(month, dayOfMonth, p.written))), "%Y")
	}
	return t.AddDate(cmp.Or(p.Year, LatestYear(month, dayOfMonth, p.written))-t.Year(), 0, 0)
}

// overranMonth says whether t comes from a day past the end of its month or year:
// timefmt reads 30 February as early March. In a long month and year, the day is as typed.
func (p *FormatParser) overranMonth(text string, t time.Time) bool {
	if t.Day() > 4 || !p.hasDay && !p.hasYearDay {
		return false
	}
	typed := p.override(text, "2004 01 00", "%Y %m %S")
	dayOf := time.Time.YearDay
	if p.hasDay {
		dayOf = time.Time.Day
	}
	beforeLeapSecond := t.Add(-time.Second)
	return dayOf(typed) != dayOf(t) && dayOf(typed) != dayOf(beforeLeapSecond)
}

// overranYear says whether t comes from a week that its year does not have.
func (p *FormatParser) overranYear(text string, t time.Time) bool {
	if p.week == "" {
		return false
	}
	year := t.Year()
	if p.week == "%V" {
		year, _ = t.ISOWeek()
	}
	return year > p.override(text, "26", p.week).Year()
}

// place returns the Unix time of t, which was read in UTC for want of an offset.
func (p *FormatParser) place(t time.Time) (sec int64, ok bool) {
	if p.hasOffset {
		return t.Unix(), true
	}
	name, offset := t.Zone()
	wall := t.Unix() + int64(offset)
	if p.fixedZone != "" {
		name = p.fixedZone
	} else if !p.hasZoneName {
		return p.zone.instant(wall), true
	}
	if offset, ok := parseOffset(name); ok || isUTC([]byte(name)) {
		return wall - offset, true
	}
	return p.zone.abbreviated(wall, name)
}
