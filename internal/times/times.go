// Package times reads, buckets and writes the times and durations in cells.
//
// Its types keep caches, so each belongs to one goroutine. The caches only save
// work: a result depends on the cell and the zone, never on earlier cells.
//
// A "wall" value is what a clock shows, counted in seconds as if it were UTC.
package times

import "cmp"

// An Instant is a Unix time. Nanos is from 0 to 999,999,999.
type Instant struct {
	Sec   int64
	Nanos int32
}

// Compare returns -1, 0 or 1 as t is before, at or after other.
func (t Instant) Compare(other Instant) int {
	if t.Sec != other.Sec {
		return cmp.Compare(t.Sec, other.Sec)
	}
	return cmp.Compare(t.Nanos, other.Nanos)
}

const (
	minute = 60
	hour   = 60 * minute
	day    = 24 * hour
)

// monthStart returns the wall time at which a month begins. Months past 12 run
// on into later years.
func monthStart(year, month int) int64 {
	// Years that start in March have their leap day last, and months whose
	// lengths repeat as 31 30 31 30 31. Counting from the year -400 keeps
	// everything positive.
	const daysTo1970 = 719468 + 146097
	months := uint64((year+400)*12 + month - 3)
	y, m := months/12, months%12
	return (int64(y*365+y/4-y/100+y/400+(153*m+2)/5) - daysTo1970) * day
}

func daysIn(year, month int) int {
	return int((monthStart(year, month+1) - monthStart(year, month)) / day)
}

// floorDiv divides x by a positive step, rounding down.
func floorDiv(x, step int64) int64 { return x/step + x%step>>63 }

// floorTo rounds x down to a multiple of step.
func floorTo(x, step int64) int64 { return floorDiv(x, step) * step }
