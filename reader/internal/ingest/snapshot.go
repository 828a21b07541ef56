package ingest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"github.com/rowfold/rowfold/internal/fault"
)

// A snapshot is an open regular file, with enough of what it once was to tell
// growth from any other change.
type snapshot struct {
	file *os.File
	info fs.FileInfo
	base int64  // where the input starts: 0, but for a redirected standard input
	ends uint32 // a checksum of the first and last bytes

	// whole is all of a small file, read once for both the checksum and the head.
	whole []byte

	// virtual marks files like those in /proc, whose size means nothing.
	virtual bool

	grown  int64             // bytes added between Pin and opening, which are not input
	remote *io.SectionReader // stands for file and info, for a remote pinned input or a text in memory
	memory []byte            // that text
}

// reopen opens the file that info describes, if name still leads to it. If its
// head is wanted at once, a file that is no longer than that is read whole.
func reopen(name string, info fs.FileInfo, headWanted bool) (*snapshot, error) {
	// Without O_NONBLOCK, a FIFO put in the file's place would hang the run.
	f, err := os.OpenFile(name, os.O_RDONLY|unix.O_NONBLOCK, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w: it was moved or deleted", fault.ErrChanged)
	} else if err != nil {
		return nil, err
	}
	s := &snapshot{file: f, info: info}
	if size := info.Size(); headWanted && size > 0 && size <= headSize {
		s.whole = make([]byte, size)
		if s.read(s.whole, 0) != nil {
			s.whole = nil // take finds out why
		}
	}
	if err := s.take(); err != nil {
		f.Close()
		return nil, err
	}
	return s, nil
}

// adopt takes the rest of stdin if it is a regular file, and otherwise returns nil.
func adopt(stdin io.Reader) (*snapshot, error) {
	f, ok := stdin.(*os.File)
	if !ok {
		return nil, nil
	}
	info, err := f.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return nil, err
	}
	s := &snapshot{file: f, info: info}
	if s.base, err = f.Seek(0, io.SeekCurrent); err != nil {
		return nil, err
	}
	if err := s.take(); err != nil || s.virtual {
		return nil, err
	}
	// Leave it as reading it would, for whoever reads standard input next.
	if _, err := f.Seek(s.size(), io.SeekCurrent); err != nil {
		return nil, err
	}
	return s.clone()
}

// take checks that the file is the one noted, and samples it.
func (s *snapshot) take() error {
	var err error
	if s.whole != nil {
		s.ends, err = sumEnds(bytes.NewReader(s.whole), 0, s.size())
	} else {
		s.ends, err = s.sumEnds()
	}
	holdsMore := s.info.Size() == 0 && !errors.Is(s.read(make([]byte, 1), 0), fault.ErrChanged)
	holdsLess := errors.Is(err, fault.ErrChanged)
	now, statErr := s.file.Stat()
	switch {
	case statErr != nil:
		return statErr
	// A new file may get the inode of one just deleted.
	case !os.SameFile(s.info, now), !s.untouched(now) && bornAfter(s.file, s.info):
		return fmt.Errorf("%w: another file took its name", fault.ErrChanged)
	case now.Size() < s.info.Size():
		return fault.ErrChanged
	case s.untouched(now) && (holdsMore || holdsLess):
		s.virtual = true
		return nil
	}
	return err
}

// clone returns a snapshot with a descriptor of its own.
func (s *snapshot) clone() (*snapshot, error) {
	fd, err := unix.FcntlInt(s.file.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	c := *s
	c.file = os.NewFile(uintptr(fd), s.file.Name())
	return &c, nil
}

// size is how much input there was at the start.
func (s *snapshot) size() int64 {
	if s.remote != nil {
		return s.remote.Size()
	}
	return max(0, s.info.Size()-s.base-s.grown)
}

func (s *snapshot) bytes() io.ReaderAt {
	if s.remote != nil {
		return s.remote
	}
	return s.file
}

// read fills p from an offset in the input.
func (s *snapshot) read(p []byte, offset int64) error {
	return readAt(s.bytes(), p, s.base+offset)
}

func (s *snapshot) sumEnds() (uint32, error) { return sumEnds(s.bytes(), s.base, s.size()) }

// sumEnds returns a checksum of the first and last of the size bytes at an offset.
func sumEnds(r io.ReaderAt, offset, size int64) (uint32, error) {
	const sample = 2 << 10
	buf := scratch.Get().(*[smallWindow]byte)
	defer scratch.Put(buf)
	ends := buf[:min(size, 2*sample)]
	if size <= 2*sample {
		err := readAt(r, ends, offset)
		return crc32.ChecksumIEEE(ends), err
	}
	err := cmp.Or(readAt(r, ends[:sample], offset), readAt(r, ends[sample:], offset+size-sample))
	return crc32.ChecksumIEEE(ends), err
}

func (s *snapshot) untouched(now fs.FileInfo) bool {
	return now.Size() == s.info.Size() && now.ModTime().Equal(s.info.ModTime())
}

// verify returns fault.ErrChanged unless the file is as it was, or has only grown.
func (s *snapshot) verify() error {
	if s.virtual || s.remote != nil {
		return nil
	}
	now, err := s.file.Stat()
	if err == nil && now.Size() == s.info.Size() && !s.untouched(now) {
		// An append sets the time first and the size after: let it finish.
		time.Sleep(50 * time.Millisecond)
		now, err = s.file.Stat()
	}
	if err != nil || s.untouched(now) {
		return err
	}
	if now.Size() <= s.info.Size() {
		return fault.ErrChanged
	}
	ends, err := s.sumEnds()
	if err == nil && ends != s.ends {
		return fault.ErrChanged // emptied, and since grown past its old size
	}
	return err
}

// grewMidLine says whether the file has grown by something other than a line end.
func (s *snapshot) grewMidLine() bool {
	var next [1]byte
	return !s.virtual && s.read(next[:], s.size()) == nil && next[0] != '\n' && next[0] != '\r'
}

// readAt fills p from a part of f that is known to have existed.
func readAt(f io.ReaderAt, p []byte, offset int64) error {
	n, err := f.ReadAt(p, offset)
	if n == len(p) { // a reader may report the end along with its last bytes
		return nil
	} else if err == io.EOF {
		return fault.ErrChanged
	}
	return err
}
