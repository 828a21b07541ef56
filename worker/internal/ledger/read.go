package ledger

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/fault"
	"github.com/rowfold/rowfold/internal/identity"
	"github.com/rowfold/rowfold/internal/saved"
)

// A Counter adds lines to the result that a ledger accounts for.
type Counter interface {
	// Count counts the whole records of some entries from their offsets on, in order. It calls
	// Advance, and clears Unread or sets Deferred. It may stop short only in a file that is not compressed.
	Count(entries []*Entry) error

	// CountRecord counts a text that starts with the entry's tail.
	CountRecord(e *Entry, text []byte) error

	// Rest returns how many bytes at the start of next finish the record that a text begins,
	// which starts with the entry's tail. If that cannot be told yet, it returns false.
	Rest(e *Entry, text, next []byte) (n int, known bool)

	Warn(message string)
}

// Read has every line counted that the last update found, in the order of writing.
// After an error the ledger still accounts for what was counted.
func (l *Ledger) Read(disk Disk, c Counter) error {
	r := &reading{disk: disk, Counter: c}
	for _, generations := range l.logsWith(func(e *Entry) bool { return e.Unread && !e.Deferred || len(e.Tail) > 0 }) {
		if err := r.readLog(generations); err != nil {
			return err
		}
	}
	return r.flush()
}

// logsWith returns the generations of each log that has such an entry. The logs are in the
// order in which they were named, but those that are named alike in the order of writing.
func (l *Ledger) logsWith(test func(*Entry) bool) [][]*Entry {
	byLog := map[string][]*Entry{}
	isOfALog := func(e *Entry) bool { return e.isCounted() && e.Role != saved.Pipe }
	for _, e := range l.entries {
		if isOfALog(e) && (e.wanted || e.Gone != 0) && test(e) {
			byLog[e.Log] = nil
		}
	}
	if len(byLog) == 0 {
		return nil
	}
	for _, e := range l.entries {
		if _, chosen := byLog[e.Log]; chosen && isOfALog(e) {
			byLog[e.Log] = append(byLog[e.Log], e)
		}
	}
	names := slices.SortedFunc(maps.Keys(byLog), func(a, b string) int { return cmp.Or(l.rank[a]-l.rank[b], cmp.Compare(a, b)) })
	logs, places := make([][]*Entry, len(names)), map[string][]int{}
	for i, name := range names {
		slices.SortStableFunc(byLog[name], func(a, b *Entry) int { return a.Generation - b.Generation })
		like := filepath.Dir(name) + "/" + shape(twinName(filepath.Base(name)))
		places[like] = append(places[like], i)
	}
	written := func(place int) int64 {
		generations := byLog[names[place]]
		return generations[len(generations)-1].Counted.Modified
	}
	for _, alike := range places {
		for i, from := range slices.SortedStableFunc(slices.Values(alike), func(a, b int) int { return cmp.Compare(written(a), written(b)) }) {
			logs[alike[i]] = byLog[names[from]]
		}
	}
	return logs
}

// A reading is a call of Read.
type reading struct {
	Counter
	disk    Disk
	waiting []*Entry        // to be counted together
	due     map[*Entry]bool // their tails are counted even if they may go on
}

func (r *reading) flush() error {
	entries := r.waiting
	if r.waiting = nil; len(entries) == 0 {
		return nil
	}
	return r.Count(entries)
}

func (r *reading) readLog(generations []*Entry) error {
	for i, e := range generations {
		later := generations[i+1:]
		if i > 0 {
			e.Earlier = generations[i-1]
		}
		packed := e.Counted.Packed != ""
		e.Finished = packed && (e.Finished || len(later) == 0)
		// A writer may have finished its line and moved on since the listing.
		again := len(e.Tail) > 0 && !packed && len(later) > 0 && later[len(later)-1].Unread
		if e.Gone == 0 && e.wanted && (e.Unread && !e.Deferred || again) {
			if ready, err := r.skipTornLine(e); err != nil {
				return err
			} else if ready {
				r.waiting = append(r.waiting, e)
			}
		}
		if e.Gone == 0 && (len(later) == 0 && (!packed || e.Unread) || e.Finished && e.Unread) {
			continue // nothing waits for its tail
		}
		if e.Unread || len(e.Tail) > 0 {
			if err := r.flush(); err != nil {
				return err
			}
		}
		if e.Unread && !e.Deferred && e.Gone == 0 {
			return nil // there is more of it to come first
		}
		if goOn, err := r.settle(e, later); err != nil || !goOn {
			return err
		}
	}
	return nil
}

// skipTornLine passes over the rest of a line that was counted before it had ended, and says whether there is more to read.
func (r *reading) skipTornLine(e *Entry) (more bool, err error) {
	if !e.Torn {
		return true, nil
	}
	rest, err := r.disk.Text(e.File, e.Offset(), batch.MaxRecord)
	if err != nil {
		return false, err
	}
	rest, _, ended := bytes.Cut(rest, []byte("\n"))
	if e.Unread = ended; !ended {
		return false, nil
	}
	if len(bytes.TrimSpace(rest)) > 0 {
		r.Warn(fmt.Sprintf("%s went on after its last line had been counted as a row: the rest of that line, %.60q, is left out", e.Name, rest))
	}
	if e.Joined == e.Offset() { // all of it so far went on from the generation before
		e.Joined += int64(len(rest) + 1)
	}
	e.spend(int64(len(rest)+1), false)
	return true, nil
}

// spend notes that some bytes after the entry's offset were counted apart from the rest.
func (e *Entry) spend(n int64, torn bool) {
	e.Spent, e.Torn, e.Tail = e.Spent+n, torn, nil
	e.carried, e.Refusal = nil, nil
}

