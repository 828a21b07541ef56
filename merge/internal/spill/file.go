// Package spill keeps on disk what does not fit in memory, and sorts any number
// of records within a budget.
package spill

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/rowfold/rowfold/internal/osfile"
)

// A Space is where a run spills. The zero value uses the system's temporary directory.
type Space struct {
	Dir     string
	written atomic.Int64
}

// Written is how many bytes have gone to disk.
func (s *Space) Written() int64 { return s.written.Load() }

// fail words an error without the file's name, which means nothing to a user.
func (s *Space) fail(err error) error {
	if errors.Is(err, fs.ErrClosed) {
		return errors.New("the result has been closed, and what it had on disk is gone")
	}
	if inFile, ok := errors.AsType[*fs.PathError](err); ok {
		err = inFile.Err
	}
	dir := cmp.Or(s.Dir, os.TempDir())
	return fmt.Errorf("cannot spill to %s: %w; give --temp-dir another directory, or raise --memory", dir, err)
}

// A File is made at its first use, for its owner alone. It has no name, so it is
// gone however the process ends. It is safe for concurrent use.
type File struct {
	space *Space
	mutex sync.Mutex
	file  *os.File
	size  int64
}

// NewFile returns an empty file.
func (s *Space) NewFile() *File { return &File{space: s} }

// An Extent is some bytes of a File.
type Extent struct {
	file   *File
	offset int64
	length int
	sum    uint32
}

// Len is how many bytes the extent has.
func (e Extent) Len() int { return e.length }

// Append writes data at the end of the file.
func (f *File) Append(data []byte) (Extent, error) {
	offset, err := f.reserve(len(data))
	if err == nil {
		_, err = f.file.WriteAt(data, offset)
	}
	if err != nil {
		return Extent{}, f.space.fail(err)
	}
	f.space.written.Add(int64(len(data)))
	return Extent{f, offset, len(data), crc32.ChecksumIEEE(data)}, nil
}

func (f *File) reserve(length int) (offset int64, err error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.file == nil {
		if f.file, err = osfile.Temp(f.space.Dir); err != nil {
			return 0, err
		}
	}
	f.size += int64(length)
	return f.size - int64(length), nil
}

// Close gives the file's space back. Its extents can no longer be read.
func (f *File) Close() {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.file != nil {
		_ = f.file.Close() // nothing in it is wanted any more
	}
}

var errDamaged = errors.New("what was read back is not what was written")

// Read returns the extent's bytes, reusing buffer.
func (e Extent) Read(buffer []byte) ([]byte, error) {
	buffer = slices.Grow(buffer[:0], e.length)[:e.length]
	_, err := e.file.file.ReadAt(buffer, e.offset)
	if err == nil && crc32.ChecksumIEEE(buffer) != e.sum {
		err = errDamaged
	}
	if err != nil {
		return nil, e.file.space.fail(err)
	}
	return buffer, nil
}
