package times

import (
	"fmt"
	"strings"
	"time"
)

// A Lag is how far before a bucket another one is. The zero Lag is one bucket.
type Lag struct {
	Seconds int64 // or
	Months  int

	// Elapsed says that it was given in hours or less, and so counts the time that passes
	// over a change of the clocks. Days and months go by the calendar.
	Elapsed bool
}

// Lag reads a length of time, written as a bucket's width is. It must be a whole number of b's buckets.
func (b *Bucket) Lag(length string) (Lag, error) {
	long, err := NewBucket(length, time.UTC)
	if err != nil {
		return Lag{}, fmt.Errorf("%q is not a length of time of up to %d years, such as '1h', '7d', 'month' or 'year'", length, maxBucketYears)
	}
	var whole bool
	switch {
	case b.months > 0:
		whole = long.months > 0 && long.months%b.months == 0
	case long.months > 0:
		whole = day%b.seconds == 0
	default:
		whole = long.seconds%b.seconds == 0
	}
	if !whole {
		return Lag{}, fmt.Errorf("%q is not a whole number of buckets, so no bucket starts that long before another", length)
	}
	unit, _ := bucketUnit(strings.TrimLeft(strings.TrimSpace(length), "0123456789 "))
	return Lag{Seconds: long.seconds, Months: long.months, Elapsed: long.months == 0 && unit < day && !b.wholeDays}, nil
}

// Before returns the start of the bucket that is a lag before the one that begins at start.
// There is none if the calendar lacks that date, or the clocks skipped it. Of a bucket
// that the clocks repeated, it is the first.
func (b *Bucket) Before(start int64, lag Lag) (earlier int64, ok bool) {
	if lag == (Lag{}) {
		return b.Start(start - 1), true
	}
	if earlier = start - lag.Seconds; lag.Elapsed && b.Start(earlier) == earlier {
		return earlier, true
	}
	from := time.Unix(b.firstWall(start)-lag.Seconds, 0).UTC()
	wall := from.AddDate(0, -lag.Months, 0)
	earlier = b.Start(b.zone.reaches(wall.Unix()))
	return earlier, wall.Day() == from.Day() && b.firstWall(earlier) == wall.Unix()
}

// firstWall returns the first wall time of the bucket that holds sec, even if the clocks skipped it.
func (b *Bucket) firstWall(sec int64) int64 {
	first, _ := b.wallBounds(sec + b.zone.period(sec).offset)
	return first
}