// settle counts an entry's tail if its record can get no longer, together with whatever of
// the later generations finishes it. It says whether those can be read now.
func (r *reading) settle(e *Entry, later []*Entry) (goOn bool, err error) {
	if e.carried = nil; len(e.Tail) == 0 {
		return true, nil
	}
	isDone := e.Gone != 0 || e.Counted.Packed != ""
	text, ended, lengths := slices.Clip(e.Tail), false, make([]int, 0, len(later))
	gap, sound := e.Gap, len(text) // so much of the text comes before any gap
	for _, next := range later {
		if next.Offset() > 0 { // the log had moved on before this tail was written
			if !isDone {
				return true, nil
			}
			ended = true
			break
		}
		var rest []byte
		if rest, ended, err = r.restIn(next, e, text); err != nil {
			return false, err
		}
		if len(rest) > 0 && !gap {
			e.carried, e.carriedAt, sound = slices.Concat(e.carried, rest), next.Counted.Modified, sound+len(rest)
		}
		if text, lengths = append(text, rest...), append(lengths, len(rest)); ended {
			break
		}
		gap = gap || next.Gap
	}
	if last := append([]*Entry{e}, later...)[len(later)]; !ended && !r.due[e] && last.Gone == 0 && last.Counted.Packed == "" {
		return false, nil
	}
	if err := r.countUpTo(sound, e, text); err != nil {
		return false, err
	}
	at := len(e.Tail)
	e.spend(int64(at), text[at-1] != '\n')
	for i, n := range lengths {
		if at += n; n > 0 {
			later[i].spend(int64(n), text[at-1] != '\n')
			later[i].Joined = int64(n)
		}
	}
	return true, nil
}

// countUpTo counts a record that has a gap at some offset, or none if that is its end.
// The halves may be of two records, and would then make a row that nobody wrote.
func (r *reading) countUpTo(gap int, e *Entry, text []byte) error {
	if gap == len(text) {
		return r.CountRecord(e, text)
	}
	whole := 0
	if text[gap-1] == '\n' {
		whole = gap
	}
	r.Warn(fmt.Sprintf("%s ends within a record, and lines may be missing after it, so the two are not joined: %.60q is left out", e.Name, text[whole:]))
	if whole == 0 {
		return nil
	}
	return r.CountRecord(e, text[:whole])
}

// restIn returns the start of a generation that goes on with a text, and whether that ends its record.
func (r *reading) restIn(next, e *Entry, text []byte) (rest []byte, ended bool, err error) {
	for most := identity.HeadSize; ; most *= 32 {
		if rest = next.Tail; next.Gone == 0 && next.Size > 0 {
			rest, err = r.start(next, most)
		}
		if errors.Is(err, io.ErrUnexpectedEOF) { // that is reported when it is counted
			return nil, true, nil
		} else if err != nil || len(rest) == 0 {
			return nil, false, err
		}
		if n, known := r.Rest(e, text, rest); known {
			return rest[:n], true, nil
		} else if len(rest) != most || most >= batch.MaxRecord { // beyond that it is a bad row
			return rest, len(rest) >= batch.MaxRecord, nil
		}
	}
}

// start returns the start of an entry's file, unless that has been truncated and written again since it was listed.
func (r *reading) start(e *Entry, most int) ([]byte, error) {
	text, err := r.disk.Text(e.File, 0, most)
	if known := e.Text(); err == nil && known.Length <= identity.HeadSize && !identity.OfHead(text[:min(int(known.Length), len(text))]).Equal(known) {
		err = fmt.Errorf("%s: %w", e.Name, fault.ErrChanged)
	}
	return text, err
}

// Quiet is how long a file must be left alone for its tail to be shown as a row.
const Quiet = time.Minute

// Unfinished returns the entries whose tails are likely to be all of their records. They
// belong in a result that is shown, but not in one that is saved, since they may yet go on.
func (l *Ledger) Unfinished(now int64) (likely, others []*Entry) {
	for _, e := range l.entries {
		switch {
		case len(e.Tail) == 0:
		case len(e.carried) > 0 && now-e.carriedAt < int64(Quiet):
			others = append(others, e)
		case e.Tail[len(e.Tail)-1] == '\n', e.Role == saved.Pipe && !e.open, e.Role == saved.Rotated && !e.Cut, now-e.Counted.Modified >= int64(Quiet):
			likely = append(likely, e)
		default:
			others = append(others, e)
		}
	}
	return likely, others
}

// CountUnfinished counts the likely tails as they are, for a reader that will not come back for the rest.
func (l *Ledger) CountUnfinished(disk Disk, c Counter, now int64) error {
	r := &reading{disk: disk, Counter: c, due: map[*Entry]bool{}}
	likely, _ := l.Unfinished(now)
	for _, e := range likely {
		r.due[e] = true
	}
	logs := l.logsWith(func(e *Entry) bool { return r.due[e] })
	for _, e := range likely {
		if e.Role == saved.Pipe {
			logs = append(logs, []*Entry{e})
		}
	}
	for _, generations := range logs {
		for i, e := range generations {
			if !r.due[e] {
				continue
			}
			if _, err := r.settle(e, generations[i+1:]); err != nil {
				return err
			}
		}
	}
	return nil
}

// Record returns the tail, and what there is of its record in later generations.
func (e *Entry) Record() []byte { return slices.Concat(e.Tail, e.carried) }

// Retry has the entries that were deferred read again.
func (l *Ledger) Retry() {
	for _, e := range l.entries {
		e.Deferred = false
	}
}
