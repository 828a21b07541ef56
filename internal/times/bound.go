package times

import (
	"fmt"
	"strings"
	"time"

	"github.com/rowfold/rowfold/aggregate/decimal"
)

// Ago reads a duration such as 30m or "2 hours ago", and returns the time that long before now.
func Ago(text string, now time.Time) (t time.Time, ok bool) {
	ms, ok := TryMilliseconds([]byte(strings.TrimSuffix(strings.TrimSpace(text), "ago")))
	nanos, fits := ms.Mul(decimal.New(1e6, 0)).Round(0).Scaled(0)
	return now.Add(-time.Duration(nanos).Abs()), ok && fits
}

// Bound reads one end of a period: a time, which may stop at its month or hour, or what [Ago] reads.
func Bound(text string, location *time.Location, now time.Time) (time.Time, error) {
	if t, ok := Ago(text, now); ok {
		return t, nil
	}
	t, err := NewBoundParser(location).Parse([]byte(text))
	if _, v := readStamp(unwrap([]byte(text)), true); err != nil && v != impossible && v != valid {
		err = fmt.Errorf("%q is neither a time, such as 2026-03-01 or '2026-03-01 08:30', nor a duration, such as 30m, 12h or 7d", text)
	}
	return time.Unix(t.Sec, int64(t.Nanos)), err
}
