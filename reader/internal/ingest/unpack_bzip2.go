package ingest

import (
	"bufio"
	"compress/bzip2"
	"io"
)

type bzip2Decoder struct{ io.Reader }

func (*bzip2Decoder) reset()     {}
func (*bzip2Decoder) end() error { return io.EOF }

// window is the table of the largest block: four bytes for each of 900,000.
func (*bzip2Decoder) window(*bufio.Reader) int64 { return 4 * 900_000 }

func (d *bzip2Decoder) start(packed *bufio.Reader, _ int64) error {
	d.Reader = bzip2.NewReader(&unpaddedBzip2{Reader: packed})
	return nil
}

// An unpaddedBzip2 ends at a zero that follows a stream's trailer, where the
// library would look for another stream. The library reads only by ReadByte.
type unpaddedBzip2 struct {
	*bufio.Reader
	older  uint64 // the eight bytes before those of latest
	latest uint32
}

func (r *unpaddedBzip2) ReadByte() (byte, error) {
	b, err := r.Reader.ReadByte()
	if err == nil && b == 0 && r.afterTrailer() {
		return 0, io.EOF
	}
	r.older, r.latest = r.older<<8|uint64(r.latest>>24), r.latest<<8|uint32(b)
	return b, err
}

// afterTrailer says whether the last bytes were the 48 bits of the end mark, 32
// of checksum, and up to 7 that fill the byte.
func (r *unpaddedBzip2) afterTrailer() bool {
	const endMark = 0x177245385090
	for fill := range 8 {
		if r.older>>fill&(1<<48-1) == endMark {
			return true
		}
	}
	return false
}
