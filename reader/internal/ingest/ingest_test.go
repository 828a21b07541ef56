package ingest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/rowfold/rowfold/internal/fault"
)

// A tester is a *testing.T or a *rapid.T.
type tester interface {
	Helper()
	Fatalf(string, ...any)
	Cleanup(func())
}

func check(t tester, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func wantError(t tester, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got error %v, want one with %q", err, part)
		}
	}
}

func wantChanged(t tester, err error, name string) {
	t.Helper()
	if !errors.Is(err, fault.ErrChanged) {
		t.Fatalf("got error %v, want fault.ErrChanged", err)
	}
	wantError(t, err, name)
}

func save(t *testing.T, data string) string {
	t.Helper()
	name := filepath.Join(t.TempDir(), "input")
	check(t, os.WriteFile(name, []byte(data), 0o600))
	return name
}

func stat(t tester, names ...string) []*Source {
	t.Helper()
	sources, err := Stat(names)
	check(t, err)
	for _, s := range sources {
		t.Cleanup(s.Close)
	}
	return sources
}

func open(t tester, s *Source, o Options) *Input {
	t.Helper()
	in, err := s.Open(o)
	check(t, err)
	t.Cleanup(func() { check(t, in.Close()) })
	return in
}

func every(size int64) Cut { return Cut{Size: func(int64) int64 { return size }} }

// textOf reads a range as a worker would.
func textOf(r *Range) (text string, err error) {
	err = r.Map(func(b []byte) error {
		text = string(b[:r.Window.Length])
		return nil
	})
	return text, err
}

// pieces returns the text of each range up to the first error.
func pieces(in *Input, c Cut) (texts []string, err error) {
	for r, err := range in.Ranges(c) {
		if err != nil {
			return texts, err
		}
		text, err := textOf(r)
		r.Release()
		if err != nil {
			return texts, err
		}
		texts = append(texts, text)
	}
	return texts, in.Verify()
}

// readAll returns the text of a source up to the first error.
func readAll(s *Source, o Options) (string, error) {
	in, err := s.Open(o)
	if err != nil {
		return "", err
	}
	defer in.Close()
	texts, err := pieces(in, every(200<<10))
	return strings.Join(texts, ""), err
}

func readStdin(t tester, r io.Reader, o Options) (string, error) {
	o.Stdin = r
	return readAll(stat(t, "-")[0], o)
}

func rows(n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, "key %d;%d.%d\n", i*7919%413, i, i%10)
	}
	return b.String()
}

func gzipped(text string) string {
	var b bytes.Buffer
	w, _ := gzip.NewWriterLevel(&b, gzip.BestSpeed)
	_, _ = w.Write([]byte(text))
	w.Close()
	return b.String()
}

var zstdEncoder, _ = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithZeroFrames(true))

func zstded(text string) string { return string(zstdEncoder.EncodeAll([]byte(text), nil)) }

func descriptors(t *testing.T) int {
	t.Helper()
	dir, err := os.Open("/dev/fd")
	check(t, err)
	defer dir.Close()
	names, err := dir.Readdirnames(0)
	check(t, err)
	return len(names)
}
