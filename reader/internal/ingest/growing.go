package ingest

import (
	"bufio"
	"bytes"
	"io"
	"io/fs"

	"golang.org/x/sys/unix"
)

// OpenGrowing is Open for an input that may be read on from its end some other time.
// Its text stops after the last newline, unless it is compressed and so is finished.
func (s *Source) OpenGrowing(o Options) (*Input, error) { return s.open(o, true) }

// Growing says whether the input's last record may yet be continued.
func (in *Input) Growing() bool { return in.growing }

// Info describes the file as it was noted. It is nil for standard input and pinned inputs.
func (s *Source) Info() fs.FileInfo { return s.info }

// Current returns a source of the same file as it is now, under whatever name it
// has, if any. It returns nil if s does not hold the file open.
func (s *Source) Current() (*Source, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.held == nil {
		return nil, nil
	}
	held, err := s.held.clone()
	if err != nil {
		return nil, named(s.Name, err)
	}
	if held.info, err = held.file.Stat(); err == nil {
		err = held.take()
	}
	if err != nil {
		held.file.Close()
		return nil, named(s.Name, err)
	}
	s.blocks.join()
	return &Source{Name: s.Name, Size: held.size(), info: held.info, blocks: s.blocks, held: held}, nil
}

// CurrentInfo describes the file as it is now, or is nil if s does not hold it open.
func (s *Source) CurrentInfo() fs.FileInfo {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.held == nil {
		return nil
	}
	info, _ := s.held.file.Stat() // nil after an error
	return info
}

// Offset is how far a stream has been read. It is zero for a mapped input.
func (in *Input) Offset() int64 {
	if in.stream.last == nil {
		return 0
	}
	return in.stream.last.End
}

// HoldBack leaves out an unfinished last record of an input that was opened as finished. Call it before any cut.
func (in *Input) HoldBack() error {
	if in.Streamed {
		in.beginStream() // with all of the head
		in.stream.growing, in.stream.heldBack = true, true
	}
	if in.growing = true; in.text.rest == nil {
		in.text.seen = in.text.seen[:in.keep(in.text.seen)]
	}
	if in.Streamed {
		return nil
	}
	return in.endAtNewline()
}

// HeldBack says whether a stream is read to its end, but for an unfinished record.
func (in *Input) HeldBack() bool { return in.stream.heldBack }

// EndOfPipe returns the record that was held back when a pipe was cut, and its line. That of a file may be half written, so it is not given.
func (in *Input) EndOfPipe() (record []byte, line int64) {
	if in.disk != nil || !in.HeldBack() {
		return nil, 0
	}
	return in.Unfinished(), in.stream.last.count() + 1
}

// Unfinished returns what is left of a stream once it has been cut.
func (in *Input) Unfinished() []byte { return bytes.Clone(in.stream.ahead[in.stream.used:]) }

// Text returns up to so many bytes from an offset, whether their last line has ended or not. A stream is read on to there.
func (in *Input) Text(offset int64, most int) (text []byte, err error) {
	switch head, whole := in.Head(); {
	case offset+int64(most) <= int64(len(head)) || whole && !in.HalfWritten():
		text = head[min(offset, int64(len(head))):]
		text = text[:min(most, len(text))]
	case !in.Streamed:
		text = make([]byte, max(min(int64(most), in.disk.size()-offset), 0))
		err = in.disk.read(text, offset)
	default:
		if err = in.skipTo(offset); err == nil {
			text, err = io.ReadAll(io.LimitReader(in.stream, int64(most)))
		}
	}
	if err != nil && !caughtUp(err) {
		return nil, in.explain(err)
	}
	if in.Streamed && len(text) < most { // half a character of another encoding
		text = bytes.TrimSuffix(text, []byte("\ufffd"))
	}
	return text, nil
}

// endAtNewline leaves a mapped input's last line for later, if it has no newline yet.
func (in *Input) endAtNewline() error {
	end, err := in.lineStart(0, in.Size)
	in.leftOut.Store(end < in.Size)
	in.Size = end
	in.end.Store(end)
	return err
}

// A program that does not open its log to append goes on writing at its old offset
// after the log is truncated, and all before that reads as zeros. No encoding of
// text starts with as many as this.
var holeStart = make([]byte, 8)

// skipHole moves the start of the input past any such zeros.
func (s *snapshot) skipHole() error {
	buf := scratch.Get().(*[smallWindow]byte)
	defer scratch.Put(buf)
	start := buf[:min(s.size(), int64(len(holeStart)))]
	if err := s.read(start, 0); err != nil || !bytes.Equal(start, holeStart) {
		return err
	}
	if data, err := s.file.Seek(s.base, unix.SEEK_DATA); err == nil { // only a shortcut
		s.base = min(data, s.info.Size())
	}
	for s.size() > 0 {
		piece := buf[:min(s.size(), smallWindow)]
		if err := s.read(piece, 0); err != nil {
			return err
		}
		text := bytes.TrimLeft(piece, "\x00")
		s.base += int64(len(piece) - len(text))
		if len(text) > 0 {
			break
		}
	}
	var err error
	s.ends, err = s.sumEnds()
	return err
}

// afterHole reads a stream from its first byte that is not zero.
func afterHole(r io.Reader) io.Reader {
	buffered := bufio.NewReader(r)
	for {
		c, err := buffered.ReadByte()
		if err != nil {
			return r // which gives the error again
		}
		if c != 0 {
			return io.MultiReader(bytes.NewReader([]byte{c}), buffered)
		}
	}
}
