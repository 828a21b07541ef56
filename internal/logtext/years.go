package logtext

import (
	"cmp"
	"time"

	"github.com/rowfold/rowfold/internal/times"
)

// Years gives a year to dates that have none.
type Years struct {
	Year    int       // if it is zero, the latest that does not put a date after Written
	Written time.Time // if it is zero, the present
}

// Of returns the year of a date.
func (y Years) Of(month time.Month, day int) int {
	return cmp.Or(y.Year, times.LatestYear(month, day, cmp.Or(y.Written, time.Now())))
}
