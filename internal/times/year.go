package times

import "time"

// LatestYear returns the year of a date that was written without one, no later than
// a given time: the latest that has such a date and does not put it after that time.
// A day is allowed for, as the writer's clock may be ahead or in another zone.
func LatestYear(month time.Month, dayOfMonth int, written time.Time) int {
	limit := written.AddDate(0, 0, 1)
	year := limit.Year()
	if month > limit.Month() || month == limit.Month() && dayOfMonth > limit.Day() {
		year--
	}
	for month == time.February && dayOfMonth == 29 && daysIn(year, 2) < 29 {
		year--
	}
	return year
}
