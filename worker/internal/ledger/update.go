package ledger

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"github.com/rowfold/rowfold/internal/fault"
	"github.com/rowfold/rowfold/internal/identity"
	"github.com/rowfold/rowfold/internal/saved"
)

// News is what an update found.
type News struct {
	Changed  bool     // there is something to save
	Warnings []string // lines may have been lost, or counted twice
	Notes    []string

	// A directory cannot be listed in an instant. These tell whether a second look bears out the first.
	moves map[move]bool
	gone  map[identity.ID]bool

	doubtful bool // a copy that the listing missed would go unnoticed
}

type move struct {
	file      identity.ID
	from      identity.ID // the file that held its text before, or zero if that is new
	log, path string
	role      saved.Role
}

// Settle is Update for a disk that may be in the middle of a rotation. It takes a second
// look before it believes that any text has moved, and fails with fault.ErrChanged if that differs.
func (l *Ledger) Settle(look func() (Listing, Disk, error)) (*Ledger, News, error) {
	update := func() (*Ledger, News, error) {
		listing, disk, err := look()
		if err != nil {
			return nil, News{}, err
		}
		return l.Update(listing, disk)
	}
	next, news, err := update()
	if err != nil || len(news.moves)+len(news.gone) == 0 && !news.doubtful {
		return next, news, err
	}
	looks := 1
	if len(news.gone) > 0 && len(news.moves) > 0 { // a file that is compressed and then renamed can slip past two
		looks = 3
	}
	for ; looks > 0 && err == nil; looks-- {
		var again News
		_, again, err = update()
		cameBack := func(id identity.ID) bool { return !again.gone[id] }
		if err == nil && (!maps.Equal(news.moves, again.moves) || slices.ContainsFunc(slices.Collect(maps.Keys(news.gone)), cameBack)) {
			err = fmt.Errorf("the logs keep being rotated: %w", fault.ErrChanged)
		}
	}
	return next, news, err
}

// Update returns the ledger in which every file that is to be read has an entry. It leaves l as it is.
func (l *Ledger) Update(listing Listing, disk Disk) (*Ledger, News, error) {
	u := newUpdate(l, listing, disk)
	u.followMoves(l.state != "" && l.state != listing.State)
	u.findFiles()
	u.claimTexts()
	u.followLogs()
	u.preferLongerCopies()
	if u.err != nil {
		return nil, News{}, u.err
	}
	return u.result(), u.News, nil
}

// An update is a call of Update.
type update struct {
	Listing
	News
	disk   Disk
	looked int64 // when the last one was
	err    error // the first

	texts  []*text
	pipes  []*Entry               // those that are being read
	copies map[identity.ID]*Entry // as the last update found them
	rank   map[string]int         // the logs that are inputs
	leads  map[string]File        // the file that each of them leads to

	files     map[string]File       // by path: all that have been listed
	byID      map[identity.ID]File  // likewise
	taken     map[identity.ID]*text // the files that hold a text
	dirs      map[string]*directory
	ofName    map[string][]*text     // by the base of their path and of their home; nil until it is needed
	missing   *identity.Index[*text] // the texts that are in no file; likewise
	rotatedOf map[string][]*Entry    // by log, as they were; likewise
	packedAs  []string               // the suffixes of inputs that were compressed where they lay, and so ceased to be inputs
}

// A text is an entry, and what this update has found of it.
type text struct {
	Entry
	was     *Entry // nil if it is new
	lost    bool   // it is no longer in the file that held it
	movedTo string // the path of a file that shows where it went, although it does not take over
}

func (t *text) hasFile() bool { return t.File.Path != "" }

func newUpdate(l *Ledger, listing Listing, disk Disk) *update {
	size := len(listing.Files)
	u := &update{
		Listing: listing, News: News{moves: map[move]bool{}, gone: map[identity.ID]bool{}}, disk: disk, looked: l.looked,
		copies: map[identity.ID]*Entry{}, rank: make(map[string]int, size), leads: make(map[string]File, size),
		files: make(map[string]File, size), byID: make(map[identity.ID]File, size),
		taken: make(map[identity.ID]*text, size), dirs: map[string]*directory{},
	}
	for i, f := range listing.Files {
		u.rank[f.Log], u.leads[f.Log], u.files[f.Path], u.byID[f.ID] = i+1, f, f, f
	}
	for _, log := range listing.Missing {
		u.rank[log] = len(u.rank) + 1
	}
	for _, e := range l.entries {
		switch {
		case e.open:
			u.pipes = append(u.pipes, e)
		case e.Role == saved.Copy:
			u.copies[e.Counted.ID] = e
		default:
			t := &text{Entry: *e, was: e}
			t.File, t.Earlier = File{}, nil
			u.texts = append(u.texts, t)
		}
	}
	return u
}

func (u *update) warn(format string, args ...any) {
	u.Warnings = append(u.Warnings, fmt.Sprintf(format, args...))
}

// check says whether a file could be read. One that is cut short is no fault, since it may
// be being compressed. Nor is one that is no input and may not be read, or is no text.
func (u *update) check(f File, err error) bool {
	_, isInput := u.leads[f.Log]
	changed := errors.Is(err, fault.ErrChanged) || errors.Is(err, fs.ErrNotExist)
	if u.err == nil && (changed || isInput && !errors.Is(err, io.ErrUnexpectedEOF)) {
		u.err = err
	}
	return err == nil
}

