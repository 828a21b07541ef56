// Package store reads and writes files on a shared file system and objects in
// S3, under a list of roots and nowhere else.
package store

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/rowfold/rowfold/cmd/internal/privacy"
	"github.com/rowfold/rowfold/cmd/internal/remote"
	"github.com/rowfold/rowfold/internal/filelist"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/reader"
)

// ErrOutside reports a location that is under none of the roots.
var ErrOutside = errors.New("is outside the roots that this worker was given")

// A Store reaches locations, which are absolute paths or s3://bucket/key.
type Store interface {
	// Find pins the inputs that a name stands for. In S3 it may be a directory or a pattern, and match none.
	Find(ctx context.Context, name string) ([]remote.Snapshot, error)

	// Open is the Open of a reader.Pinned, in a run that may take so much memory.
	Open(ctx context.Context, in remote.Snapshot, memory int64) (io.ReaderAt, error)

	// Read opens a file that Write made, or returns an error that matches fs.ErrNotExist.
	Read(ctx context.Context, location string) (io.ReadCloser, error)

	// Write makes a file appear whole, in a directory that MakeDir made.
	Write(ctx context.Context, location string, contents io.WriterTo) error

	// MakeDir makes a directory, which like all that is written in it stays within the limit.
	MakeDir(ctx context.Context, dir string, limit privacy.Limit) error

	List(ctx context.Context, dir string) (names []string, err error)
	RemoveDir(ctx context.Context, dir string) error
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
		if source.IsObject(root) {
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
		r.objects.prefixes = []string{source.ObjectScheme}
	}
	return r, err
}

// Objects returns all of S3, for a user's own command.
func Objects(stallTimeout time.Duration) remote.Store {
	return session{&objects{prefixes: []string{source.ObjectScheme}}, WithStallTimeout(context.Background(), stallTimeout)}
}

// For returns the store that a location is in.
func (r *Roots) For(location string) Store {
	if source.IsObject(location) {
		return r.objects
	}
	return r.files
}

// Pinned returns inputs as the engine takes them. Each is checked against the
// roots when it is opened.
func (r *Roots) Pinned(ctx context.Context, inputs []remote.Snapshot, memory int64) []reader.Pinned {
	pinned := make([]reader.Pinned, len(inputs))
	for i := range inputs {
		in := &inputs[i]
		pinned[i] = in.Pinned(func() (io.ReaderAt, error) { return r.For(in.Location).Open(ctx, *in, memory) })
	}
	return pinned
}

// ExpandDirectories puts the files under each local directory in its place, as a
// run on one machine does.
func ExpandDirectories(names []string) (expanded []string, err error) {
	// The files are searched together, so that none is found twice. The search passes "-"
	// through untouched, so that name holds the place of each name of objects.
	var held []string
	local := slices.Clone(names)
	for i, name := range names {
		if source.IsObject(name) || name == "-" {
			local[i], held = "-", append(held, name)
		}
	}
	files, err := filelist.Expand(local)
	for _, file := range files {
		if file.Name == "-" {
			file.Name, held = held[0], held[1:]
		}
		expanded = append(expanded, file.Name)
	}
	return expanded, err
}

// Join returns the location of a name in a directory.
func Join(dir, name string) string { return strings.TrimSuffix(dir, "/") + "/" + name }
