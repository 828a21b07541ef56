// Package ledger keeps account of how much of which inputs a result has counted, and
// tells where to resume a file whatever has been done to it since.
//
// Each file has an entry. A file is resumed from the longest entry whose text it
// starts with, which may be that of another file: of the original, if it is a copy.
package ledger

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"

	"github.com/rowfold/rowfold/internal/identity"
	"github.com/rowfold/rowfold/internal/saved"
)

// A Ledger is brought up to date in sweeps. Each is Begin, then Find and Record for
// every file that may have changed, then End.
type Ledger struct {
	// Reread returns the fingerprint of so many bytes of a file that is among the inputs.
	Reread func(name string, length int64) (identity.Fingerprint, error)

	entries []*entry
	texts   identity.Index[*entry] // those that have rows
	byFile  map[identity.ID]*entry
	present map[identity.ID]string // the inputs' names
}

type entry struct {
	*identity.Record
	name, id, reading string

	// These hold for one sweep.
	claimed  bool // some file was found to continue it
	checked  bool // its file was read ahead of its turn
	lost     bool // and no longer starts with the text
	recorded bool
	replaced bool // it stays until the end, for any other copy that goes on from it
}

func (e *entry) input(record identity.Record) saved.CountedInput {
	return saved.CountedInput{Name: e.name, ID: e.id, Reading: e.reading, Content: &record}
}

// New returns the ledger of a saved result.
func New(inputs []saved.CountedInput) (*Ledger, error) {
	l := &Ledger{byFile: map[identity.ID]*entry{}}
	for _, in := range inputs {
		if in.Content == nil {
			return nil, fmt.Errorf("it does not record the content of %s, as no result of rowfold 0.1.0 does, so it cannot be resumed", in.Name)
		}
		if c := in.Content; c.Unended && c.Packed == "" && c.Lineage == 0 { // it comes from a run that was not resumed
			return nil, fmt.Errorf("it counted the last line of %s although that had no newline, and may not have ended", in.Name)
		}
		l.add(in, in.Content.Lineage)
	}
	return l, nil
}

func (l *Ledger) add(in saved.CountedInput, lineage uint64) *entry {
	record := *in.Content
	for record.Lineage = lineage; record.Lineage == 0; {
		record.Lineage = rand.Uint64()
	}
	e := &entry{Record: &record, name: in.Name, id: in.ID, reading: in.Reading}
	l.entries = append(l.entries, e)
	if e.HasRows() {
		l.texts.Add(e.Fingerprint, e)
	}
	if e.Inode != 0 && !e.Truncated {
		l.byFile[e.ID] = e
	}
	return e
}

// Knows says whether a file has an entry.
func (l *Ledger) Knows(file identity.ID) bool { return l.byFile[file] != nil }

// WasRenamed says whether rows were counted of a file under another name than this.
func (l *Ledger) WasRenamed(file identity.ID, name string) bool {
	e := l.byFile[file]
	return e != nil && e.HasRows() && e.name != name
}

// Latest returns the file that each name led to in the last sweep.
func (l *Ledger) Latest() map[string]identity.ID {
	files := map[string]identity.ID{}
	for _, e := range l.entries {
		if !e.Absent && !e.Truncated && !e.replaced {
			files[e.name] = e.ID
		}
	}
	return files
}

// Begin starts a sweep over the files that have these names.
func (l *Ledger) Begin(present map[identity.ID]string) { l.present = present }

// isPresent says whether an entry's file is among the inputs, and is not known to have lost its text.
func (l *Ledger) isPresent(e *entry) bool { return l.present[e.ID] != "" && !e.Truncated && !e.lost }

// checkOriginal finds out whether an entry's file has been truncated, for a copy that is read before it.
func (l *Ledger) checkOriginal(e *entry) {
	if !l.isPresent(e) || e.checked || e.claimed || e.recorded || e.Packed != "" {
		return
	}
	now, err := l.Reread(l.present[e.ID], e.Length) // what cannot be read is reported in its turn
	e.checked, e.lost = true, err == nil && !now.Equal(e.Fingerprint)
}

// file describes an entry's file under the name that it has now.
func (l *Ledger) file(e *entry) identity.File {
	file := e.File
	if l.isPresent(e) {
		file.Base = filepath.Base(l.present[e.ID])
	}
	return file
}

// Record notes how much of a file has been counted, after what Find matched.
func (l *Ledger) Record(m Match, in saved.CountedInput) {
	var lineage uint64
	if m.from != nil {
		lineage = m.from.Lineage
		if !m.Covered && !l.isPresent(m.from) {
			m.from.replaced = true
		}
	}
	if own := l.byFile[in.Content.ID]; own != nil {
		own.replaced = true
	}
	e := l.add(in, lineage)
	e.recorded = true
}

// End ends a sweep. It returns the inputs of the sweep before that no file continues.
func (l *Ledger) End() (gone []string) {
	l.entries = slices.DeleteFunc(l.entries, func(e *entry) bool {
		e.checked, e.lost = false, false
		absent := !l.isPresent(e) && !e.recorded
		if absent && !e.Absent && !e.claimed && !e.replaced && !e.Truncated && e.Inode != 0 {
			gone = append(gone, e.name)
		}
		e.Absent, e.claimed, e.recorded = absent, false, false
		if !e.replaced && (e.HasRows() || !absent) {
			return false
		}
		l.texts.Remove(e.Fingerprint, e)
		if l.byFile[e.ID] == e {
			delete(l.byFile, e.ID)
		}
		return true
	})
	return gone
}

// Inputs returns the entries, for a saved result.
func (l *Ledger) Inputs() []saved.CountedInput {
	inputs := make([]saved.CountedInput, 0, len(l.entries))
	for _, e := range l.entries {
		if !e.replaced {
			inputs = append(inputs, e.input(*e.Record))
		}
	}
	return inputs
}
