package ingest

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"pgregory.net/rapid"
)

var bgzfWriter, _ = gzip.NewWriterLevel(nil, gzip.BestSpeed)

func bgzfBlock(text string) string {
	var b bytes.Buffer
	bgzfWriter.Reset(&b)
	bgzfWriter.Extra = []byte("BC\x02\x00..")
	_, _ = io.WriteString(bgzfWriter, text)
	bgzfWriter.Close()
	binary.LittleEndian.PutUint16(b.Bytes()[16:], uint16(b.Len()-1))
	return b.String()
}

// bgzf leaves out the end block.
func bgzf(text string, blockSize int) string {
	var b strings.Builder
	for part := range slices.Chunk([]byte(text), blockSize) {
		b.WriteString(bgzfBlock(string(part)))
	}
	return b.String()
}

func pzstdFrame(text string) string {
	frame := zstded(text)
	return string(binary.LittleEndian.AppendUint32([]byte("\x50\x2a\x4d\x18\x04\x00\x00\x00"), uint32(len(frame)))) + frame
}

var zstdWriter, _ = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))

// unsizedFrame does not state the size of its text, as when zstd reads a pipe.
func unsizedFrame(text string) string {
	var b strings.Builder
	zstdWriter.Reset(&b)
	_, _ = io.WriteString(zstdWriter, text)
	_ = zstdWriter.Flush()
	zstdWriter.Close()
	return b.String()
}

// A packer makes data that is whole by itself, and can follow other such data.
type packer struct {
	extension string
	pack      func(text string) string
}

var packers = []packer{
	{".gz", gzipped},
	{".gz", func(text string) string { return bgzf(text, min(len(text)/3+1, 60_000)) + bgzfBlock("") }},
	{".zst", zstded},
	{".zst", unsizedFrame},
	{".zst", pzstdFrame},
}

func TestEveryCutIsAnError(t *testing.T) {
	fixed := []packer{{".bz2", func(string) string { return bzipped }}, {".xz", func(string) string { return xzipped }}}
	for _, p := range slices.Concat(packers, fixed) {
		path := filepath.Join(t.TempDir(), "cut"+p.extension)
		member := p.pack(rows(9))
		data := strings.Repeat(member, 3)
		for size := range len(data) {
			if size > 0 && size%len(member) == 0 {
				continue
			}
			check(t, os.WriteFile(path, []byte(data[:size]), 0o600))
			if _, err := readAll(stat(t, path)[0], Options{}); err == nil || !strings.Contains(err.Error(), "cut short") {
				t.Fatalf("%q gives %v", data[:size], err)
			}
			if size > 2 { // with no name to go by, a letter or two are text
				_, err := readStdin(t, strings.NewReader(data[:size]), Options{})
				wantError(t, err, "<stdin>", "cut short")
			}
		}
	}
}

// drawMembers returns compressed data of several members, its text, and where the members end.
func drawMembers(t *rapid.T) (data, text string, ends []int) {
	p := rapid.SampledFrom(packers).Draw(t, "packer")
	for _, count := range rapid.SliceOfN(rapid.SampledFrom([]int{1, 40, 6000, 30_000, -1}), 1, 5).Draw(t, "rows") {
		part := strings.Repeat("\n", 2<<20) // larger than a chunk may be with little memory
		if count > 0 {
			part = someRows()[:count*12]
		}
		data, text = data+p.pack(part), text+part
		ends = append(ends, len(data))
	}
	return data, text, ends
}

var someRows = sync.OnceValue(func() string { return rows(30_000) })

func TestMembersKeepTheirOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data, text, ends := drawMembers(t)
		o := Options{Memory: rapid.SampledFrom([]int64{0, 1}).Draw(t, "memory")}
		if got, err := unpackAll(strings.NewReader(data), o); got != text || err != nil {
			t.Fatalf("got %d bytes and %v, want %d", len(got), err, len(text))
		}

		size := rapid.IntRange(maxSignature, len(data)).Draw(t, "cut")
		got, err := unpackAll(strings.NewReader(data[:size]), o)
		if !strings.HasPrefix(text, got) || slices.Contains(ends, size) != (err == nil) {
			t.Fatalf("a cut gives %d bytes and %v", len(got), err)
		}

		dropped := fmt.Errorf("connection dropped: %w", io.EOF)
		_, err = unpackAll(io.MultiReader(strings.NewReader(data[:size]), iotest.ErrReader(dropped)), o)
		if wantError(t, err, "connection dropped"); errors.Is(err, io.EOF) {
			t.Fatalf("%v matches io.EOF", err)
		}
		if unpackUsage.chunks != 0 {
			t.Fatalf("%d bytes of chunks were not given back", unpackUsage.chunks)
		}
	})
}

func unpackAll(r io.Reader, o Options) (string, error) {
	head := make([]byte, maxSignature)
	if _, err := io.ReadFull(r, head); err != nil {
		return "", err
	}
	source := packedSource{again: head, rest: r}
	var text strings.Builder
	_, err := io.Copy(&text, &unpacker{codec: findCodec(head), source: source, memory: unpackMemory(o.Memory)})
	return text.String(), err
}

func TestDamageInALaterMemberIsFound(t *testing.T) {
	for _, p := range packers {
		member := p.pack(rows(5000))
		data := []byte(strings.Repeat(member, 9))
		data[6*len(member)+len(member)/2] ^= 0x10
		_, err := readStdin(t, bytes.NewReader(data), Options{Raw: true})
		wantError(t, err, "corrupt")
	}
}

func TestInputsTakeTurnsWithLargeWindows(t *testing.T) {
	var running, most int
	var mu sync.Mutex
	count := func(change int) {
		mu.Lock()
		defer mu.Unlock()
		running += change
		most = max(most, running)
	}
	var inputs sync.WaitGroup
	for range 8 {
		inputs.Go(func() {
			u := &unpacker{window: 64 << 20, memory: 600 << 20}
			reserveWindows([]*unpacker{u})
			count(1)
			_ = rows(2000) // some work, for the others to overlap
			count(-1)
			u.recycle()
		})
	}
	inputs.Wait()
	if most > 2 || unpackUsage.windows != 0 {
		t.Errorf("%d windows at once, and %d bytes left over; want at most 2, and none", most, unpackUsage.windows)
	}
}
