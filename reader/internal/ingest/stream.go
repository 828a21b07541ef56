package ingest

import (
	"bytes"
	"errors"
	"io"
	"sync/atomic"
	"time"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/identity"
	"github.com/rowfold/rowfold/internal/source"
)

// maxBlock bounds the size that can be asked of a stream's range.
const maxBlock = 1 << 30

// A stream is text that is read once, straight into blocks. What is read past a
// cut is given back, to start the next block.
type stream struct {
	longest lineLimit

	raw       meter
	unpackers []*unpacker
	claimed   atomic.Bool

	ahead []byte // comes before rest
	used  int    // of ahead
	spare []byte // the memory of ahead, once that is no longer the head
	rest  io.Reader
	err   error // what rest ended with

	last    *Range            // ends where the text that was cut or skipped does; nil until it is begun
	sampler *identity.Sampler // is given that text, unless it is nil
	timer   pauseTimer
	growing bool // the end of rest is errCaughtUp

	heldBack bool // see HoldBack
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
		if s.timer.expired() {
			return 0, errPaused
		}
		n, s.err = s.rest.Read(p)
		s.timer.start()
	}
	if isEOF(s.err) && s.growing {
		return n, errCaughtUp
	}
	return n, s.err
}

// errCaughtUp is the end, for now, of a text whose last record may be unfinished.
var errCaughtUp = errors.New("no more has been written")

// caughtUp says whether err is the end of a stream. An error that wraps io.EOF is
// none: that is how a broken connection is reported.
func caughtUp(err error) bool { return isEOF(err) || errors.Is(err, errCaughtUp) }

// unread gives back tail, the last bytes read.
func (s *stream) unread(tail []byte) {
	if s.used < len(s.ahead) {
		s.used -= len(tail)
		return
	}
	s.spare = append(s.spare[:0], tail...)
	s.ahead, s.used = s.spare, 0
}

// beginStream readies the stream to be read from the start of the text, once.
func (in *Input) beginStream() {
	s := in.stream
	if s.last != nil {
		return
	}
	s.last, s.ahead, s.rest, s.growing = &Range{counted: true}, in.text.seen, in.text.rest, in.growing
	if s.rest == nil {
		s.err = io.EOF
	}
}

// skipTo passes over a stream's text up to an offset.
func (in *Input) skipTo(offset int64) (err error) {
	in.beginStream()
	s := in.stream
	if offset < s.last.End {
		return source.ErrPassed
	}
	buf := scratch.Get().(*[smallWindow]byte)
	defer scratch.Put(buf)
	s.last = &Range{Extent: source.Extent{End: s.last.End}, counted: true, after: s.last.count()}
	for s.last.End < offset && (err == nil || errors.Is(err, errPaused)) {
		var n int
		n, err = s.Read(buf[:min(offset-s.last.End, smallWindow)])
		s.last.End += int64(n)
		s.last.after += int64(bytes.Count(buf[:n], newline))
		s.sample(buf[:n])
	}
	return err
}

func (s *stream) sample(text []byte) {
	if s.sampler != nil {
		s.sampler.Add(text)
	}
}

func (in *Input) cutStream(c Cut, yield func(*Range) bool) error {
	s := in.stream
	if !s.claim() {
		return errors.New("a stream can be read only once")
	}
	defer s.finish()
	reserveWindows(s.unpackers)
	err := in.skipTo(c.Start)
	var disk int64
	for err == nil || errors.Is(err, errPaused) {
		if err == nil { // what was read ahead may hold lines
			s.timer.due = time.Time{}
			s.timer.start()
		}
		var b *block
		if b, err = in.blocks.get(); err != nil {
			break
		}
		var cut int
		cut, err = s.fill(b, int(min(max(c.Size(-1), 1), maxBlock)), c.Whole)
		switch {
		case isEOF(err):
			cut = in.keep(b.text())
			if c.Last != nil {
				cut = c.Last(b.text()[:cut])
			}
			in.unended.Store(cut > 0 && b.text()[cut-1] != '\n')
		case errors.Is(err, errPaused), errors.Is(err, errCaughtUp):
			s.unread(b.text()[cut:])
		}
		if b.size = cut; cut == 0 {
			in.blocks.put(b)
			continue
		}
		s.sample(b.text())
		size := int64(cut)
		s.last = &Range{in: in, block: b, previous: s.last, Extent: source.Extent{
			Start: s.last.End, End: s.last.End + size, Disk: s.raw.n - disk,
			File: b.file, Window: source.Window{Length: size, Reach: size},
		}}
		disk = s.raw.n
		if !yield(s.last) {
			return nil
		}
	}
	switch {
	case errors.Is(err, errCaughtUp) && len(s.ahead) > s.used:
		in.leftOut.Store(true)
		return nil
	case caughtUp(err):
		return nil
	case errors.Is(err, errNoNewline):
		return &LongLineError{Name: in.Name, Line: s.last.count() + 1}
	}
	return err
}

// fill reads a range of about the wanted size into b, and returns its size. With
// io.EOF that is all of b, and with any other error its whole records.
func (s *stream) fill(b *block, want int, whole func([]byte) int) (int, error) {
	for {
		cut, err := s.fillLine(b, want-1)
		if isEOF(err) {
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
		if from < limit && s.longest.isUnder(from-offset) {
			return 0, s.longest.refuse()
		}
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

// LikelySize estimates the size of a stream's text from its first range, which shows how
// tightly it is packed. It is 0 for a pipe.
func (in *Input) LikelySize(first *Range) int64 {
	if in.disk == nil || first.Disk <= 0 {
		return 0
	}
	return int64(float64(in.disk.size()) * float64(first.End) / float64(first.Disk))
}
