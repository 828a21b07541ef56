package pool

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/rowfold/rowfold/internal/grow"
)

// maxPayload is the most bytes that a request to a handler, or its reply, can hold.
const maxPayload = 2047 << 20

// protocolVersion is the payload of a child's first frame.
const protocolVersion = "rowfold pool 1"

// A frame is five little-endian 32-bit words and then the payload:
//
//	kind, attempt, payload length, payload CRC, CRC of the first four words
//
// The header has a CRC of its own so that no memory is allocated for a damaged
// length. The polynomial is IEEE: hash/crc32 has hardware for it as for
// Castagnoli, but far smaller tables to build in each new process.
type frame struct {
	kind    frameKind
	attempt int
	payload []byte
}

const (
	headerSize = 20
	// A frame up to smallFrame bytes takes one write and one read.
	// The rest of a larger one is not copied through a buffer.
	smallFrame = 16 << 10
)

type frameKind uint32

const (
	frameHello     frameKind = iota + 1 // child: I serve this protocol
	frameTask                           // parent: run the handler
	frameChaosTask                      // parent: run the handler, and die before the reply is out
	frameProgress                       // child: the handler is making progress
	frameReply                          // child: the handler's result
	frameError                          // child: the text of the handler's error
	frameSetup                          // parent: keep this for every call
)

var errTruncated = fmt.Errorf("%w: cut short", ErrCorrupt)

func checkSize(what string, payload []byte) error {
	if len(payload) > maxPayload {
		return fmt.Errorf("a %s of %d bytes is %w: the limit is %d", what, len(payload), errTooLarge, maxPayload)
	}
	return nil
}

type frameWriter struct {
	to      io.Writer
	scratch []byte
}

func (w *frameWriter) write(f frame) error {
	b := w.scratch[:0]
	for _, word := range [...]uint32{uint32(f.kind), uint32(f.attempt), uint32(len(f.payload)), crc32.ChecksumIEEE(f.payload)} {
		b = binary.LittleEndian.AppendUint32(b, word)
	}
	b = binary.LittleEndian.AppendUint32(b, crc32.ChecksumIEEE(b))
	inline := min(len(f.payload), smallFrame-headerSize)
	b = append(b, f.payload[:inline]...)
	w.scratch = b
	_, err := w.to.Write(b)
	if err == nil && inline < len(f.payload) {
		_, err = w.to.Write(f.payload[inline:])
	}
	return err
}

type frameReader struct {
	from  *bufio.Reader
	limit uint32 // on the length of a payload
}

func newFrameReader(r io.Reader) frameReader {
	return frameReader{bufio.NewReaderSize(r, smallFrame), maxPayload}
}

// read returns the next frame, with its payload in spare if it fits there.
// The error is io.EOF between frames, errTruncated within one, and otherwise wraps ErrCorrupt.
func (r frameReader) read(spare []byte) (frame, error) {
	header, err := r.from.Peek(headerSize)
	switch {
	case len(header) == 0 && errors.Is(err, io.EOF):
		return frame{}, io.EOF
	case err != nil:
		return frame{}, cutShort(err)
	}
	word := func(i int) uint32 { return binary.LittleEndian.Uint32(header[4*i:]) }
	f, length, want := frame{kind: frameKind(word(0)), attempt: int(word(1))}, word(2), word(3)
	switch {
	case word(4) != crc32.ChecksumIEEE(header[:headerSize-4]):
		return frame{}, fmt.Errorf("%w: its header fails its checksum", ErrCorrupt)
	case length > r.limit:
		return frame{}, fmt.Errorf("%w: it claims %d bytes", ErrCorrupt, length)
	case int(length) > cap(spare):
		spare = grow.Room([]byte(nil), int(length)) // in huge pages, if it is large
	}
	_, _ = r.from.Discard(headerSize) // cannot fail after Peek
	f.payload = spare[:length]

	// Sum each piece as it arrives, while it is in the cache and the sender is writing the next.
	var sum uint32
	for rest := f.payload; len(rest) > 0; {
		n, err := r.from.Read(rest)
		if err != nil && n < len(rest) {
			return frame{}, cutShort(err)
		}
		sum, rest = crc32.Update(sum, crc32.IEEETable, rest[:n]), rest[n:]
	}
	if sum != want {
		return frame{}, fmt.Errorf("%w: it fails its checksum", ErrCorrupt)
	}
	return f, nil
}

func cutShort(err error) error {
	if errors.Is(err, io.EOF) {
		return errTruncated
	}
	return fmt.Errorf("%w: %w", errTruncated, err)
}
