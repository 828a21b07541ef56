package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/rowfold/rowfold/cmd/internal/privacy"
	"github.com/rowfold/rowfold/cmd/internal/remote"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/reader"
)

// files are reached through an os.Root, so that a link made at the last moment
// cannot lead out either.
type files struct{ roots []*os.Root }

func (s *files) add(dir string) error {
	dir, err := Absolute(dir)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(followLinks(dir))
	s.roots = append(s.roots, root)
	return err
}

// Absolute returns the location of a name, which means the same on every machine.
func Absolute(name string) (string, error) {
	if source.IsObject(name) || filepath.IsAbs(name) {
		return name, nil
	}
	dir, err := os.Getwd()
	return Join(dir, name), err // not cleaned: link/.. is not .
}

// followLinks resolves as much of an absolute path as exists.
func followLinks(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	dir, name := filepath.Split(strings.TrimRight(path, "/"))
	return filepath.Join(followLinks(cmp.Or(dir, "/")), name)
}

func (s *files) resolve(location string) (*os.Root, string, error) {
	if filepath.IsAbs(location) {
		path := followLinks(location)
		for _, root := range s.roots {
			if name, err := filepath.Rel(root.Name(), path); err == nil && filepath.IsLocal(name) {
				return root, name, nil
			}
		}
	}
	return nil, "", ErrOutside
}

func (s *files) open(location string) (*os.File, error) {
	root, name, err := s.resolve(location)
	if err != nil {
		return nil, err
	}
	return root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // a FIFO must not hang us
}

func (s *files) Find(_ context.Context, name string) ([]remote.Snapshot, error) {
	location, err := Absolute(name)
	if err != nil {
		return nil, err
	}
	f, err := s.open(location)
	if path, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, path.Err
	} else if err != nil {
		return nil, err
	}
	defer f.Close()
	pinned, err := reader.Pin(name, f)
	return []remote.Snapshot{{Name: name, Location: location, Size: pinned.Size, Version: pinned.Version}}, err
}

func (s *files) Open(_ context.Context, in remote.Snapshot, _ int64) (io.ReaderAt, error) {
	return s.open(in.Location)
}

func (s *files) Read(_ context.Context, location string) (io.ReadCloser, error) {
	return s.open(location)
}

func (s *files) Write(_ context.Context, location string, contents io.WriterTo) error {
	root, name, err := s.resolve(location)
	if err != nil {
		return err
	}
	draft := fmt.Sprintf("%s/.%s", filepath.Dir(name), rand.Text())
	dir, err := root.Stat(filepath.Dir(name))
	if err != nil {
		return err
	}
	f, err := root.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, dir.Mode()&0o666)
	if err != nil {
		return err
	}
	_, err = contents.WriteTo(f)
	if err := cmp.Or(err, f.Sync(), f.Close()); err != nil {
		return err // the draft is removed with its directory
	}
	return root.Rename(draft, name)
}

func (s *files) MakeDir(_ context.Context, dir string, limit privacy.Limit) error {
	root, name, err := s.resolve(dir)
	if err != nil {
		return err
	}
	if err := root.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	if err := root.Mkdir(name, 0o777&^limit.Mask()); err != nil {
		return err
	}
	made, err := root.Open(name)
	if err != nil {
		return err
	}
	defer made.Close()
	return limit.Apply(made)
}

func (s *files) List(_ context.Context, dir string) ([]string, error) {
	f, err := s.open(dir)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return f.Readdirnames(0)
}

func (s *files) RemoveDir(_ context.Context, dir string) error {
	root, name, err := s.resolve(dir)
	if err != nil {
		return err
	}
	return root.RemoveAll(name)
}
