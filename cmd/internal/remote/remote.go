// Package remote makes inputs of the objects in S3, and holds all of that which needs no network.
//
// AWS's SDK nearly doubles a program's size, and slows the start of every run and every worker.
// So rowfold does not link it: it has rowfold-cluster make its requests, as a child process.
package remote

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rowfold/rowfold/reader"
)

// A Snapshot is one state of an object or a file.
type Snapshot struct {
	Name     string // as the user gave it
	Location string
	Size     int64
	Version  string
	Modified time.Time `json:",omitzero"` // of an object
}

// Pinned returns the snapshot as the engine takes it.
func (s *Snapshot) Pinned(open func() (io.ReaderAt, error)) reader.Pinned {
	return reader.Pinned{Name: s.Name, Size: s.Size, Version: s.Version, Modified: s.Modified, Open: open}
}

// A Store holds objects. It is safe for concurrent use.
type Store interface {
	// Find returns the objects that a key, a directory or a pattern stands for, or nil.
	Find(name string) ([]Snapshot, error)

	// Fetch passes on a range of an object's bytes, in one or more pieces. It fails with
	// reader.ErrChanged if the object has been replaced or deleted.
	Fetch(object Snapshot, offset, length int64, to io.ReaderFrom) error
}

// Finder returns a reader.Options.FindObjects for a run that may take so much memory.
func Finder(store Store, memory int64) func(names []string) ([][]reader.Pinned, error) {
	return func(names []string) ([][]reader.Pinned, error) {
		found, err := FindAll(names, store.Find)
		pinned := make([][]reader.Pinned, len(found))
		for i, objects := range found {
			if objects != nil {
				pinned[i] = make([]reader.Pinned, len(objects))
			}
			for j := range objects {
				pinned[i][j] = objects[j].Pinned(func() (io.ReaderAt, error) { return NewReader(store, objects[j], memory), nil })
			}
		}
		return pinned, err
	}
}

// FindAll looks names up side by side. As with files, a directory or a pattern leaves
// out what is named or has been found already. Only a name with no match has a nil list.
func FindAll(names []string, find func(name string) ([]Snapshot, error)) ([][]Snapshot, error) {
	found, errs := make([][]Snapshot, len(names)), make([]error, len(names))
	var finding errgroup.Group
	finding.SetLimit(mostLookups)
	for i, name := range names {
		finding.Go(func() (err error) {
			if found[i], err = find(name); err != nil {
				errs[i] = fmt.Errorf("%s: %w", name, err)
			}
			return err
		})
	}
	if finding.Wait() != nil {
		return nil, cmp.Or(errs...)
	}
	seen := map[string]bool{}
	for _, name := range names {
		seen[name] = true
	}
	for i, name := range names {
		found[i] = slices.DeleteFunc(found[i], func(s Snapshot) bool {
			repeated := seen[s.Name] && s.Name != name
			seen[s.Name] = true
			return repeated
		})
	}
	return found, nil
}

// mostLookups is how many names are looked up at once.
const mostLookups = 64
