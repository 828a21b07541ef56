package ingest

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

// bzipped is "a;1\nb;2\n": the standard library has no bzip2 writer.
const bzipped = "\x42\x5a\x68\x39\x31\x41\x59\x26\x53\x59\xa4\xdd\xfc\x03\x00\x00\x03\x49\x00\x00\x10\x30\x08\x30\x00\x20\x00\x21\x80\x0c\x01\xb8\x2e\xc3\x8b\xb9\x22\x9c\x28\x48\x52\x6e\xfe\x01\x80"

// These hold the same text, from xz with its usual dictionary of 8 MiB and from xz -9 with 64.
const (
	xzHeader  = "\xfd7zXZ\x00\x00\x04\xe6\xd6\xb4\x46\x02\x00\x21\x01"
	xzRest    = "\x01\x00\x07a;1\nb;2\n\x00\x65\x74\x8b\x64\x0d\x74\xdc\x04\x00\x01\x20\x08\xbb\x19\xd9\xbb\x1f\xb6\xf3\x7d\x01\x00\x00\x00\x00\x04YZ"
	xzipped   = xzHeader + "\x16\x00\x00\x00\x74\x2f\xe5\xa3" + xzRest
	xzLargest = xzHeader + "\x1c\x00\x00\x00\x10\xcf\x58\xcc" + xzRest
)

