package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/google/renameio/v2"
)

// Files are what a command writes beside standard output. Each appears whole or
// not at all, and none replaces an input.
type Files struct {
	inputs []string

	mutex   sync.Mutex // a signal may discard them at any time
	pending []*outputFile
}

type outputFile struct {
	io.Writer
	flag, path      string
	commit, discard func() error
}

// Protect names inputs that must not be replaced.
func (f *Files) Protect(inputs ...string) { f.inputs = append(f.inputs, inputs...) }

// Create starts the file that a flag names. With no name, it returns nil.
func (f *Files) Create(flag, name string) (io.Writer, error) {
	if name == "" {
		return nil, nil
	}
	if name == "-" {
		return nil, Usagef("%s needs the name of a file, not -", flag)
	}
	file, err := f.open(flag, name)
	if err != nil {
		return nil, err
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.pending = append(f.pending, file)
	if i := slices.IndexFunc(f.pending, func(other *outputFile) bool { return other.path == file.path }); f.pending[i] != file && file.path != "" {
		return nil, Usagef("%s and %s name the same file", f.pending[i].flag, flag)
	}
	return file, nil
}

func (f *Files) open(flag, name string) (*outputFile, error) {
	path := name
	if existing, err := os.Stat(name); err == nil {
		if !existing.Mode().IsRegular() { // such as /dev/null, which a rename would destroy
			device, err := os.OpenFile(name, os.O_WRONLY, 0)
			return &outputFile{device, flag, "", device.Close, device.Close}, err
		}
		if f.isInput(existing) {
			return nil, Usagef("%s %s would replace an input", flag, name)
		}
		for _, stream := range []*os.File{os.Stdout, os.Stderr} { // as in --rejects /dev/stderr 2>>log
			if info, err := stream.Stat(); err == nil && os.SameFile(info, existing) {
				keepOpen := func() error { return nil }
				return &outputFile{stream, flag, "", keepOpen, keepOpen}, nil
			}
		}
		if path, err = filepath.EvalSymlinks(name); err != nil {
			return nil, err
		}
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	pending, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o666), renameio.WithExistingPermissions())
	if err != nil {
		return nil, unwritable(name, err)
	}
	return &outputFile{namedWriter{pending, name}, flag, path, func() error { return unwritable(name, pending.CloseAtomicallyReplace()) }, pending.Cleanup}, nil
}

func (f *Files) isInput(file fs.FileInfo) bool {
	return slices.ContainsFunc(f.inputs, func(name string) bool {
		input, err := os.Stat(name)
		if name == "-" {
			input, err = os.Stdin.Stat()
		}
		return err == nil && os.SameFile(input, file)
	})
}

// A namedWriter blames the file that the user named, and not its temporary one.
type namedWriter struct {
	io.Writer
	name string
}

func (w namedWriter) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	return n, unwritable(w.name, err)
}

func unwritable(name string, err error) error {
	if path, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot write %s: %w", name, path.Err)
	}
	return err
}

// Commit makes the files appear.
func (f *Files) Commit() error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for ; len(f.pending) > 0; f.pending = f.pending[1:] {
		if err := f.pending[0].commit(); err != nil {
			return err
		}
	}
	return nil
}

// Drop discards one file.
func (f *Files) Drop(file io.Writer) {
	f.discard(func(other *outputFile) bool { return file == other })
}

// Discard removes the files that were not committed.
func (f *Files) Discard() { f.discard(func(*outputFile) bool { return true }) }

func (f *Files) discard(chosen func(*outputFile) bool) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.pending = slices.DeleteFunc(f.pending, func(file *outputFile) bool {
		if chosen(file) {
			_ = file.discard() // there is already a worse error to report
		}
		return chosen(file)
	})
}
