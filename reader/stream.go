package reader

import (
	"bytes"
	"errors"
	"io"
	"sync/atomic"

	"github.com/rowfold/rowfold/internal/batch"
)

// maxBlock bounds the size that can be asked of a stream's range.
const maxBlock = 1 << 30

// A stream is text that is read once, straight into blocks. What is read past a
// cut is given back, to start the next block.
type stream struct {
	raw       meter
	unpackers []*unpacker
	claimed   atomic.Bool

	ahead []byte // comes before rest
	used  int    // of ahead
	spare []byte // the memory of ahead, once that is no longer the head
	rest  io.Reader
	err   error // what rest ended with
}

// A meter counts the bytes read through it.
type meter struct {
	io.Reader
	n int64
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.Reader.Read(p)
	m.n += int64(n)
	return n, err
}

// claim gives the stream to its first caller, who must finish it.
func (s *stream) claim() bool { return !s.claimed.Swap(true) }

func (s *stream) finish() {
	for _, u := range s.unpackers {
		u.recycle()
	}
}

func (s *stream) Read(p []byte) (n int, err error) {
	if s.used < len(s.ahead) {
		n = copy(p, s.ahead[s.used:])
		s.used += n
		return n, nil
	}
	if s.err == nil {
		n, s.err = s.rest.Read(p)
	}
	return n, s.err
}

// unread gives back tail, the last bytes read.
func (s *stream) unread(tail []byte) {
	if s.used < len(s.ahead) {
		s.used -= len(tail)
		return
	}
	s.spare = append(s.spare[:0], tail...)
	s.ahead, s.used = s.spare, 0
}

// skip passes over the first n bytes, and counts their newlines.
func (s *stream) skip(n int64) (newlines int64, err error) {
	buf := scratch.Get().(*[smallWindow]byte)
	defer scratch.Put(buf)
	for n > 0 && err == nil {
		var got int
		got, err = s.Read(buf[:min(n, smallWindow)])
		newlines += int64(bytes.Count(buf[:got], newline))
		n -= int64(got)
	}
	return newlines, err
}

func (in *Input) cutStream(c Cut, yield func(*Range) bool) error {
	s := &in.stream
	if !s.claim() {
		return errors.New("a stream can be read only once")
	}
	defer s.finish()
	reserveWindows(s.unpackers)
	s.ahead, s.rest = in.text.seen, in.text.rest
	if s.rest == nil {
		s.err = io.EOF
	}

	newlines, err := s.skip(c.Start)
	last := &Range{End: c.Start, counted: true, after: newlines}
	var disk int64
	for err == nil {
		var b *block
		if b, err = in.blocks.get(); err != nil {
			break
		}
		var cut int
		cut, err = s.fill(b, int(min(max(c.Size(-1), 1), maxBlock)), c.Whole)
		if err == io.EOF {
			cut = in.keep(b.text())
			in.unended.Store(cut > 0 && b.text()[cut-1] != '\n')
		}
		if b.size = cut; cut == 0 {
			in.blocks.put(b)
			break
		}
		size := int64(cut)
		last = &Range{
			Start: last.End, End: last.End + size, Disk: s.raw.n - disk,
			File: b.file, Window: Window{Length: size, Reach: size},
			in: in, block: b, previous: last,
		}
		disk = s.raw.n
		if !yield(last) {
			return nil
		}
	}
	switch {
	case err == io.EOF:
		return nil
	case errors.Is(err, errNoNewline):
		return &LongLineError{Name: in.Name, Line: last.count() + 1}
	}
	return err
}

// fill reads a range of about the wanted size into b, and returns its size. With
// io.EOF that is all of b, and with any other error its whole records.
func (s *stream) fill(b *block, want int, whole func([]byte) int) (int, error) {
	for {
		cut, err := s.fillLine(b, want-1)
		if err == io.EOF {
			return b.size, err
		}
		if err != nil {
			cut = bytes.LastIndexByte(b.text(), '\n') + 1
		}
		records := cut
		if whole != nil && cut > 0 {
			records = whole(b.text()[:cut])
		}
		if records == 0 && cut > batch.MaxRecord {
			records = cut // for the worker to report
		}
		if err != nil {
			return records, err
		}
		if records > 0 {
			s.unread(b.text()[records:])
			return records, nil
		}
		want = min(2*cut, batch.MaxRecord+1)
	}
}

// fillLine reads until b holds the line that offset is on, and returns its end.
func (s *stream) fillLine(b *block, offset int) (int, error) {
	limit := offset + batch.MaxRecord
	for from, step := offset, nearby; ; step *= 2 {
		err := b.fill(s, min(from+step, limit+1))
		if to := min(b.size, limit); from < to {
			if i := bytes.IndexByte(b.pages[from:to], '\n'); i >= 0 {
				return from + i + 1, nil // any error comes again with the next block
			}
			from = to
		}
		if b.size > limit {
			b.size = limit
			return 0, errNoNewline
		}
		if err != nil {
			return 0, err
		}
	}
}
