package times

import (
	"bytes"
	"fmt"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/token"
)

// Clock reads a time of day with no date, such as 8:05, 08:05:30.5 or 8:05 PM, as
// seconds since midnight. The hours may pass 23, as they do on a stopwatch.
func Clock(text []byte) (decimal.Decimal, error) {
	seconds, ok := TryClock(text)
	if !ok {
		return seconds, fmt.Errorf("%s is not a time of day; strftime(x, '%%T') gives that of a time", token.Quote(text))
	}
	return seconds, nil
}

// TryClock is Clock without the cost of wording an error.
func TryClock(text []byte) (seconds decimal.Decimal, ok bool) {
	var s stamp
	c := cursor{bytes.TrimSpace(text)}
	if !s.readClock(&c) || len(c.rest) > 0 || s.minute > 59 || s.second > 60 {
		return seconds, false
	}
	whole := int64(s.hour*hour + s.minute*minute + s.second)
	return decimal.New(whole*1e9+int64(s.nanos), 9), true
}
