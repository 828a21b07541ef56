// Package ledger keeps account of which lines of which logs a result has counted, whatever
// has been done to their files since. It sees files only through a [Disk].
//
// Three rules decide everything:
//
//   - A file that exists is itself. Content only tells where the text of a file that
//     vanished, shrank or was replaced has gone, and each such text is claimed once (find.go, claim.go).
//   - A rotation is seen, not assumed. The name that a log's text moved to shows the scheme,
//     and files of that scheme, written since, are the generations between (rotation.go).
//   - The unfinished tail of a file is part of the state. It joins the start of the next
//     generation, or becomes a row when its file is done (read.go).
//
// [Ledger.Update] is a pure function of the last ledger and a listing. [Ledger.Read] then has the new lines counted.
package ledger

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/rowfold/rowfold/internal/identity"
	"github.com/rowfold/rowfold/internal/saved"
)

// A File is a regular file as it was when it was listed.
type File struct {
	Name string // for messages
	Log  string // the absolute name that it was found by, which may be a link
	Path string // where it is

	identity.ID
	Size, Modified int64

	Explicit bool // it was named, and not found in a directory or by a pattern
	Held     bool // it has left its directory, and is read through a descriptor
	Deleted  bool
}

// A Listing is the inputs at one time.
type Listing struct {
	Files   []File   // in the order in which they were named, each once
	Missing []string // the absolute names of logs that were named, but lead nowhere
	Held    []File   // every file that is kept open and is not among the Files
	Now     int64    // in Unix nanoseconds, from just before they were listed
	State   string   // the path that the ledger is kept at, if that is known
}

// A Disk shows the files. Its methods fail with fault.ErrChanged if a file has been
// replaced or has shrunk since it was listed, and with io.ErrUnexpectedEOF if it is compressed and cut short.
type Disk interface {
	// Dir returns the paths of the files and of the directories in one, but for hidden ones.
	Dir(path string) (files, dirs []string)

	// Stat returns the regular file that a path leads to.
	Stat(path string) (File, bool)

	// Compressed returns the files with a suffix of compression whose names, without it, would match a pattern among the inputs.
	Compressed(suffix string) []File

	// Head returns the first identity.HeadSize bytes of a file's text, and its identity.File.Packed.
	Head(File) (head []byte, packed string, err error)

	// Text returns up to so many bytes from an offset.
	Text(f File, offset int64, most int) ([]byte, error)

	// Fingerprint is that of source.Input.
	Fingerprint(f File, length int64, earlier identity.Fingerprint) (identity.Fingerprint, error)
}

// An Entry accounts for one text: all that a file or a pipe has held from its start.
type Entry struct {
	saved.Tracking                 // with Home and Path always set
	Counted        identity.Record // how much of the text that is, and of which file
	Name           string
	InputID        string // see saved.CountedInput
	Reading        string

	// The rest is not saved.

	File     File   // zero if it is gone
	Earlier  *Entry // the generation before, while it is being read
	Finished bool   // if it is compressed, its last line is a row even with no newline
	Deferred bool   // it could not be read as it is, and waits for a change

	// The tail's record goes on with carried, which was written at that time, and has not ended.
	carried   []byte
	carriedAt int64

	wanted bool // its log is among the inputs
	open   bool // it is a pipe that this run reads
}

// Offset is where the lines that are not counted start.
func (e *Entry) Offset() int64 { return e.Counted.Length + e.Spent }

// Text returns the longest fingerprint that is known of the entry's text.
func (e *Entry) Text() identity.Fingerprint {
	if e.Seen != nil {
		return *e.Seen
	}
	return e.Counted.Fingerprint
}

// Advance notes that more has been counted, and what follows that.
func (e *Entry) Advance(counted identity.Record, tail []byte) {
	e.Counted, e.Tail, e.Spent, e.Torn = counted, nil, 0, false
	if e.Seen != nil && e.Seen.Length <= counted.Length {
		e.Seen = nil
	}
	e.SetTail(tail)
}

// SetTail notes what follows the offset. If that is all of the text, it is what the text is known by.
func (e *Entry) SetTail(tail []byte) {
	if e.Tail, e.Refusal = tail, nil; e.Offset() == 0 && int64(len(tail)) > e.Text().Length {
		e.Seen = new(identity.OfHead(tail))
	}
}

func (e *Entry) isCounted() bool { return e.Role != saved.Copy && e.Role != saved.Bystander }

// isSameAs says whether a file's size and time are as they were.
func (e *Entry) isSameAs(f File) bool { return e.Size == f.Size && e.Counted.Modified == f.Modified }

// A Ledger is the entries of one result. The zero value has counted nothing.
type Ledger struct {
	entries []*Entry
	looked  int64
	state   string         // see Listing
	rank    map[string]int // of each log in the last listing
}

// New returns the ledger of a saved result. Resolve makes a name absolute, as [File.Log] is.
func New(origin saved.Origin, resolve func(name string) string) (*Ledger, error) {
	l, inputs := new(Ledger), origin.Inputs
	if origin.Live != nil {
		l.looked, l.state = origin.Live.Looked, origin.Live.Path
		inputs = append(inputs[:len(inputs):len(inputs)], origin.Live.Uncounted...)
	}
	var untracked []*Entry
	for _, in := range inputs {
		if in.Content == nil {
			return nil, fmt.Errorf("it does not record the content of %s, as no result of rowfold 0.1.0 does, so it cannot be resumed", in.Name)
		}
		e := &Entry{Counted: *in.Content, Name: in.Name, InputID: in.ID, Reading: in.Reading}
		switch c := in.Content; {
		case in.Tracking != nil:
			e.Tracking = *in.Tracking
			e.Home = cmp.Or(e.Home, e.Log)
			e.Path = cmp.Or(e.Path, e.Home)
		case c.Unended && c.Packed == "" && c.Lineage == 0: // it comes from a run that was not resumed
			return nil, errors.New("it counted the last line of " + in.Name + " although that had no newline, and may not have ended")
		default:
			untracked = append(untracked, e)
		}
		l.entries = append(l.entries, e)
	}
	l.track(untracked, origin, resolve)
	return l, nil
}

// Origin returns the ledger as a saved result records it.
func (l *Ledger) Origin() saved.Origin {
	origin := saved.Origin{Inputs: make([]saved.CountedInput, 0, len(l.entries)), Live: &saved.Live{Looked: l.looked, Path: l.state}}
	for _, e := range l.entries {
		content, tracking := e.Counted, e.Tracking
		if e.Path == e.Home {
			tracking.Path = ""
		}
		if e.Home == e.Log {
			tracking.Home = ""
		}
		in := saved.CountedInput{Name: e.Name, ID: e.InputID, Reading: e.Reading, Content: &content, Tracking: &tracking}
		if e.isCounted() {
			origin.Inputs = append(origin.Inputs, in)
		} else {
			origin.Live.Uncounted = append(origin.Live.Uncounted, in)
		}
	}
	return origin
}

// IsEmpty says whether the ledger knows of no input.
func (l *Ledger) IsEmpty() bool { return len(l.entries) == 0 }

// Knows says whether a log has been read before.
func (l *Ledger) Knows(log string) bool {
	for _, e := range l.entries {
		if e.Log == log {
			return true
		}
	}
	return false
}

// Reads returns the entries whose files may yet gain lines to count.
func (l *Ledger) Reads() map[identity.ID]*Entry {
	files := make(map[identity.ID]*Entry, len(l.entries))
	for _, e := range l.entries {
		if e.wanted && e.Gone == 0 && e.isCounted() && e.Counted.Packed == "" {
			files[e.File.ID] = e
		}
	}
	return files
}
