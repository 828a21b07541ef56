package ingest

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/gzip"
)

// A gzipDecoder also reads BGZF, the gzip of bgzip and samtools. Its members are
// small and state their own length, and an empty one marks the end of the file.
type gzipDecoder struct {
	gzip.Reader
	needsEndBlock bool
}

const (
	bgzfHeaderSize = 18
	bgzfEmptySize  = 28
	bgzfMaxText    = 64 << 10
)

var errNoEndBlock = fmt.Errorf("%w before BGZF's end block", io.ErrUnexpectedEOF)

// peekBGZF returns the next member, or nil unless that is a whole block of BGZF.
func peekBGZF(packed *bufio.Reader) []byte {
	header, _ := packed.Peek(bgzfHeaderSize)
	if len(header) < bgzfHeaderSize || !hasAt(header, 0, "\x1f\x8b\x08\x04") || !hasAt(header, 12, "BC\x02\x00") {
		return nil
	}
	block, err := packed.Peek(int(binary.LittleEndian.Uint16(header[16:])) + 1)
	if err != nil || len(block) < bgzfEmptySize {
		return nil
	}
	return block
}

// textSize is what the trailer of a member says that it unpacks to.
func textSize(member []byte) int { return int(binary.LittleEndian.Uint32(member[len(member)-4:])) }

func (d *gzipDecoder) reset()                     { d.needsEndBlock = false }
func (d *gzipDecoder) window(*bufio.Reader) int64 { return 0 } // too small to count

func (d *gzipDecoder) start(packed *bufio.Reader, _ int64) error {
	if block := peekBGZF(packed); block != nil {
		d.needsEndBlock = textSize(block) > 0
	}
	err := d.Reset(packed)
	d.Multistream(false)
	return err
}

func (d *gzipDecoder) end() error {
	if d.needsEndBlock {
		return errNoEndBlock
	}
	return io.EOF
}

func (d *gzipDecoder) take(packed *bufio.Reader, c *chunk, room int) bool {
	block := peekBGZF(packed)
	if block == nil || textSize(block) > bgzfMaxText || c.size()+len(block)+textSize(block) > room {
		return false
	}
	d.needsEndBlock = textSize(block) > 0
	c.packed, c.maxText = append(c.packed, block...), c.maxText+textSize(block)
	_, _ = packed.Discard(len(block)) // it is in the buffer
	return true
}

var gzipReaders = sync.Pool{New: func() any { return new(gzip.Reader) }}

func (*gzipDecoder) unpackAll(packed, text []byte) ([]byte, error) {
	members := gzipReaders.Get().(*gzip.Reader)
	defer gzipReaders.Put(members)
	err := members.Reset(bytes.NewReader(packed))
	for err == nil && len(text) < cap(text) {
		var n int
		n, err = members.Read(text[len(text):cap(text)])
		text = text[:len(text)+n]
	}
	switch {
	case isEOF(err):
		return text, nil
	case err == nil:
		err = errors.New("a block is longer than it says")
	}
	return text, err
}
