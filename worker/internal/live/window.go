package live

import (
	"fmt"
	"slices"
	"time"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/internal/partial"
	"github.com/rowfold/rowfold/internal/saved"
	"github.com/rowfold/rowfold/worker/internal/ledger"
)

// A window is the time buckets of one query that are kept.
type window struct {
	length time.Duration
	start  time.Time // zero until there is a bucket

	// A log keeps up if its newest rows were about as old as the clock when they came. Lag is by how much it missed.
	keepsUp bool
	lag     time.Duration

	warned bool // of rows that are dated in the future
}

// shift moves a time by so many lengths. Days are those of its zone.
func (w *window) shift(t time.Time, lengths int) time.Time {
	const day = 24 * time.Hour
	if w.length%day == 0 {
		return t.AddDate(0, 0, lengths*int(w.length/day))
	}
	return t.Add(time.Duration(lengths) * w.length)
}

// moveTo makes a bucket the newest, unless that is a move back. It stays even if it is wider than the window.
func (w *window) moveTo(newest partial.Bucket) (moved bool) {
	start := w.shift(newest.End, -1)
	if start.After(newest.Start) {
		start = newest.Start
	}
	if moved = w.start.IsZero() || start.After(w.start); moved {
		w.start = start
	}
	return moved
}

// newest returns the bucket that the window should end with, of those that the clock has reached. One
// that would move it by more than its length may be of a wrong time, so it must be borne out: two
// rows must be as late, and so must those that were written last. LastRows returns the earliest of these, if it can.
func (w *window) newest(buckets []partial.Bucket, lastRows func() (time.Time, bool)) (newest partial.Bucket, ok bool) {
	var end time.Time
	var later int64
	for _, b := range buckets {
		later += b.Rows
	}
	for i, b := range buckets {
		if i == 0 && !w.start.IsZero() {
			end = w.shift(w.start.In(b.Start.Location()), 1)
		}
		if !end.IsZero() && b.Start.After(end) && w.shift(b.End, -1).After(end) {
			if later < 2 {
				break
			} else if last, known := lastRows(); known && last.Before(b.Start) {
				break
			}
		}
		if newest, ok, later = b, true, later-b.Rows; b.End.After(end) {
			end = b.End
		}
	}
	return newest, ok
}

func queryOf(p *aggregate.Partial, i int) partial.Union { return handle.Get(p).Only(i).(partial.Union) }

// keepWindows goes on with the windows of an earlier result. It refuses to reach back to the
// buckets that those have dropped, or to drop more unless it is told to.
func (t *tracker) keepWindows(from saved.Origin) error {
	var length time.Duration
	if t.dropped = from.Window; t.dropped != nil {
		if length = t.dropped.Length; t.Window == 0 || t.Window > length {
			return fmt.Errorf("%w: its window has dropped the rows before %s: give a --window of at most %s, or start a new state",
				ErrResume, t.dropped.Start.Format(time.RFC3339), inWords(length))
		}
		t.startWindows()
		for i := range t.windows {
			if t.windows[i].start = t.dropped.Start; from.Live != nil && len(from.Live.Starts) == len(t.windows) {
				t.windows[i].start = from.Live.Starts[i]
			}
		}
	} else if from.Live != nil {
		length = from.Live.Window
	}
	if t.Window > 0 && t.Window < length && !t.Shorten {
		return fmt.Errorf("%w: its window is %s, and a shorter one would drop rows for good: add --force if that is meant", ErrResume, inWords(length))
	}
	if err := t.moveWindows(nil); err != nil {
		return err
	}
	if length == 0 && t.dropped != nil && !t.Shorten {
		return fmt.Errorf("%w: it has rows from before a window of %s, which would be dropped for good: add --force if that is meant", ErrResume, inWords(t.Window))
	}
	return nil
}

// inWords writes a length as --window takes it.
func inWords(length time.Duration) string {
	for _, unit := range []struct {
		name   string
		length time.Duration
	}{{"d", 24 * time.Hour}, {"h", time.Hour}, {"m", time.Minute}} {
		if length%unit.length == 0 {
			return fmt.Sprint(int64(length/unit.length), unit.name)
		}
	}
	return length.String()
}

func (t *tracker) startWindows() {
	if queries := len(handle.Get(t.total.Plan()).Queries()); len(t.windows) != queries {
		t.windows = slices.Repeat([]window{{length: t.Window}}, queries)
	}
}

