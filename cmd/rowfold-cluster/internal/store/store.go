// Package store reads and writes files on a shared file system and objects in
// S3, under a list of roots and nowhere else.
package store

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/rowfold/rowfold/cmd/internal/privacy"
	"github.com/rowfold/rowfold/internal/filelist"
	"github.com/rowfold/rowfold/reader"
)

// ErrOutside reports a location that is under none of the roots.
var ErrOutside = errors.New("is outside the roots that this worker was given")

// A Store reaches locations, which are absolute paths or s3://bucket/key.
type Store interface {
	// Find pins the inputs that a name stands for. In S3 it may be a directory or a pattern.
	Find(ctx context.Context, name string) ([]Snapshot, error)

	// Open is the Open of a reader.Pinned.
	Open(ctx context.Context, in Snapshot) (io.ReaderAt, error)

	// Read opens a file that Write made, or returns an error that matches fs.ErrNotExist.
	Read(ctx context.Context, location string) (io.ReadCloser, error)

	// Write makes a file appear whole, in a directory that MakeDir made.
	Write(ctx context.Context, location string, contents io.WriterTo) error

	// MakeDir makes a directory, which like all that is written in it stays within the limit.
	MakeDir(ctx context.Context, dir string, limit privacy.Limit) error

	List(ctx context.Context, dir string) (names []string, err error)
	RemoveDir(ctx context.Context, dir string) error
}

// A Snapshot is one state of a file.
type Snapshot struct {
	Name     string // as the user gave it
	Location string
	Size     int64
	Version  string
}

// Roots are the directories and prefixes that may be reached.
type Roots struct {
	files   *files
	objects *objects
}

// Within returns the roots that an operator named.
func Within(roots ...string) (*Roots, error) {
	r := &Roots{new(files), new(objects)}
	for _, root := range roots {
		add := r.files.add
		if isObject(root) {
			add = r.objects.add
		}
		if err := add(root); err != nil {
			return nil, err
		}
	}
	return r, nil
}

// Anywhere returns roots that hold every location, for a user's own command.
func Anywhere() (*Roots, error) {
	r, err := Within("/")
	if err == nil {
		r.objects.prefixes = []string{scheme}
	}
	return r, err
}

// For returns the store that a location is in.
func (r *Roots) For(location string) Store {
	if isObject(location) {
		return r.objects
	}
	return r.files
}

// Pinned returns inputs as the engine takes them. Each is checked against the
// roots when it is opened.
func (r *Roots) Pinned(ctx context.Context, inputs []Snapshot) []reader.Pinned {
	pinned := make([]reader.Pinned, len(inputs))
	for i := range inputs {
		in := &inputs[i]
		pinned[i] = reader.Pinned{Name: in.Name, Size: in.Size, Version: in.Version, Open: func() (io.ReaderAt, error) {
			return r.For(in.Location).Open(ctx, *in)
		}}
	}
	return pinned
}

const scheme = "s3://"

func isObject(location string) bool { return strings.HasPrefix(location, scheme) }

// ExpandDirectories puts the files under each local directory in its place, as a
// run on one machine does.
func ExpandDirectories(names []string) (expanded []string, err error) {
	for len(names) > 0 {
		local := slices.IndexFunc(names, isObject)
		if local == 0 {
			expanded, names = append(expanded, names[0]), names[1:]
			continue
		} else if local < 0 {
			local = len(names)
		}
		files, err := filelist.Expand(names[:local])
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			expanded = append(expanded, file.Name)
		}
		names = names[local:]
	}
	return expanded, nil
}

// Join returns the location of a name in a directory.
func Join(dir, name string) string { return strings.TrimSuffix(dir, "/") + "/" + name }
