package reader

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

const (
	// maxLayers admits a file that was compressed again by mistake, but not one
	// that unpacks to itself.
	maxLayers = 3

	// maxZstdWindow is also the default limit of the zstd command.
	maxZstdWindow = 128 << 20

	gzipMagic = "\x1f\x8b"
)

// A codec is a kind of compression. Its decoders are costly to make, so they
// pass from file to file.
type codec struct {
	name string
	make func() decoder
	idle sync.Pool
}

type decoder interface {
	io.Reader
	start(packed *bufio.Reader) error
}

var (
	gzipCodec  = codec{name: "gzip", make: func() decoder { return new(gzipDecoder) }}
	bzip2Codec = codec{name: "bzip2", make: func() decoder { return new(bzip2Decoder) }}
	zstdCodec  = codec{name: "zstd", make: func() decoder {
		// With no input yet, only a wrong option could fail.
		d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(false), zstd.WithDecoderMaxWindow(maxZstdWindow))
		return zstdDecoder{d}
	}}
)

type zstdDecoder struct{ *zstd.Decoder }

func (d zstdDecoder) start(packed *bufio.Reader) error { return d.Reset(packed) }

type bzip2Decoder struct{ io.Reader }

func (d *bzip2Decoder) start(packed *bufio.Reader) error {
	d.Reader = bzip2.NewReader(packed)
	return nil
}

// A gzipDecoder reads member after member and, like the gzip command, passes over
// the zeros that pad a file to a whole block.
type gzipDecoder struct {
	member gzip.Reader
	packed *bufio.Reader
}

func (d *gzipDecoder) start(packed *bufio.Reader) error {
	d.packed = packed
	err := d.member.Reset(packed)
	d.member.Multistream(false)
	return err
}

func (d *gzipDecoder) Read(p []byte) (int, error) {
	n, err := d.member.Read(p)
	if !errors.Is(err, io.EOF) {
		return n, err
	}
	for {
		switch next, err := d.packed.ReadByte(); {
		case err != nil:
			return n, err
		case next == gzipMagic[0]:
			return n, cmp.Or(d.packed.UnreadByte(), d.start(d.packed))
		case next != 0:
			return n, errors.New("something else follows its end")
		}
	}
}

func hasAt(head []byte, offset int, magic string) bool {
	return len(head) >= offset && bytes.HasPrefix(head[offset:], []byte(magic))
}

// findCodec knows compression by its first bytes, and returns nil for none.
func findCodec(head []byte) *codec {
	switch {
	case hasAt(head, 0, gzipMagic):
		return &gzipCodec
	case hasAt(head, 0, "\x28\xb5\x2f\xfd"), hasAt(head, 1, "\x2a\x4d\x18") && head[0]>>4 == 5: // or a skippable frame
		return &zstdCodec
	case hasAt(head, 0, "BZh") && (hasAt(head, 4, "1AY&SY") || hasAt(head, 4, "\x17\x72\x45\x38\x50\x90")):
		return &bzip2Codec
	}
	return nil
}

// An unpacker is a decoder whose errors say what went wrong.
type unpacker struct {
	codec   *codec
	decoder decoder
	packed  *bufio.Reader
	err     error
}

func (c *codec) unpack(r io.Reader) *unpacker {
	u, ok := c.idle.Get().(*unpacker)
	if !ok {
		u = &unpacker{codec: c, decoder: c.make(), packed: bufio.NewReaderSize(nil, 128<<10)}
	}
	u.packed.Reset(r)
	u.err = u.explain(u.decoder.start(u.packed))
	return u
}

func (u *unpacker) Read(p []byte) (n int, err error) {
	for n == 0 && len(p) > 0 && u.err == nil {
		n, err = u.decoder.Read(p)
		u.err = u.explain(err)
	}
	return n, u.err
}

func (u *unpacker) explain(err error) error {
	if err == nil || errors.Is(err, io.EOF) {
		return err
	}
	_, unreadable := errors.AsType[*fs.PathError](err)
	switch {
	case unreadable:
		return err
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("the %s data is cut short: %w", u.codec.name, err)
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return fmt.Errorf("the zstd data needs a window over the limit of %d MiB: pipe it in from zstd -dc --long=31", maxZstdWindow>>20)
	}
	return fmt.Errorf("the %s data is corrupt: %w", u.codec.name, err)
}

func (u *unpacker) recycle() {
	u.packed.Reset(nil)
	u.codec.idle.Put(u)
}
