package ingest_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/reader/internal/ingest"
)

// A failingRemote fails any read that reaches past its bytes.
type failingRemote struct {
	data []byte
	err  error
}

func (r failingRemote) ReadAt(p []byte, offset int64) (int, error) {
	if n := copy(p, r.data[min(offset, int64(len(r.data))):]); n < len(p) {
		return n, r.err
	}
	return len(p), nil
}

// The failure falls between two members, where a decoder would accept an end.
func TestRemoteFailureIsNoEnd(t *testing.T) {
	text := bytes.Repeat([]byte("a,1\n"), 100_000)
	var packed bytes.Buffer
	zip := gzip.NewWriter(&packed)
	if _, err := zip.Write(text); err != nil || zip.Close() != nil {
		t.Fatal(err)
	}
	for _, member := range [][]byte{packed.Bytes(), zstd.EncodeTo(nil, text)} {
		first := bytes.Repeat(member, 20)
		for _, cause := range []error{io.EOF, io.ErrUnexpectedEOF, fmt.Errorf("connection dropped: %w", io.EOF)} {
			source := ingest.Sources([]source.Pinned{{Name: "remote", Size: int64(len(first) + len(member)), Open: func() (io.ReaderAt, error) {
				return failingRemote{first, cause}, nil
			}}})[0]
			in, err := source.Open(ingest.Options{})
			if err == nil {
				for part, failure := range in.Ranges(ingest.Cut{Size: func(int64) int64 { return 1 << 20 }}) {
					if err = failure; err == nil {
						part.Release()
					}
				}
				in.Close()
			}
			if source.Close(); err == nil || errors.Is(err, io.EOF) {
				t.Errorf("after %v: got %v", cause, err)
			}
		}
	}
}
