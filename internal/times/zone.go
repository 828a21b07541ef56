package times

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"
	_ "time/tzdata" // for systems that have no zone database
)

// LoadZone returns the zone with an IANA name, or at an offset such as +05:30.
// The empty name is UTC.
func LoadZone(name string) (*time.Location, error) {
	if name == "" || isUTC([]byte(name)) {
		return time.UTC, nil
	}
	if offset, ok := parseOffset(name); ok {
		return time.FixedZone(name, int(offset)), nil
	}
	location, err := time.LoadLocation(name)
	if err != nil {
		return nil, fmt.Errorf("unknown time zone %q: give a name such as Europe/Berlin, an offset such as +05:30, UTC or local", name)
	}
	return location, nil
}

// ResolveZone replaces "local" with the name of the system's zone, so that a
// query means the same on every machine. It returns any other name as it is.
func ResolveZone(name string) (string, error) {
	if !strings.EqualFold(name, "local") {
		return name, nil
	}
	name, set := os.LookupEnv("TZ")
	if !set {
		name = "/etc/localtime"
	}
	if name = strings.TrimPrefix(name, ":"); filepath.IsAbs(name) {
		target, err := os.Readlink(name)
		if errors.Is(err, fs.ErrNotExist) {
			return "UTC", nil
		}
		_, name, set = strings.Cut(cmp.Or(target, name), "zoneinfo/")
		if !set {
			return "", errors.New("this system does not name its time zone: give --tz a name such as Europe/Berlin")
		}
	}
	return cmp.Or(strings.TrimPrefix(name, "Etc/UTC"), "UTC"), nil
}

// A zone answers questions about a time.Location in a few instructions.
//
// It cuts time into windows of twelve days, and remembers for each the offset
// and its one change, if any. So times need not be sorted to hit the cache.
type zone struct {
	location *time.Location
	always   period // the zone's only period, if isFixed
	isFixed  bool
	windows  *[windowCount]window
}

const (
	windowBits  = 20
	windowCount = 2048 // 68 years

	// margin exceeds any offset. A window looks this far past both of its ends,
	// so that a wall time finds its window just as an instant does.
	margin = day
)

// A window answers for the times in [from, from+length). It knows the offsets
// before and after change, out to a margin beyond each end.
type window struct {
	from          int64
	length        uint64
	change        int64
	before, after int32
}

// A period is a stretch of time, [from, to), with one offset. The offset may
// well be the same beyond its ends.
type period struct{ from, to, offset int64 }

func newZone(location *time.Location) zone {
	t := time.Unix(0, 0).In(location)
	if start, end := t.ZoneBounds(); start.IsZero() && end.IsZero() {
		_, offset := t.Zone()
		return zone{location: location, isFixed: true, always: period{math.MinInt64, math.MaxInt64, int64(offset)}}
	}
	return zone{location: location, windows: new([windowCount]window)}
}

// window returns the window of an instant or a wall time, and whether it must be
// loaded first. Loading it here would keep this from being inlined.
func (z *zone) window(sec int64) (w *window, stale bool) {
	w = &z.windows[sec>>windowBits&(windowCount-1)]
	return w, uint64(sec-w.from) >= w.length
}

func (z *zone) load(w *window, sec int64) {
	start := sec >> windowBits << windowBits
	from, limit := start-margin, start+1<<windowBits+margin
	change := z.nextChange(from, limit)
	to := z.nextChange(change, limit)
	// With several changes in the window, keep the one nearest to sec. No zone
	// has two that are less than two margins apart.
	for to < limit && to-sec < sec-change {
		from, change, to = change, to, z.nextChange(to, limit)
	}
	*w = window{from + margin, uint64(max(to-from-2*margin, 0)), change, z.lookUp(from), z.lookUp(min(change, to-1))}
}

func (z *zone) lookUp(sec int64) int32 {
	_, offset := time.Unix(sec, 0).In(z.location).Zone()
	return int32(offset)
}

// nextChange returns when the offset first changes after sec, or limit if that is sooner.
func (z *zone) nextChange(sec, limit int64) int64 {
	for offset := z.lookUp(sec); sec < limit && z.lookUp(sec) == offset; {
		_, end := time.Unix(sec, 0).In(z.location).ZoneBounds()
		switch {
		case end.IsZero():
			return limit
		case end.Unix() > sec:
			sec = end.Unix()
		default: // for zones given by rule, package time ends a leap year a day early
			sec = floorTo(sec, day) + day
		}
	}
	return min(sec, limit)
}

// period returns a period that holds sec.
func (z *zone) period(sec int64) period {
	if z.isFixed {
		return z.always
	}
	w, stale := z.window(sec)
	if stale {
		z.load(w, sec)
	}
	if sec < w.change {
		return period{w.from - margin, w.change, int64(w.before)}
	}
	return period{w.change, w.from + int64(w.length) + margin, int64(w.after)}
}

// instant returns when the clock shows wall. A wall time that is repeated or
// skipped is read at the offset before the change.
func (z *zone) instant(wall int64) int64 {
	if z.isFixed {
		return wall - z.always.offset
	}
	w, stale := z.window(wall)
	if stale {
		z.load(w, wall)
	}
	offset := w.after
	if wall < w.change+int64(max(w.before, w.after)) {
		offset = w.before
	}
	return wall - int64(offset)
}

// reaches returns when the clock first shows wall or jumps over it.
func (z *zone) reaches(wall int64) int64 {
	if z.isFixed {
		return wall - z.always.offset
	}
	w, stale := z.window(wall)
	if stale {
		z.load(w, wall)
	}
	if sec := wall - int64(w.before); sec < w.change {
		return sec
	}
	return max(w.change, wall-int64(w.after))
}

// abbreviated returns when the clock shows wall with an abbreviation such as
// CEST, if this zone uses it then.
func (z *zone) abbreviated(wall int64, abbreviation string) (sec int64, ok bool) {
	for _, near := range [...]int64{wall - margin, wall + margin} {
		sec = wall - z.period(near).offset
		name, offset := time.Unix(sec, 0).In(z.location).Zone()
		if strings.EqualFold(name, abbreviation) && sec+int64(offset) == wall {
			return sec, true
		}
	}
	return 0, false
}