func (u *update) head(f File) (head []byte, packed string, ok bool) {
	if f.Size == 0 {
		return nil, "", true
	}
	head, packed, err := u.disk.Head(f)
	return head, packed, u.check(f, err)
}

// startsWith says whether a file starts with a text, and whether that could be told.
func (u *update) startsWith(f File, text identity.Fingerprint) (starts, ok bool) {
	head, _, ok := u.head(f)
	switch {
	case !ok || text.Length == 0:
		return ok, ok
	case text.Length <= int64(len(head)):
		return identity.OfHead(head[:text.Length]).Equal(text), true
	case len(head) < identity.HeadSize || !identity.OfHead(head).Agrees(text):
		return false, true
	}
	got, err := u.disk.Fingerprint(f, text.Length, text)
	return got.Equal(text), u.check(f, err)
}

// isStartOf says whether all of one file's text is the start of another's.
func (u *update) isStartOf(f, other File) bool {
	head, _, ok := u.head(f)
	otherHead, _, otherOK := u.head(other)
	if !ok || !otherOK || !bytes.HasPrefix(otherHead, head) {
		return false
	} else if len(head) < identity.HeadSize {
		return true
	}
	all, ok := u.whole(f)
	starts, _ := u.startsWith(other, all)
	return ok && starts
}

// goesBeyond says whether a file has all of another's text, and more.
func (u *update) goesBeyond(f, other File) bool {
	if !u.isStartOf(other, f) {
		return false
	}
	start, ok := u.whole(other)
	more, err := u.disk.Fingerprint(f, start.Length+1, start)
	return ok && u.check(f, err) && more.Length > start.Length
}

func (u *update) whole(f File) (identity.Fingerprint, bool) {
	const anyLength = 1 << 62
	all, err := u.disk.Fingerprint(f, anyLength, identity.Fingerprint{})
	return all, u.check(f, err)
}

// place notes that a file holds a text.
func (u *update) place(t *text, f File) {
	if t.was == nil || !t.isSameAs(f) || t.Counted.ID != f.ID {
		head, packed, ok := u.head(f)
		sameBytes := packed != "" && packed == t.Counted.Packed
		t.Unread, t.Deferred, u.Changed = t.Unread || !sameBytes && f.Size > 0, false, true
		if t.Seen = nil; ok && int64(len(head)) > t.Counted.Length {
			t.Seen = new(identity.OfHead(head))
		}
		if ok {
			t.Counted.Packed = packed
		}
	}
	if f.Held {
		f.Path, f.Name = t.Path, t.Name
	}
	t.File, t.Path, t.Name, t.Size, t.Gone, t.lost = f, f.Path, f.Name, f.Size, 0, false
	t.Counted.Base, t.Counted.ID, t.Counted.Modified = filepath.Base(f.Path), f.ID, f.Modified
	u.taken[f.ID] = t
}

// add starts the entry of a file that holds no known text.
func (u *update) add(f File, log, home string, role saved.Role) *text {
	t := &text{Entry: Entry{Tracking: saved.Tracking{Log: log, Home: home, Role: role}}}
	if known := u.copies[f.ID]; role == saved.Copy && known != nil {
		t.Entry, t.was = *known, known
	}
	u.place(t, f)
	u.texts = append(u.texts, t)
	u.index(t)
	return t
}

// mostGone is how many texts are remembered after their files have gone.
const mostGone = 256

func (u *update) result() *Ledger {
	var times []int64
	for _, t := range u.texts {
		if t.lost && t.wanted {
			t.Gone, t.Unread, u.Changed = u.Now, false, true
			u.gone[t.Counted.ID] = true
		}
		if t.Gone != 0 {
			times = append(times, t.Gone)
		}
		// A new input with a name of its own is the one thing that a rotation in progress cannot fake.
		isPlain := t.was == nil && t.Role == saved.Current && t.Generation <= 1 && len(u.originalsOf(t.File)) == 0
		if was := t.was; t.hasFile() && !isPlain && (was == nil || was.Path != t.Path || was.Role != t.Role || was.Counted.ID != t.Counted.ID) {
			m := move{file: t.File.ID, log: t.Log, path: t.Path, role: t.Role}
			if was != nil {
				m.from = was.Counted.ID
			}
			u.moves[m], u.Changed = true, true
		}
	}
	// Those that went together are forgotten together: they may be on a disk that is mounted again.
	var oldest int64
	if slices.Sort(times); len(times) > mostGone {
		oldest = times[len(times)-mostGone]
	}
	next := &Ledger{entries: u.pipes, looked: u.Now, state: u.State, rank: u.rank}
	for _, t := range u.texts {
		worthless := !t.isCounted() || t.Offset() == 0 && t.Format == nil && !t.Gap
		if t.Gone == 0 || len(t.Tail) > 0 || !worthless && t.Gone >= oldest {
			next.entries = append(next.entries, &t.Entry)
		}
	}
	return next
}