func (t *tracker) recordWindows(origin *saved.Origin) {
	origin.Window, origin.Live.Window = t.dropped, t.Window
	for i := 0; i < len(t.windows) && len(t.windows) > 1; i++ {
		origin.Live.Starts = append(origin.Live.Starts, t.windows[i].start)
	}
}

// moveWindows drops the buckets that have fallen out of the windows, now that some inputs have been read.
func (t *tracker) moveWindows(inputs []*Input) error {
	if t.Window == 0 {
		return nil
	}
	t.startWindows()
	now, lastRows := time.Now(), t.lastRows(inputs)
	for i := range t.windows {
		w := &t.windows[i]
		buckets, err := queryOf(t.total, i).Buckets()
		if names := t.total.Plan().Names(); err != nil && len(names) > 0 {
			return fmt.Errorf("query %s: %w", names[i], err)
		} else if err != nil {
			return err
		}
		ahead := slices.IndexFunc(buckets, func(b partial.Bucket) bool { return b.Start.After(now) })
		if ahead >= 0 {
			if buckets = buckets[:ahead]; inputs != nil && !slices.ContainsFunc(t.windows, func(w window) bool { return w.warned }) {
				w.warned = true
				t.Warn("some rows are dated in the future: they are kept, but do not move the window until then; if their times are local, give --tz")
			}
		}
		newest, ok := w.newest(buckets, func() (time.Time, bool) { return lastRows(i) })
		if ok {
			w.lag = max(now.Sub(newest.End), 0)
			w.keepsUp = w.lag <= time.Minute
		}
		if ok && w.moveTo(newest) || inputs == nil { // a merged result may hold earlier buckets
			if err := t.expire(i); err != nil {
				return err
			}
		}
	}
	return nil
}

// lastRows returns a function that tells, for a query, the earliest bucket of the last two lines that were written.
func (t *tracker) lastRows(inputs []*Input) func(query int) (time.Time, bool) {
	var rows []*aggregate.Partial
	tried := false
	return func(query int) (time.Time, bool) {
		if inputs == nil {
			return time.Time{}, true // nothing new bears anything out
		}
		if !tried && len(inputs) > 0 { // of objects, only the number of rows is known
			tried = true
			last := inputs[0]
			for _, in := range inputs {
				if in.entry.Counted.Modified >= last.entry.Counted.Modified {
					last = in
				}
			}
			rows = t.trial([]*ledger.Entry{last.entry}, func(*ledger.Entry) []byte { return ledger.LastLines(last.recentLines(), 2) })
		}
		if len(rows) > 0 {
			if buckets, _ := queryOf(rows[0], query).Buckets(); len(buckets) > 0 {
				return buckets[0].Start, true
			}
		}
		return time.Time{}, false
	}
}

// recentLines returns the end of what has been counted of the input, as far as that is at hand.
func (in *Input) recentLines() []byte {
	if in.recent != nil {
		return in.recent.text
	} else if in.About().Streamed {
		return nil
	}
	counted := &in.entry.Counted
	from := max(counted.Length-recentSize, counted.Start)
	text, _ := in.Text(from, int(max(counted.Length-from, 0))) // without it, the number of rows decides
	return text
}

// followClock moves the windows of a log that is silent, if it kept up until then.
func (t *tracker) followClock() error {
	for i := range t.windows {
		if w := &t.windows[i]; w.keepsUp && !t.behind && w.moveTo(queryOf(t.total, i).BucketAt(time.Now().Add(-w.lag))) {
			if err := t.expire(i); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *tracker) expire(query int) error {
	rows, err := t.trimQuery(t.total, query)
	if rows > 0 {
		t.forgetShown()
	}
	if query == 0 {
		t.LeftOut(0, rows)
	}
	return err
}

// trim drops the buckets before the windows, and returns the most rows that any query lost.
func (t *tracker) trim(p *aggregate.Partial) (most int64, err error) {
	for i := 0; i < len(t.windows) && err == nil; i++ {
		var rows int64
		rows, err = t.trimQuery(p, i)
		most = max(most, rows)
	}
	return most, err
}

func (t *tracker) trimQuery(p *aggregate.Partial, query int) (rows int64, err error) {
	start := t.windows[query].start
	if start.IsZero() {
		return 0, nil
	}
	if rows, err = queryOf(p, query).DropBefore(start); rows > 0 {
		t.dropped = t.dropped.Narrower(&saved.Window{Start: start, Length: t.Window})
	}
	return rows, err
}
