package ingest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/rowfold/rowfold/internal/fault"
	"github.com/rowfold/rowfold/internal/source"
)

// Pin describes a regular file as it is now. It leaves Open for the caller to set.
func Pin(name string, f *os.File) (source.Pinned, error) {
	info, err := f.Stat()
	if err != nil {
		return source.Pinned{}, err
	}
	s := &snapshot{file: f, info: info}
	if !info.Mode().IsRegular() {
		return source.Pinned{}, errors.New("is not a regular file")
	}
	if err = s.take(); s.virtual {
		err = errors.New("has no known size, so it cannot be cut into shards")
	}
	return source.Pinned{Name: name, Size: s.size(), Version: s.version()}, err
}

func (s *snapshot) version() string {
	return fmt.Sprintf("%08x %d", s.ends, s.info.ModTime().UnixNano())
}

// Sources is [Stat] for pinned inputs. It opens none of them.
func Sources(inputs []source.Pinned) []*Source {
	blocks := new(blockPool)
	sources := make([]*Source, len(inputs))
	for i := range inputs {
		blocks.join()
		sources[i] = &Source{Name: inputs[i].Name, Size: inputs[i].Size, blocks: blocks, pinned: &inputs[i]}
	}
	return sources
}

func openPinned(p *source.Pinned) (*snapshot, error) {
	r, err := p.Open()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w: it was moved or deleted", fault.ErrChanged)
	} else if err != nil {
		return nil, err
	}
	f, isFile := r.(*os.File)
	if !isFile {
		return openRemote(r, p.Size)
	}
	s := &snapshot{file: f}
	if err := checkPinned(p, s); err != nil {
		f.Close()
		return nil, err
	}
	return s, nil
}

// openRemote fetches a small object at once, since its head, its last row and its ranges
// would each be a request, and each request a wait.
func openRemote(r io.ReaderAt, size int64) (*snapshot, error) {
	r = remoteReader{r}
	if size == 0 || size > source.SmallObject {
		return &snapshot{remote: io.NewSectionReader(r, 0, size)}, nil
	}
	text := make([]byte, size)
	if err := readAt(r, text, 0); err != nil {
		return nil, err
	}
	s := &snapshot{remote: io.NewSectionReader(bytes.NewReader(text), 0, size)}
	if size <= headSize {
		s.whole = text
	}
	return s, nil
}

// checkPinned returns fault.ErrChanged unless the file is as it was pinned, or has only grown.
func checkPinned(p *source.Pinned, s *snapshot) (err error) {
	if s.info, err = s.file.Stat(); err != nil {
		return err
	}
	if s.grown = s.info.Size() - p.Size; s.grown < 0 || !s.info.Mode().IsRegular() {
		return fault.ErrChanged
	}
	if s.ends, err = s.sumEnds(); err != nil {
		return err
	}
	ends, _, _ := strings.Cut(s.version(), " ")
	if s.version() != p.Version && (s.grown == 0 || !strings.HasPrefix(p.Version, ends)) {
		return fault.ErrChanged
	}
	return nil
}

// Remote says whether the input's ranges have no File until they are fetched.
func (in *Input) Remote() bool { return !in.Streamed && in.disk.remote != nil && in.disk.memory == nil }

// Fetch copies a range of a remote input to shared memory, once, and sets its
// File and Window. If records may hold newlines, whole is as in [Cut], and the
// copy runs on as far as it takes to finish the last.
func (r *Range) Fetch(whole func(block []byte) int) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.block != nil {
		return nil
	}
	b, err := r.in.blocks.get()
	if err != nil {
		return err
	}
	length, reach := int(r.Window.Length), int(r.Window.Reach)
	for extra := 0; ; extra = max(4*extra, guessSize) {
		if err := b.extend(r.in.disk.remote, r.Start, min(length+extra, reach)); err != nil {
			r.in.blocks.put(b)
			return named(r.in.Name, err)
		}
		if whole == nil || b.size == reach || whole(b.text()[:bytes.LastIndexByte(b.text(), '\n')+1]) >= length {
			break
		}
	}
	r.block, r.File, r.Window = b, b.file, source.Window{Length: int64(length), Reach: int64(b.size)}
	return nil
}

// extend makes the block hold the size bytes that r has at start.
func (b *block) extend(r io.ReaderAt, start int64, size int) error {
	for len(b.pages) < size {
		if err := b.grow(size); err != nil {
			return fmt.Errorf("making room to read: %w", err)
		}
	}
	if size == b.size {
		return nil
	}
	err := readAt(r, b.pages[b.size:size], start+int64(b.size))
	b.size = size
	return err
}

// A remoteReader never lets a failure pass for the end of the input, which comes
// only at the pinned size. A client's error for a dropped connection may wrap io.EOF.
type remoteReader struct{ io.ReaderAt }

func (r remoteReader) ReadAt(p []byte, offset int64) (int, error) {
	n, err := r.ReaderAt.ReadAt(p, offset)
	switch {
	case n == len(p):
		return n, nil
	case err == nil || err == io.EOF:
		err = fault.ErrChanged
	}
	return n, &fs.PathError{Op: "read", Err: remoteError{err}} // so that it is not taken for bad data
}

// A remoteError matches all that its cause does, but for the errors that mean an end.
type remoteError struct{ cause error }

func (e remoteError) Error() string { return e.cause.Error() }

func (e remoteError) Is(target error) bool {
	return target != io.EOF && target != io.ErrUnexpectedEOF && errors.Is(e.cause, target)
}

func (e remoteError) As(target any) bool { return errors.As(e.cause, target) }

// Version tells one state of a pinned input from any other. It is empty for all other inputs.
func (s *Source) Version() string {
	if s.pinned == nil {
		return ""
	}
	return s.pinned.Version
}
