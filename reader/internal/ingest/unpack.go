package ingest

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"
)

// maxLayers admits a file that was compressed again by mistake, but not one
// that unpacks to itself.
const maxLayers = 3

// unpack takes off every layer of compression. memory is [Options.Memory].
func (in *Input) unpack(memory int64) error {
	for c := findCodec(in.text.seen); c != nil; c = findCodec(in.text.seen) {
		if len(in.stream.unpackers) == maxLayers {
			return fmt.Errorf("compressed over the limit of %d times", maxLayers)
		}
		err := in.filter(func(r io.Reader) io.Reader {
			u := &unpacker{codec: c, source: packedSource{rest: r}, memory: unpackMemory(memory)}
			in.stream.unpackers = append(in.stream.unpackers, u)
			return u
		})
		if err != nil {
			return err
		}
	}
	if len(in.stream.unpackers) == 0 {
		if c := findCutCodec(in.Name, in.text.seen); c != nil {
			return c.explain(io.ErrUnexpectedEOF)
		}
	}
	return refuseNotText(in.text.seen)
}

// A packedSource is the compressed data. It remembers a failure to read, which a
// decoder might take for the end of the data or for damage to it.
type packedSource struct {
	again []byte // was read ahead, and comes before rest
	rest  io.Reader
	err   error
}

func (s *packedSource) Read(p []byte) (n int, err error) {
	if len(s.again) > 0 {
		n = copy(p, s.again)
		s.again = s.again[n:]
		return n, nil
	}
	if s.err == nil {
		n, s.err = s.rest.Read(p)
	}
	return n, s.err
}

// failure returns why the data could not be read to its end, or nil. It never
// matches io.EOF, as the error of a dropped connection may.
func (s *packedSource) failure() error {
	switch {
	case isEOF(s.err):
		return nil
	case errors.Is(s.err, io.EOF):
		return fmt.Errorf("%s: %w", s.err.Error(), io.ErrUnexpectedEOF)
	}
	return s.err
}

var packedBuffers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, 128<<10) }}

// An unpacker reads the text of compressed data, which is a series of members:
// gzip's members, zstd's frames, or the streams of bzip2 and xz. Members whose
// length is known without unpacking them go to other cores in chunks. Any other
// is unpacked as it is read. io.EOF comes only after the last has been closed.
type unpacker struct {
	codec  *codec
	source packedSource
	memory unpackMemory
	err    error

	// These are taken at the first read, and given back at the end.
	packed  *bufio.Reader
	decoder decoder

	inMember bool  // the decoder is part of the way through a member
	textSeen bool  // some member has given text
	window   int64 // the most history that a member has needed so far
	reserved bool  // window counts in unpackUsage
	ahead    readAhead
}

func (u *unpacker) Read(p []byte) (n int, err error) {
	if u.packed == nil && u.err == nil {
		u.packed, u.decoder = packedBuffers.Get().(*bufio.Reader), u.codec.decoder()
		u.packed.Reset(&u.source)
	}
	for n == 0 && len(p) > 0 && u.err == nil {
		if n, err = u.step(p); err != nil {
			u.err = u.explain(err)
			u.recycle()
		}
	}
	u.textSeen = u.textSeen || n > 0
	return n, u.err
}

// step reads some text, or else moves on to where there may be some.
func (u *unpacker) step(p []byte) (int, error) {
	if u.inMember {
		n, err := u.decoder.Read(p)
		if isEOF(err) {
			u.inMember, err = false, nil
		}
		return n, err
	}
	// Most files have one member, and gain nothing from a search for its end.
	if splitter, ok := u.decoder.(splitter); ok && u.textSeen {
		u.startChunks(splitter)
	}
	if len(u.ahead.chunks) > 0 {
		return u.ahead.Read(p)
	}
	return 0, u.startMember()
}

// startMember returns io.EOF if the data ends here, and may.
func (u *unpacker) startMember() error {
	next, err := u.packed.Peek(maxSignature)
	for u.codec.padded && len(next) > 0 && next[0] == 0 {
		_, _ = u.packed.Discard(len(next) - len(bytes.TrimLeft(next, "\x00"))) // they are in the buffer
		next, err = u.packed.Peek(maxSignature)
	}
	switch matched, whole := u.codec.match(next); {
	case len(next) == 0 && isEOF(err):
		return u.decoder.end()
	case !matched:
		return errors.New("something else follows its end")
	case !whole:
		return io.ErrUnexpectedEOF
	}

	window := u.decoder.window(u.packed)
	if window > u.memory.limit() {
		return &windowError{window}
	}
	if u.reserved {
		unpackUsage.addWindow(max(window-u.window, 0))
	}
	u.window = max(u.window, window)
	u.inMember, u.ahead.blocked = true, false
	return noEOF(u.decoder.start(u.packed, u.memory.limit()))
}

// isEOF does not unwrap, since the error of a dropped connection may wrap io.EOF.
func isEOF(err error) bool { return err == io.EOF } //nolint:errorlint // as the comment says

// noEOF is for errors from where the data cannot end.
func noEOF(err error) error {
	if isEOF(err) {
		return io.ErrUnexpectedEOF
	}
	return err
}

func (u *unpacker) explain(err error) error {
	if failure := u.source.failure(); failure != nil {
		return failure
	}
	if tooLarge, ok := errors.AsType[*windowError](err); ok {
		return u.memory.refuse(u.codec, tooLarge.window)
	}
	if isEOF(err) {
		return err
	}
	return u.codec.explain(err)
}

// recycle gives up the unpacker's memory. It may be called more than once.
func (u *unpacker) recycle() {
	u.ahead.drop()
	if u.reserved {
		unpackUsage.addWindow(-u.window)
	}
	if u.packed != nil {
		u.packed.Reset(nil)
		packedBuffers.Put(u.packed)
		u.codec.idle.Put(u.decoder)
	}
	u.packed, u.decoder, u.window, u.reserved = nil, nil, 0, false
}
