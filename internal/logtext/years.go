package logtext

import (
	"cmp"
	"errors"
	"time"

	"github.com/rowfold/rowfold/internal/times"
)

var (
	errTwoYears = errors.New("the log goes on over New Year, so --year cannot be that of all its dates: " +
		"leave it out, and they count back from the file's last change, which touch -d sets")
	errLateChange = errors.New("the log's dates have no year, and counting back from its last change puts this one long before the first: " +
		"give --year, or cut the log in parts of under a year")
)

// A YearMonth counts months from the year zero.
type YearMonth int

// MonthOf returns the YearMonth of a date.
func MonthOf(year int, month time.Month) YearMonth { return YearMonth(12*year + int(month) - 1) }

// Years gives a year to dates that have none.
type Years struct {
	Year    int       // if it is zero, the latest that does not put a date after Written
	Written time.Time // if it is zero, the present
	First   YearMonth // of the log's first record, or zero
}

// Of returns the year of a date. A log runs forward, so the year is wrong if it puts the date far before the
// first record. Some way back is allowed, as in rotated files that were joined with the newest first.
func (y Years) Of(month time.Month, day int) (year int, err error) {
	const halfYear = 6
	year = cmp.Or(y.Year, times.LatestYear(month, day, cmp.Or(y.Written, time.Now())))
	switch back := y.First - MonthOf(year, month); {
	case y.Year != 0 && (back >= halfYear || month == time.January && back > 1):
		err = errTwoYears
	case y.Year == 0 && back >= halfYear && MonthOf(year, time.December) < y.First:
		err = errLateChange
	}
	return year, err
}
