package ingest

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"math"

	"github.com/mikelolasagasti/xz"
)

// An xzDecoder reads all of a file's streams, and the padding between them, as one member.
type xzDecoder struct {
	streams *xz.Reader
	limit   int64 // on the dictionary of streams
}

func (*xzDecoder) reset()     {}
func (*xzDecoder) end() error { return io.EOF }

// window returns the size of the first block's dictionary. The library holds
// those of later blocks to the limit.
func (*xzDecoder) window(packed *bufio.Reader) int64 {
	const streamHeaderSize, lzma2Filter = 12, "\x21\x01"
	start, err := packed.Peek(streamHeaderSize + 1)
	if err != nil {
		return 0
	}
	// A block's header starts with its length, less its checksum, in words of four
	// bytes. Its last filter is LZMA2, whose one property is the size.
	header, _ := packed.Peek(streamHeaderSize + 4*int(start[streamHeaderSize]))
	header = header[streamHeaderSize:]
	at := bytes.LastIndex(header, []byte(lzma2Filter)) + len(lzma2Filter)
	if at < len(lzma2Filter) || at == len(header) || header[at] > 40 {
		return 0
	}
	return int64(2+header[at]&1) << (header[at]/2 + 11)
}

func (d *xzDecoder) start(packed *bufio.Reader, limit int64) (err error) {
	if d.streams != nil && d.limit == limit {
		return xzError(d.streams.Reset(packed))
	}
	d.limit = limit
	d.streams, err = xz.NewReader(packed, uint32(min(limit, math.MaxUint32)))
	return xzError(err)
}

func (d *xzDecoder) Read(p []byte) (int, error) {
	n, err := d.streams.Read(p)
	return n, xzError(err)
}

func xzError(err error) error {
	switch {
	case errors.Is(err, xz.ErrBuf):
		return io.ErrUnexpectedEOF
	case errors.Is(err, xz.ErrMemlimit):
		return &windowError{}
	case errors.Is(err, xz.ErrOptions), errors.Is(err, xz.ErrUnsupportedCheck):
		return unsupportedError("uses a filter or a checksum that is not known here: pipe it in from xz -dc")
	}
	return err
}
