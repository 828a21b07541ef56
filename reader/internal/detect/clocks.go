package detect

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/logtext"
	"github.com/rowfold/rowfold/internal/times"
	"github.com/rowfold/rowfold/reader/internal/format"
)

// planTimes gives the layout what it takes to complete the times of a log, if the query
// has any use for that. Where it has none, inputs of any age can share a compiled plan.
func (d *detector) planTimes() {
	l := &d.reading.Layout
	wantsTime := slices.ContainsFunc(d.needs.Fields, func(f field.Field) bool { return strings.EqualFold(f.Flat(), "time") })
	mayLackYear := l.Uses(format.Syslog) || l.Format == format.App
	if l.Year = d.hints.Year; l.Year == 0 && (mayLackYear && (wantsTime || d.needs.Explore) || d.needs.TimeFormats) {
		l.Written = d.Modified.UTC().Truncate(24 * time.Hour)
	}
	if !wantsTime {
		return
	}
	if (l.Uses(format.CRI) || l.Uses(format.Timestamps)) && l.Format != format.Lines {
		d.checkRuntimeClock(l)
	}
	if mayLackYear {
		for _, t := range d.sampleTimes(*l, time.UTC, 1) {
			l.FirstMonth = logtext.MonthOf(t.Year(), t.Month())
		}
	}
}

// checkRuntimeClock takes the container runtime's times, which are in UTC, where the records'
// own all differ from them by the offset of some zone.
func (d *detector) checkRuntimeClock(l *format.Layout) {
	const step, delay = 15 * time.Minute, 10 * time.Second
	zone, err := time.LoadLocation(d.needs.Zone)
	if err != nil {
		return
	}
	outer := *l
	outer.RuntimeOwnsTime = true
	own, runtimes := d.sampleTimes(*l, zone, sampleLines), d.sampleTimes(outer, zone, sampleLines)
	if len(own) != len(runtimes) {
		return
	}
	var offset time.Duration
	for i := range own {
		gap := own[i].Sub(runtimes[i])
		if gap == 0 { // the record has no time of its own
			continue
		}
		if offset = cmp.Or(offset, gap.Round(step)); offset == 0 || offset.Abs() > 24*time.Hour || (gap-offset).Abs() > delay {
			return
		}
	}
	if l.RuntimeOwnsTime = offset != 0; l.RuntimeOwnsTime {
		d.note("time is the container runtime's, as the records' own times differ from it by %s, and so are in another zone", offset.Abs())
	}
}

// sampleTimes returns up to so many of the first times that can be read.
func (d *detector) sampleTimes(l format.Layout, zone *time.Location, most int) (found []time.Time) {
	parser := times.NewParser(zone)
	scanSample(l, []field.Field{timeField}, d.logSample(), func(b *batch.Batch) {
		for row := 0; row < b.Rows() && len(found) < most; row++ {
			if t, err := parser.Parse(b.Columns[0].Cell(row)); err == nil {
				found = append(found, time.Unix(t.Sec, int64(t.Nanos)).UTC())
			}
		}
	})
	return found
}
