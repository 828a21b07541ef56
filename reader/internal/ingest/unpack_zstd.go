package ingest

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"math"
	"sync"

	"github.com/klauspost/compress/zstd"
)

const (
	zstdBlockHeaderSize = 3
	zstdMaxBlockText    = 128 << 10
	zstdChecksumSize    = 4
	zstdRunBlock        = 1 // the type of a block that holds one byte, to be repeated

	errNeedsDictionary = unsupportedError("needs the dictionary that it was compressed with: pipe it in from zstd -dc -D DICTIONARY")
)

// A zstdFrame reads the bytes of one frame and no more, by following the headers
// of its blocks.
type zstdFrame struct {
	zstd.Header
	packed *bufio.Reader
	left   int64 // until the next block's header, or the frame's end
	last   bool  // no block's header is left
	blocks int
}

func peekZstdFrame(packed *bufio.Reader) (zstdFrame, error) {
	f := zstdFrame{packed: packed}
	header, _ := packed.Peek(zstd.HeaderMaxSize + zstdChecksumSize) // Decode reports one that is too short
	err := f.Decode(header)
	f.left, f.last = int64(f.HeaderSize)+int64(f.SkippableSize), f.Skippable
	return f, err
}

func (f *zstdFrame) Read(p []byte) (int, error) {
	if f.left == 0 {
		if f.last {
			return 0, io.EOF
		}
		if err := f.nextBlock(); err != nil {
			return 0, noEOF(err)
		}
	}
	n, err := f.packed.Read(p[:min(int64(len(p)), f.left)])
	f.left -= int64(n)
	return n, noEOF(err)
}

func (f *zstdFrame) nextBlock() error {
	b, err := f.packed.Peek(zstdBlockHeaderSize)
	if err != nil {
		return err
	}
	header := int64(b[0]) | int64(b[1])<<8 | int64(b[2])<<16
	last, kind, size := header&1 == 1, header>>1&3, header>>3
	if kind == zstdRunBlock {
		size = 1
	}
	if last && f.HasCheckSum {
		size += zstdChecksumSize
	}
	f.left, f.last = zstdBlockHeaderSize+size, last
	f.blocks++
	return nil
}

// maxText is the most that the frame can unpack to. Unless the frame states its
// size, that covers only the blocks read so far.
func (f *zstdFrame) maxText() int {
	if f.HasFCS {
		return int(min(f.FrameContentSize, math.MaxInt32))
	}
	return f.blocks * zstdMaxBlockText
}

// announcesNext says whether this is the frame in which pzstd gives the length of the next.
func (f *zstdFrame) announcesNext() bool {
	return f.Skippable && f.SkippableID == 0 && f.SkippableSize == 4
}

type zstdDecoder struct {
	stream *zstd.Decoder
	frame  zstdFrame // the latest

	started   bool
	fromPzstd bool
}

func newZstdReader() *zstd.Decoder {
	// With no input yet, only a wrong option could fail. Windows are checked by the unpacker.
	d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(false), zstd.WithDecoderMaxWindow(1<<31))
	return d
}

func (d *zstdDecoder) reset() { d.started = false }

func (d *zstdDecoder) window(packed *bufio.Reader) int64 {
	f, _ := peekZstdFrame(packed) // start reports the error
	if f.SingleSegment {
		return int64(min(f.FrameContentSize, math.MaxInt64/8))
	}
	return int64(f.WindowSize)
}

func (d *zstdDecoder) start(packed *bufio.Reader, _ int64) (err error) {
	if d.frame, err = peekZstdFrame(packed); err != nil {
		return err
	}
	if !d.started {
		d.started, d.fromPzstd = true, d.frame.announcesNext()
	}
	if d.frame.DictionaryID != 0 {
		return errNeedsDictionary
	}
	if d.stream == nil {
		d.stream = newZstdReader()
	}
	return d.stream.Reset(&d.frame)
}

func (d *zstdDecoder) Read(p []byte) (int, error) {
	n, err := d.stream.Read(p)
	switch {
	case isEOF(err) && (d.frame.left > 0 || !d.frame.last):
		err = io.ErrUnexpectedEOF
	case errors.Is(err, zstd.ErrWindowSizeExceeded) && d.frame.WindowSize > 1<<31:
		err = unsupportedError("needs a window over the limit of 2 GiB")
	}
	return n, err
}

func (d *zstdDecoder) end() error {
	if d.fromPzstd && d.frame.announcesNext() {
		return io.ErrUnexpectedEOF
	}
	return io.EOF
}

func (d *zstdDecoder) take(packed *bufio.Reader, c *chunk, room int) bool {
	f, err := peekZstdFrame(packed)
	if err != nil || f.DictionaryID != 0 {
		return false
	}
	taken := bytes.NewBuffer(c.packed)
	for err == nil && taken.Len()+c.maxText+f.maxText() <= room {
		_, err = io.CopyN(taken, &f, zstdMaxBlockText)
	}
	c.packed = taken.Bytes()
	if !isEOF(err) || c.size()+f.maxText() > room {
		return false
	}
	d.frame = f
	c.maxText += f.maxText()
	return true
}

var zstdReaders = sync.Pool{New: func() any { return newZstdReader() }}

func (*zstdDecoder) unpackAll(packed, text []byte) ([]byte, error) {
	frames := zstdReaders.Get().(*zstd.Decoder)
	defer zstdReaders.Put(frames)
	return frames.DecodeAll(packed, text)
}
