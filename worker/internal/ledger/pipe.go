package ledger

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/rowfold/rowfold/internal/identity"
	"github.com/rowfold/rowfold/internal/saved"
	"github.com/rowfold/rowfold/internal/source"
)

// A pipe has no file to be known by, so it goes on from the longest text that it repeats.

// A Stream is an open pipe, as a source.Input is.
type Stream interface {
	Head() (head []byte, whole bool)
	Fingerprint(length int64, earlier identity.Fingerprint) (identity.Fingerprint, error)
}

// OpenPipe returns the entry to count a pipe in, or nil if it has so far only repeated what was
// counted. More says that more may come. A warning tells of a match that may be by chance.
func (l *Ledger) OpenPipe(name string, pipe Stream, more bool, now int64) (e *Entry, warning string, err error) {
	head, _ := pipe.Head()
	if len(head) == 0 {
		return nil, "", nil
	}
	start, latest := identity.OfHead(head), l.latestPipe()
	var alike []*Entry
	for _, e := range l.entries {
		if e.isCounted() && !e.open && (!e.wanted || e.Gone != 0) && (e.Counted.Distinctive() || e == latest) &&
			e.Counted.Length > 0 && start.Agrees(e.Counted.Fingerprint) {
			alike = append(alike, e)
		}
	}
	slices.SortStableFunc(alike, func(a, b *Entry) int { return cmp.Compare(a.Counted.Length, b.Counted.Length) })
	for _, known := range alike {
		got, err := pipe.Fingerprint(known.Counted.Length, known.Counted.Fingerprint)
		part := identity.Record{Fingerprint: got, Start: known.Counted.Start}
		switch {
		case errors.Is(err, source.ErrPassed):
		case err != nil:
			return nil, "", err
		case got.Equal(known.Counted.Fingerprint):
			e = known
		case got.Length >= known.Counted.Length || !got.Agrees(known.Counted.Fingerprint):
		case more || part.Distinctive():
			return nil, "", nil
		case len(known.LastLines) > 0 && len(known.LastLines) < mostLastLines: // every line of it can be compared
		case got.HasLines() && bytes.HasSuffix(head, []byte("\n")):
			return nil, name + " holds only the first few lines of " + known.describe() + ", so they are left out as counted already", nil
		}
	}
	if e == nil && latest != nil && latest.Counted.Length == 0 && len(latest.Tail) > 0 && bytes.HasPrefix(head, latest.Tail) {
		e = latest
	}
	switch {
	case e == nil || !e.Counted.HasRows() && len(e.Tail) == 0:
		if e, warning = l.afterOverlap(name, head, more); e == nil {
			return nil, warning, nil
		}
		l.entries = append(l.entries, e)
	case e.Torn:
		return nil, "", fmt.Errorf("%s repeats a text whose last line was counted before it had ended, and a pipe cannot be searched for the rest of it: name the file", name)
	case !e.Counted.Distinctive():
		warning = name + " starts with the few lines that the last pipe had, so those are left out as counted already"
	}
	e.Tracking = saved.Tracking{
		Role: saved.Pipe, Gone: now, Format: e.Format, Tail: e.Tail, Spent: e.Spent, Joined: e.Joined,
		Ending: e.Ending, Marks: e.Marks, LastLines: e.LastLines,
	}
	e.Name, e.open, e.File, e.Counted.File = name, true, File{}, identity.File{}
	return e, warning, nil
}

func (e *Entry) describe() string {
	if e.Role == saved.Pipe {
		return "an earlier pipe"
	}
	return e.Name
}

func (l *Ledger) latestPipe() (latest *Entry) {
	for _, e := range l.entries {
		if e.Role == saved.Pipe && !e.open && (latest == nil || e.Gone >= latest.Gone) {
			latest = e
		}
	}
	return latest
}

// mostCompared is how many of the latest pipes, and of the latest files, a new pipe is compared with.
const mostCompared = 8

// EarlierPipes returns the latest pipes that are not being read, and forgets the marks of the others.
func (l *Ledger) EarlierPipes() (pipes []*Entry) {
	for _, e := range slices.Backward(l.entries) {
		if e.Role != saved.Pipe || e.open {
			continue
		}
		if len(pipes) < mostCompared {
			pipes = append(pipes, e)
		} else {
			e.Marks, e.LastLines = nil, nil
		}
	}
	return pipes
}

// FileWith returns a file that is no input now, and whose last counted lines include the start of some, as after tail -n.
func (l *Ledger) FileWith(lines []byte, isLong bool, disk Disk) *Entry {
	const mostSearched = 16 << 20
	files := slices.DeleteFunc(slices.Clone(l.entries), func(e *Entry) bool {
		return e.wanted || !e.isCounted() || e.File.Path == "" || e.Counted.Packed != ""
	})
	slices.SortFunc(files, func(a, b *Entry) int { return cmp.Compare(b.Counted.Modified, a.Counted.Modified) })
	for _, e := range files[:min(len(files), mostCompared)] {
		from := max(e.Counted.Length-mostSearched, 0)
		text, err := disk.Text(e.File, from, int(e.Counted.Length-from)+len(lines)-1)
		// A long start that only begins alike is a banner, since the pipe would otherwise go on from that text.
		if at := bytes.Index(text, lines); err == nil && (at > 0 || at == 0 && !isLong) {
			return e
		}
	}
	return nil
}

// SettlePipes counts the tails of earlier pipes, once it is known that no pipe goes on from them.
func (l *Ledger) SettlePipes(c Counter) error {
	for _, e := range l.entries {
		if e.Role == saved.Pipe && !e.open {
			if len(e.Tail) > 0 {
				e.LastLines = AppendLineSums(e.LastLines, e.Tail)
			}
			if _, err := (&reading{Counter: c}).settle(e, nil); err != nil {
				return err
			}
		}
	}
	return nil
}