func TestReadsAsPeopleSaveIt(t *testing.T) {
	const text = "a;1\nb;2\n"
	tests := []struct {
		name, data string
		options    Options
		want       string
	}{
		{"bzip2 streams", bzipped + bzipped, Options{}, text + text},
		{"zstd after a skippable frame", "\x50\x2a\x4d\x18\x01\x00\x00\x00x" + zstded(text), Options{}, text},
		{"compressed twice", gzipped(zstded(text)), Options{}, text},
		{"padded gzip", gzipped(text) + "\x00\x00\x00", Options{}, text},
		{"bzip2 padded with one zero", bzipped + "\x00", Options{}, text},
		{"padded bzip2 streams", bzipped + strings.Repeat("\x00", 500) + bzipped + "\x00\x00", Options{}, text + text},
		{"padded xz streams", xzipped + "\x00\x00\x00\x00" + xzLargest, Options{}, text + text},
		{"a large window, with room for it", "\x28\xb5\x2f\xfd\x00\x90\x09\x00\x00a", Options{Memory: 1 << 30}, "a"},
		{"letters like the start of bzip2", "BZ", Options{}, "BZ"},
		{"empty gzip", gzipped(""), Options{}, ""},
		{"text like bzip2", "BZh9;1\n", Options{}, "BZh9;1\n"},
		{"text like Parquet", "PAR1;1\n", Options{}, "PAR1;1\n"},
		{"UTF-16BE in gzip", gzipped("\xfe\xff\x00\xe9\x00\r\x00\n"), Options{}, "é\r\n"},
		{"UTF-32", "\xff\xfe\x00\x00\xe9\x00\x00\x00", Options{}, "é"},
		{"UTF-16 by name", "\xe9\x00\xfd\xff", Options{Encoding: "UTF16"}, "é\ufffd"},
		{"Latin-1", "caf\xe9\n", Options{Encoding: "latin-1"}, "café\n"},
		{"Shift JIS", "\x93\x8c\x8b\x9e", Options{Encoding: "Shift_JIS"}, "東京"},
		{"a mark beats a name", "\ufeffé", Options{Encoding: "latin1"}, "\ufeffé"},
		{"UTF-8 is not mended", "\xe9\n", Options{Encoding: "utf8"}, "\xe9\n"},
		{"CR", "a;1\rb;2\r", Options{}, text},
		{"CR with a newline added", "a;1\rb;2\r\rc\n", Options{}, text + "\nc\n"},
		{"CRLF", "a;1\r\nb;2\r\n", Options{}, "a;1\r\nb;2\r\n"},
		{"CR in a cell", "\"a\r\rb\";1\nc;2\n", Options{}, "\"a\r\rb\";1\nc;2\n"},
		{"raw", gzipped("\xe9\rb\r"), Options{Raw: true, Encoding: "latin1"}, "\xe9\rb\r"},
	}
	for _, test := range tests {
		if got, err := readAll(stat(t, save(t, test.data))[0], test.options); got != test.want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", test.name, got, err, test.want)
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	flip := func(data string, i int) string { return data[:i] + string([]byte{^data[i]}) + data[i+1:] }
	gz, zst := gzipped(rows(9000)), zstded(rows(9000))
	tests := []struct {
		data    string
		options Options
		want    string
	}{
		{flip(gz, len(gz)-6), Options{}, "gzip data is corrupt"},
		{gz + "and then some text\n", Options{}, "something else follows"},
		{flip(zst, len(zst)-1), Options{}, "zstd data is corrupt"},
		{flip(bzipped, 11), Options{}, "bzip2 data is corrupt"},
		{"\x28\xb5\x2f\xfd\x00\xa0\x09\x00\x00a", Options{}, "limit of 128 MiB"},
		{gzipped(gzipped(gzipped(gz))), Options{}, "limit of 3"},
		{"\x28\xb5\x2f\xfd\x00\x88\x09\x00\x00a", Options{Memory: 100 << 20}, "needs 128 MiB to unpack, over the 25 MiB that the memory limit of 100 MiB leaves"},
		{xzLargest, Options{Memory: 100 << 20}, "allow a --memory of 256 MiB, or unpack it first with xz -d"},
		{xzipped + xzLargest, Options{Memory: 100 << 20}, "xz data needs more memory"},
		{flip(xzipped, 30), Options{}, "xz data is corrupt"},
		{"\x28\xb5\x2f\xfd\x21\x07\x01\x09\x00\x00a", Options{}, "zstd data needs the dictionary"},
		{bzipped + "\x00\x00more", Options{}, "something else follows"},
		{bgzf(rows(9000), 999), Options{}, "cut short: unexpected EOF before BGZF's end block"},
		{"\x04\x22\x4d\x18", Options{}, "lz4 -dc"},
		{"PK\x03\x04\x14\x00", Options{}, "xlsx"},
		{"PAR1\x15\x04", Options{}, "Parquet"},
		{gzipped(strings.Repeat("\x00", 257) + "ustar\x00"), Options{}, "tar archive"},
		{"a\x00;\x001\x00\n\x00", Options{}, "--encoding utf-16le"},
		{"\x00a\x00;\x001\x00\n", Options{}, "--encoding utf-16be"},
		{"\x93\x8c\x8b\n", Options{Encoding: "shift_jis"}, "not all valid shift_jis"},
		{"\xff\xfea\x00", Options{Raw: true}, "iconv"},
	}
	for _, test := range tests {
		path := save(t, test.data)
		_, err := readAll(stat(t, path)[0], test.options)
		wantError(t, err, path+": ", test.want)
	}
	wantError(t, Options{Encoding: "klingon"}.Validate(), `unknown encoding "klingon"`)
}

func TestWholeLinesComeBeforeAnError(t *testing.T) {
	text, broken := rows(30_000), errors.New("broken")
	got, err := readStdin(t, io.MultiReader(strings.NewReader(text+"half"), iotest.ErrReader(broken)), Options{})
	if got != text || !errors.Is(err, broken) {
		t.Errorf("got %d bytes and %v, want %d", len(got), err, len(text))
	}
}

func FuzzFileAndStreamAgree(f *testing.F) {
	for _, seed := range []string{"a\nb", "a\rb\r", "\xff\xfea\x00", gzipped("a\n"), zstded("a\n"), bzipped + "\x00", xzipped, bgzf("a\nb\nc\n", 2) + bgzfBlock(""), pzstdFrame("a\n") + pzstdFrame("b\n")} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data string) {
		file, fileErr := readAll(stat(t, save(t, data))[0], Options{})
		stream, streamErr := readStdin(t, iotest.OneByteReader(strings.NewReader(data)), Options{})
		if file != stream || (fileErr == nil) != (streamErr == nil) {
			t.Errorf("a file gives %q, %v; a stream %q, %v", file, fileErr, stream, streamErr)
		}
	})
}
