package times

import (
	"fmt"
	"strings"
	"time"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/token"
)

// IsYear says whether text is four digits that could be a year near our own.
func IsYear(text string) bool {
	return len(text) == len("2026") && token.LeadingDigits([]byte(text)) == len(text) && IsDated([]byte(text+"-01"))
}

// ParseBound reads text that must be a time. It may stop at its year, its month or its hour.
func ParseBound(text string, location *time.Location) (Instant, error) {
	if IsYear(text) {
		text += "-01"
	}
	return NewBoundParser(location).Parse([]byte(text))
}

// Ago reads "now" or a duration such as 30m or "2 hours ago", and returns the time that long before now.
func Ago(text string, now time.Time) (t time.Time, ok bool) {
	if text == "now" {
		return now, true
	}
	ms, ok := TryMilliseconds([]byte(strings.TrimSuffix(strings.TrimSpace(text), "ago")))
	nanos, fits := ms.Mul(decimal.New(1e6, 0)).Round(0).Scaled(0)
	return now.Add(-time.Duration(nanos).Abs()), ok && fits
}

// Bound reads one end of a period: what [ParseBound] or [Ago] reads.
func Bound(text string, location *time.Location, now time.Time) (time.Time, error) {
	if t, ok := Ago(text, now); ok {
		return t, nil
	}
	t, err := ParseBound(text, location)
	if _, v := readStamp(unwrap([]byte(text)), true); err != nil && v != impossible && v != valid {
		err = fmt.Errorf("%q is neither a time, such as 2026-03-01 or '2026-03-01 08:30', nor a duration, such as 30m, 12h or 7d", text)
	}
	return time.Unix(t.Sec, int64(t.Nanos)), err
}
