package times

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rowfold/rowfold/internal/token"
)

// This file finds the slips in a format that would give a wrong time and no error.

// The parts of a time, each as the directives that stand for it.
const (
	yearLetters    = "Yy"
	isoYearLetters = "Gg"
	monthLetters   = "mbBh"
	dayLetters     = "de"
	weekLetters    = "VUW"
	weekdayLetters = "aAuw"
	hourLetters    = "HkIl"
)

// spellOut replaces the directives that stand for several others.
var spellOut = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer("%%", "%%", "%F", "%Y-%m-%d", "%D", "%m/%d/%y", "%x", "%m/%d/%y", "%v", "%e-%b-%Y", "%T", "%H:%M:%S", "%X", "%H:%M:%S",
		"%R", "%H:%M", "%r", "%I:%M:%S %p", "%c", "%a %b %e %H:%M:%S %Y", "%+", "%a %b %e %H:%M:%S %Z %Y")
})

// parts are the directives of a format, each for one part of a time.
type parts struct {
	directives []directive // the last has no name, and holds the text that ends the format
	letters    string
}

// partsOf returns no parts for a format that is not valid.
func partsOf(format string) parts {
	directives, letters, ending, _ := scanFormat(spellOut().Replace(format))
	return parts{append(directives, directive{before: ending}), letters}
}

func (p parts) has(letters string) bool { return strings.ContainsAny(p.letters, letters) }

// CheckForReading returns an error if the parts of a format cannot make up one time.
func CheckForReading(format string) error {
	p := partsOf(format)
	return slipIn(format, p.mixedUp(true), p.incomplete())
}

// CheckForWriting returns an error if a format has a likely slip. It may leave parts out, as '%b %H' does.
func CheckForWriting(format, zone string) error {
	p, falseZone := partsOf(format), ""
	if name := p.fixedZone(); isUTC([]byte(name)) && !isUTC([]byte(strings.TrimPrefix(zone, "Etc/"))) {
		falseZone = fmt.Sprintf("would put %s after times of %s: write %%z or %%Z, or leave out --tz", name, zone)
	}
	return slipIn(format, p.mixedUp(false), falseZone)
}

func slipIn(format string, slips ...string) error {
	for _, slip := range slips {
		if slip != "" {
			return fmt.Errorf("the time format %q %s", format, slip)
		}
	}
	return nil
}

// mixedUp says which directive has been taken for another that is much like it, if any has.
func (p parts) mixedUp(isRead bool) string {
	const monthOrMinute = "%m is the month, and %M the minute"
	for i, d := range p.directives[1:] {
		switch last := p.directives[i].name; {
		case d.before != ":":
		case strings.Contains(hourLetters, last) && d.name == "m":
			return "has the month after the hour: " + monthOrMinute
		case last == "M" && d.name == "s":
			return "has the epoch after the minute: %s is seconds since 1970, and %S the second"
		}
	}
	switch {
	case p.has("M") && !p.has(hourLetters) && p.has(yearLetters+monthLetters+dayLetters):
		return "has a date and a minute, but no hour: " + monthOrMinute
	case p.has(yearLetters) && p.has(dayLetters) && !p.has(monthLetters):
		return "has a year and a day, but no month: " + monthOrMinute + "; %j is the day of the year"
	case strings.Count(p.letters, "m") > 1 && p.has(hourLetters) && !p.has("M"):
		return "has the month twice: " + monthOrMinute
	case p.has("Il") && !p.has("pP") && (p.has(dayLetters) || isRead):
		return "has an hour of 12, but no %p for AM or PM: %H is the hour of 24"
	case p.has("V") && p.has(yearLetters) && !p.has(isoYearLetters+monthLetters+"j"):
		return "has an ISO week in a calendar year, which is wrong around New Year: the year of %V is %G"
	case p.has(isoYearLetters) && !p.has("V"+yearLetters) && p.has(monthLetters+dayLetters+"jUW"):
		return "has the year of ISO weeks, which is wrong around New Year: the calendar's is %Y"
	}
	return ""
}

// incomplete says which part is needed to read the others, if one is absent.
func (p parts) incomplete() string {
	hasDay := p.has(dayLetters + weekLetters + "js")
	switch {
	case strings.Count(p.letters, "M") > 1:
		return "has the minute twice: %m is the month"
	case p.has("S") && !p.has("M") && p.has(hourLetters+dayLetters):
		return "has a second, but no minute, which is %M"
	case p.has(hourLetters) && p.has(yearLetters+monthLetters) && !hasDay:
		return "has an hour, but no day, which is %d"
	case p.has(weekdayLetters) && !hasDay:
		return "has a weekday, but no date or week that it is in"
	}
	return ""
}

var zoneText = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[.,:\d]* *[(\[]?(?:(?:UTC|GMT)?([+-]\d\d:?\d\d)|(Z|UTC|[A-Z]{1,4}T))\b`)
})

// fixedZone returns the offset or the name of a zone that a format has as plain text after its clock, such as Z.
func (p parts) fixedZone() string {
	if p.has("zZs") {
		return ""
	}
	for i, d := range p.directives[1:] {
		if found := zoneText().FindStringSubmatch(d.before); found != nil && strings.ContainsAny(p.letters[:i+1], hourLetters) {
			return found[1] + found[2]
		}
	}
	return ""
}

// leastDigits returns how many digits each run of them must have, or nil if no numbers of the format run together.
// A number that stands alone needs no padding, but timefmt would read 130 by %H%M as 13:00.
func (p parts) leastDigits() (runs []int) {
	together := 0 // the width of the run so far
	for _, d := range p.directives {
		width := 0
		switch d.name {
		case "Y", "G":
			width = 4
		case "j":
			width = 3
		case "y", "g", "m", "d", "H", "I", "M", "S", "V", "U", "W":
			width = 2
		}
		switch {
		case width == 0:
			together = 0
		case together == 0 || strings.Trim(d.before, "0123456789") != "":
			together, runs = width, append(runs, 1)
		default:
			together += width
			runs[len(runs)-1] = together
		}
	}
	if len(runs) == 0 || slices.Max(runs) == 1 {
		return nil
	}
	return runs
}

// hasDigits says whether text has runs of at least so many digits, in this order.
func hasDigits(text []byte, runs []int) bool {
	for len(text) > 0 && len(runs) > 0 {
		digits := token.LeadingDigits(text)
		if digits >= runs[0] {
			runs = runs[1:]
		}
		text = text[max(digits, 1):]
	}
	return len(runs) == 0
}
