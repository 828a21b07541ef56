package times

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// A Bucket cuts time into pieces of one width by a zone's wall clock.
type Bucket struct {
	// Every second in [from, from+length) is in the bucket that begins at start.
	from   int64
	length uint64
	start  int64

	seconds   int64 // the width, or
	months    int
	wholeDays bool
	zone      zone
}

const (
	// origin, Monday 2000-01-03, starts a bucket of any number of seconds.
	origin = 10959 * day

	maxBucketYears = 100
)

// NewBucket returns buckets of a width such as 10s, 5m, 1h, 1d, week, month,
// quarter, year or "6 months".
func NewBucket(width string, location *time.Location) (*Bucket, error) {
	trimmed := strings.TrimSpace(width)
	unit := strings.TrimLeft(trimmed, "0123456789")
	count := uint64(1)
	if digits := strings.TrimSuffix(trimmed, unit); digits != "" {
		count, _ = strconv.ParseUint(digits, 10, 32) // too many give the largest, which is refused below
	}
	seconds, months := bucketUnit(strings.TrimSpace(unit))
	b := &Bucket{seconds: seconds * int64(count), months: months * int(count), zone: newZone(location)}
	b.wholeDays = b.seconds%day == 0
	switch {
	case b.seconds == 0 && b.months == 0:
		return nil, fmt.Errorf("%q is not a bucket width: use a whole number of s, m, h or d, as in '5m', or week, month, quarter or year", width)
	case b.seconds > maxBucketYears*366*day || b.months > maxBucketYears*12:
		return nil, fmt.Errorf("%q is over the limit of %d years on a bucket's width", width, maxBucketYears)
	}
	return b, nil
}

func bucketUnit(unit string) (seconds int64, months int) {
	if unit == "M" || strings.EqualFold(unit, "ms") {
		return 0, 0 // M is a month to some and a minute to others; ms is no plural
	}
	unit = strings.ToLower(unit)
	if len(unit) > 1 {
		unit = strings.TrimSuffix(unit, "s")
	}
	switch unit {
	case "s", "sec", "second":
		return 1, 0
	case "m", "min", "minute":
		return minute, 0
	case "h", "hr", "hour":
		return hour, 0
	case "d", "day":
		return day, 0
	case "w", "week":
		return 7 * day, 0
	case "mo", "month":
		return 0, 1
	case "q", "quarter":
		return 0, 3
	case "y", "year":
		return 0, 12
	}
	return 0, 0
}

// Start returns the start of the bucket that holds sec.
func (b *Bucket) Start(sec int64) int64 {
	if uint64(sec-b.from) >= b.length {
		b.find(sec)
	}
	return b.start
}

// Next returns the start of the bucket after the one that begins at start.
func (b *Bucket) Next(start int64) int64 {
	for sec := start; ; sec = b.from + int64(b.length) {
		if next := b.Start(sec); next > start {
			return next
		}
	}
}

// find makes the bucket that holds sec the remembered one.
func (b *Bucket) find(sec int64) {
	p := b.zone.period(sec)
	first, end := b.wallBounds(sec + p.offset)
	b.from = max(first-p.offset, p.from)
	b.length = uint64(min(end-p.offset, p.to) - b.from)
	if b.wholeDays { // a date is one bucket, even if its midnight comes twice
		b.start = b.zone.reaches(first)
		return
	}
	// A shorter bucket starts whenever the clock shows its first second, or
	// jumps into it from outside.
	for first-p.offset < p.from {
		earlier := b.zone.period(p.from - 1)
		if wall := p.from - 1 + earlier.offset; wall < first || wall >= end {
			break
		}
		p = earlier
	}
	b.start = max(first-p.offset, p.from)
}

// wallBounds returns the wall times [first, end) that share a bucket with wall.
func (b *Bucket) wallBounds(wall int64) (first, end int64) {
	if b.months == 0 {
		first = origin + floorTo(wall-origin, b.seconds)
		return first, first + b.seconds
	}
	year, month, _ := time.Unix(wall, 0).UTC().Date()
	since2000 := int(floorTo(int64((year-2000)*12+int(month)-1), int64(b.months)))
	return monthStart(2000, 1+since2000), monthStart(2000, 1+since2000+b.months)
}
