package reader

import (
	"bufio"
	"bytes"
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
	Reset(io.Reader) error
}

var (
	gzipCodec  = codec{name: "gzip", make: func() decoder { return new(gzip.Reader) }}
	bzip2Codec = codec{name: "bzip2", make: func() decoder { return new(bzip2Decoder) }}
	zstdCodec  = codec{name: "zstd", make: func() decoder {
		// With no input yet, only a wrong option could fail.
		d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(false), zstd.WithDecoderMaxWindow(maxZstdWindow))
		return d
	}}
)

type bzip2Decoder struct{ io.Reader }

func (d *bzip2Decoder) Reset(r io.Reader) error {
	d.Reader = bzip2.NewReader(r)
	return nil
}

func hasAt(head []byte, offset int, magic string) bool {
	return len(head) >= offset && bytes.HasPrefix(head[offset:], []byte(magic))
}

// findCodec knows compression by its first bytes, and returns nil for none.
func findCodec(head []byte) *codec {
	switch {
	case hasAt(head, 0, "\x1f\x8b"):
		return &gzipCodec
	case hasAt(head, 0, "\x28\xb5\x2f\xfd"), hasAt(head, 1, "\x2a\x4d\x18") && head[0]>>4 == 5: // or a skippable frame
		return &zstdCodec
	case hasAt(head, 0, "BZh") && (hasAt(head, 4, "1AY&SY") || hasAt(head, 4, "\x17\x72\x45\x38\x50\x90")):
		return &bzip2Codec
	}
	return nil
}

// foreign lists files that people take for tables of text. Each magic has a byte
// that text would not, or is long enough not to need one.
var foreign = [...]struct {
	offset              int
	magic, kind, advice string
}{
	{0, "\xfd7zXZ\x00", "xz data", "pipe it in from xz -dc"},
	{0, "\x04\x22\x4d\x18", "lz4 data", "pipe it in from lz4 -dc"},
	{0, "LZIP\x01", "lzip data", "pipe it in from lzip -dc"},
	{0, "\x89LZO\x00", "lzop data", "pipe it in from lzop -dc"},
	{0, "\x1f\x9d", "compress (.Z) data", "pipe it in from gzip -dc"},
	{0, "\xff\x06\x00\x00sNaPpY", "Snappy data", "unpack it first"},
	{0, "PK\x03\x04", "a zip archive or an xlsx or ods workbook", "pipe it in from unzip -p, or save the sheet as CSV"},
	{0, "7z\xbc\xaf\x27\x1c", "a 7z archive", "unpack it first"},
	{0, "Rar!\x1a\x07", "a rar archive", "unpack it first"},
	{257, "ustar\x00", "a tar archive", "unpack it first"},
	{257, "ustar  \x00", "a tar archive", "unpack it first"},
	{0, "\xd0\xcf\x11\xe0", "an xls workbook or other Office file", "save it as CSV"},
	{0, "PAR1\x15", "a Parquet file", "export it as CSV"},
	{0, "ARROW1\x00", "an Arrow file", "export it as CSV"},
	{0, "Obj\x01", "an Avro file", "export it as CSV"},
	{0, "SQLite format 3\x00", "an SQLite database", "export a table as CSV"},
	{8, "DUCK\x40\x00", "a DuckDB database", "export a table as CSV"},
	{0, "%PDF-1.", "a PDF document", "export its table as CSV"},
}

func refuseForeign(head []byte) error {
	for _, f := range foreign {
		if hasAt(head, f.offset, f.magic) {
			return fmt.Errorf("this is %s, not text: %s", f.kind, f.advice)
		}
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
	u.err = u.explain(u.decoder.Reset(u.packed))
	return u
}

func (u *unpacker) Read(p []byte) (n int, err error) {
	if u.err == nil {
		n, err = u.decoder.Read(p)
		u.err = u.explain(err)
	}
	return n, u.err
}

func (u *unpacker) explain(err error) error {
	if err == nil || err == io.EOF {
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
