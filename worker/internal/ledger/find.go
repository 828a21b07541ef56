package ledger

import (
	"cmp"
	"errors"
	"slices"

	"github.com/rowfold/rowfold/internal/identity"
	"github.com/rowfold/rowfold/internal/saved"
	"github.com/rowfold/rowfold/internal/source"
)

// A Text is an open input, as a source.Input is.
type Text interface {
	Head() (head []byte, whole bool)
	Fingerprint(length int64, earlier identity.Fingerprint) (identity.Fingerprint, error)
}

// A Match tells how much of a file has been counted.
type Match struct {
	// Counted is that much of the file, and has no length if the file is new. Its
	// name is the one under which it was counted.
	Counted saved.CountedInput

	// Covered says that the file is known to hold no more than that.
	Covered bool

	// Undecided says that the file is so far the start of a known text, but too short to tell by.
	Undecided bool

	// Truncated says that the file no longer starts with what was counted of it.
	Truncated bool

	// Guessed says that only a few bytes tie the file to what was counted.
	Guessed bool

	// Unlike names a counted input that has the same head, but differs further on.
	Unlike string

	from *entry
}

// Known says whether any of the file has been counted.
func (m Match) Known() bool { return m.from != nil }

// Find matches a file against the entries. A stream is read on as far as it takes.
func (l *Ledger) Find(text Text, file identity.File) (Match, error) {
	s := search{Ledger: l, text: text, self: file, own: l.byFile[file.ID]}
	head, _ := text.Head()
	candidates := s.candidates(head)
	if i := slices.IndexFunc(candidates, s.hasSameStoredBytes); i >= 0 {
		return s.match(candidates[i], candidates[i].Fingerprint, true), nil
	}
	var started, longer []*entry // those that the text starts with, and those that it is too short for
	var whole *identity.Fingerprint
	for _, e := range candidates {
		if whole != nil {
			longer = append(longer, e)
			continue
		}
		switch got, err := text.Fingerprint(e.Length, e.Fingerprint); {
		case errors.Is(err, source.ErrPassed): // a pipe that has been resumed further on
		case err != nil:
			return Match{}, err
		case got.Equal(e.Fingerprint):
			started = append(started, e)
		case got.Length < e.Length:
			if got, err = text.Fingerprint(got.Length, identity.Fingerprint{}); err != nil {
				return Match{}, err
			}
			whole, longer = &got, append(longer, e)
		case e.Length > identity.HeadSize && e != s.own:
			s.result.Unlike = e.name
		}
	}

	switch {
	case slices.Contains(started, s.own):
		s.continued = s.own
	case s.own != nil && s.own.HasRows():
		s.own.Truncated, s.result.Truncated = true, true
		delete(l.byFile, file.ID)
	}
	if s.continued == nil {
		for _, e := range slices.Concat(started, longer) {
			l.checkOriginal(e)
		}
	}
	for _, e := range longer {
		if s.mayBeSame(e) && s.covers(e, *whole) {
			return s.match(e, *whole, true), nil
		}
	}
	for _, e := range slices.Backward(started) {
		if s.mayBeSame(e) && s.isTiedTo(e) {
			return s.match(e, e.Fingerprint, false), nil
		}
	}
	s.result.Counted.Content = &identity.Record{File: file}
	return s.result, nil
}

// A search is a call of Find.
type search struct {
	*Ledger
	text      Text
	self      identity.File
	own       *entry // of the same file, or nil
	continued *entry // own, if the file still starts with it
	result    Match
}

// candidates returns the entries that start as the file does, shortest first.
func (s *search) candidates(head []byte) (entries []*entry) {
	if len(head) == 0 {
		return nil
	}
	entries = slices.Collect(s.texts.StartingAlike(identity.OfHead(head)))
	rank := func(e *entry) int { // among equals, the file's own entry wins
		if e == s.own {
			return 1
		}
		return 0
	}
	slices.SortFunc(entries, func(a, b *entry) int { return cmp.Or(cmp.Compare(a.Length, b.Length), rank(a)-rank(b)) })
	return entries
}

// hasSameStoredBytes knows a compressed file again without unpacking it.
func (s *search) hasSameStoredBytes(e *entry) bool {
	return s.self.Packed != "" && e.Packed == s.self.Packed && s.isTiedTo(e)
}

// mayBeSame rules out texts that the file can share its start with only by repeating
// it, as when a program logs the same banner at the top of every file.
func (s *search) mayBeSame(e *entry) bool {
	if s.continued != nil {
		return e.Lineage == s.continued.Lineage
	}
	if e.Truncated && e.Is(s.self.ID) {
		return false
	}
	other := s.file(e)
	tookItsPlace := identity.UnpackedName(other.Base) != s.self.Base && slices.Contains(identity.Stems(other.Base), s.self.Base)
	return !tookItsPlace || s.own == nil && s.self.Born < other.Born && other.Packed == ""
}

// isTiedTo says whether a file that starts with an entry's text is that input. Of a
// few bytes, that needs more evidence: the file is the same, or is named as its
// copy, or has appeared as the other went.
func (s *search) isTiedTo(e *entry) bool {
	if e == s.own || s.continued != nil || e.Distinctive() || s.self.MadeFrom(s.file(e)) {
		return true
	}
	s.result.Guessed = !s.isPresent(e) && !e.Absent && !e.claimed && !e.recorded
	return s.result.Guessed
}

// covers says whether all of the file is the start of a longer entry, as a copy is
// that was made earlier or is still being made.
func (s *search) covers(e *entry, whole identity.Fingerprint) bool {
	part := identity.Record{Fingerprint: whole, Start: e.Start}
	if e == s.own || !part.HasRows() || !whole.Agrees(e.Fingerprint) {
		return false
	}
	if s.continued == nil && !part.Distinctive() && !s.self.MadeFrom(s.file(e)) {
		s.result.Undecided = true
		return false
	}
	// The marks leave the last fifth unchecked, so the original is asked if it is at hand.
	if s.isPresent(e) && e.Packed == "" {
		original, err := s.Reread(s.present[e.ID], whole.Length)
		if err == nil && original.Length == whole.Length && slices.Equal(original.Lines, whole.Lines) && slices.Equal(original.Windows, whole.Windows) {
			return original.Equal(whole)
		}
	}
	return s.continued == nil || s.continued.Copy
}

func (s *search) match(e *entry, counted identity.Fingerprint, covered bool) Match {
	e.claimed = true
	record := *e.Record
	record.Fingerprint, record.File = counted, s.self
	record.Copy, record.Absent, record.Truncated = e != s.own || e.Copy, false, false
	if record.NewlinesTo > counted.Length {
		record.Newlines, record.NewlinesTo = 0, 0
	}
	m := s.result
	m.Counted, m.Covered, m.from = e.input(record), covered, e
	m.Undecided, m.Unlike = false, ""
	return m
}
