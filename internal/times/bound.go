package times

import (
	"fmt"
	"strings"
	"time"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/token"
)

// A Span is all that a written time may stand for, as 2026-03 does for a month. It includes
// its Start and not its End, which are the same for an epoch or a fraction of a second.
type Span struct {
	Start, End Instant
	Unit       string // the width of a bucket that is as long, such as "month"

	// IsPeriod says that "up to" it may well mean up to its end. A time with minutes
	// is a point, unless it is the last of an hour, such as 23:59.
	IsPeriod bool
}

// IsYear says whether text is four digits that could be a year near our own.
func IsYear(text string) bool {
	return len(text) == len("2026") && token.LeadingDigits([]byte(text)) == len(text) && IsDated([]byte(text+"-01"))
}

// Spell writes a time as briefly as [ParseSpan] reads it in a zone.
func Spell(sec int64, location *time.Location) string {
	text := strings.TrimSuffix(time.Unix(sec, 0).In(location).Format("2006-01-02 15:04"), " 00:00")
	if span, err := ParseSpan(text, location); err != nil || span.Start.Sec != sec { // the clocks may show it twice
		return time.Unix(sec, 0).In(location).Format(time.RFC3339)
	}
	return text
}

// ParseSpan reads text that must be a time. It may stop at its year, its month or its hour.
func ParseSpan(text string, location *time.Location) (Span, error) {
	p, isYear := NewBoundParser(location), IsYear(text)
	if isYear {
		text += "-01"
	}
	start, err := p.Parse([]byte(text))
	span := Span{Start: start, End: start}
	s, v := readStamp(unwrap([]byte(text)), true)
	switch {
	case err != nil || v != valid || s.hasFraction:
		return span, err
	case s.clockParts > 0:
		span.End.Sec += [...]int64{hour, minute, 1}[s.clockParts-1]
		span.Unit = [...]string{"1h", "1m", "1s"}[s.clockParts-1]
		span.IsPeriod = s.clockParts == 1 || s.minute == 59 && (s.clockParts == 2 || s.second == 59)
		return span, nil
	case isYear:
		s.year, span.Unit = s.year+1, "year"
	case s.lacksDay:
		s.month, span.Unit = s.month+1, "month"
	default:
		s.day, span.Unit = s.day+1, "1d"
	}
	span.End.Sec, span.IsPeriod = p.zone.instant(s.wall()), true
	return span, nil
}

// Ago reads "now" or a duration such as 30m or "2 hours ago", and returns the time that long before now.
func Ago(text string, now time.Time) (t time.Time, ok bool) {
	if strings.HasSuffix(strings.TrimRight(text, " agoAGO"), "M") { // a month to some, and a minute to others
		return t, false
	}
	if text = strings.ToLower(strings.TrimSpace(text)); text == "now" {
		return now, true
	}
	ms, ok := TryMilliseconds([]byte(strings.TrimSuffix(text, "ago")))
	nanos, fits := ms.Mul(decimal.New(1e6, 0)).Round(0).Scaled(0)
	return now.Add(-time.Duration(nanos).Abs()), ok && fits
}

// Relative writes out now, today, yesterday or a duration with "ago" after it, as [ParseSpan] reads them.
// It also says whether the text names a day, and so means the same all day long.
func Relative(text string, location *time.Location, now time.Time) (written string, isDay, ok bool) {
	year, month, today := now.In(location).Date()
	date := func(day int) string { return time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Format(time.DateOnly) }
	switch text := strings.ToLower(strings.TrimSpace(text)); {
	case text == "today":
		return date(today), true, true
	case text == "yesterday":
		return date(today - 1), true, true
	case text != "now" && !strings.HasSuffix(text, "ago"):
		return "", false, false
	}
	t, ok := Ago(text, now)
	return t.UTC().Format("2006-01-02T15:04:05.000000000Z"), false, ok
}

// IsByClock says whether [Bound] counts text from now.
func IsByClock(text string) bool {
	_, isAgo := Ago(text, time.Time{})
	_, _, isRelative := Relative(text, time.UTC, time.Time{})
	_, isClock := TryClock([]byte(text))
	return isAgo || isRelative || isClock
}

// Bound reads one end of a period: what [ParseSpan], [Ago] or [Relative] reads, or a time of day today.
func Bound(text string, location *time.Location, now time.Time) (time.Time, error) {
	if t, ok := Ago(text, now); ok {
		return t, nil
	}
	written, _, isRelative := Relative(text, location, now)
	if _, isClock := TryClock([]byte(text)); isClock {
		written = now.In(location).Format(time.DateOnly) + " " + text
	} else if !isRelative {
		written = text
	}
	span, err := ParseSpan(written, location)
	if _, v := readStamp(unwrap([]byte(written)), true); err != nil && v != impossible && v != valid {
		err = fmt.Errorf("%q is neither a time, such as 2026-03-01, '2026-03-01 08:30', 14:00 or yesterday, nor a duration, such as 30m, 12h or 7d", text)
	}
	return time.Unix(span.Start.Sec, int64(span.Start.Nanos)), err
}
