package ingest

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	"golang.org/x/sys/unix"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/source"
)

// A storage is one way that text reaches the reader.
type storage struct {
	name   string
	encode func(string) string
	open   func(t tester, path string) *Input
}

func byName(t tester, path string) *Input { return open(t, stat(t, path)[0], Options{}) }

func byStdin(t tester, r io.Reader) *Input { return open(t, stat(t, "-")[0], Options{Stdin: r}) }

func byPipe(t tester, path string) *Input {
	data, err := os.ReadFile(path)
	check(t, err)
	r, w, err := os.Pipe()
	check(t, err)
	t.Cleanup(func() { r.Close() })
	go func() {
		_, _ = w.Write(data)
		w.Close()
	}()
	return byStdin(t, r)
}

func byFIFO(t tester, path string) *Input {
	data, err := os.ReadFile(path)
	check(t, err)
	check(t, unix.Mkfifo(path+".fifo", 0o600))
	defer os.Remove(path + ".fifo")
	go os.WriteFile(path+".fifo", data, 0) //nolint:errcheck // the reader would miss what was not written
	return byName(t, path+".fifo")
}

func same(text string) string { return text }

var storages = []storage{
	{"file", same, byName},
	{"pipe", same, byPipe},
	{"FIFO", same, byFIFO},
	{"gzip", gzipped, byName},
	{"gzip members in a pipe", func(s string) string { return gzipped(s[:len(s)/2]) + gzipped("") + gzipped(s[len(s)/2:]) }, byPipe},
	{"zstd frames", func(s string) string { return zstded(s[:len(s)/3]) + zstded(s[len(s)/3:]) }, byName},
	{"CR", func(s string) string { return strings.ReplaceAll(s, "\n", "\r") }, byName},
	{"UTF-16", func(s string) string {
		s, _ = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String("\ufeff" + s)
		return s
	}, byName},
	{"short reads", same, func(t tester, path string) *Input {
		data, err := os.ReadFile(path)
		check(t, err)
		return byStdin(t, iotest.DataErrReader(iotest.HalfReader(bytes.NewReader(data))))
	}},
	{"redirected file", func(s string) string { return "read\n" + s }, func(t tester, path string) *Input {
		f, err := os.Open(path)
		check(t, err)
		defer f.Close()
		_, err = f.Read(make([]byte, len("read\n")))
		check(t, err)
		return byStdin(t, f)
	}},
}

func (s storage) store(t tester, dir, text string) *Input {
	path := filepath.Join(dir, "input")
	check(t, os.WriteFile(path, []byte(s.encode(text)), 0o600))
	return s.open(t, path)
}

func drawText(t *rapid.T) string {
	length := rapid.OneOf(rapid.IntRange(0, 9), rapid.IntRange(0, 9), rapid.IntRange(nearby-2, nearby+2), rapid.IntRange(headSize-2, headSize+2))
	var lines []string
	for i, n := range rapid.SliceOfN(length, 0, 30).Draw(t, "lengths") {
		lines = append(lines, strings.Repeat(string(rune('a'+i%26)), n))
	}
	return strings.Join(lines, "\n")
}

// naivePieces is the oracle: each piece is its size, and the rest of that line.
func naivePieces(text string, size int) (texts []string) {
	for text != "" {
		n := min(size, len(text))
		for n < len(text) && text[n-1] != '\n' {
			n++
		}
		texts, text = append(texts, text[:n]), text[n:]
	}
	return texts
}

func TestRangesTileTheText(t *testing.T) {
	for _, s := range storages {
		t.Run(s.name, func(t *testing.T) {
			dir := t.TempDir()
			rapid.Check(t, func(t *rapid.T) {
				text := drawText(t)
				size := rapid.OneOf(rapid.IntRange(1, 20), rapid.IntRange(1, 400<<10)).Draw(t, "size")
				in := s.store(t, dir, text)

				head, whole := in.Head()
				wantHead, wantWhole := byStdin(t, strings.NewReader(text)).Head()
				if !bytes.Equal(head, wantHead) || whole != wantWhole || whole != (len(head) == len(text)) || !strings.HasPrefix(text, string(head)) {
					t.Fatalf("the head has %d bytes (whole: %v), want %d (%v)", len(head), whole, len(wantHead), wantWhole)
				}

				start := rapid.IntRange(0, len(head)).Draw(t, "start")
				cut := every(int64(size))
				cut.Start = int64(start)
				var ranges []*Range
				for r, err := range in.Ranges(cut) {
					check(t, err)
					t.Cleanup(r.Release)
					ranges = append(ranges, r)
				}
				want := naivePieces(text[start:], size)
				if len(ranges) != len(want) {
					t.Fatalf("got %d ranges, want %d", len(ranges), len(want))
				}
				for _, r := range rapid.Permutation(ranges).Draw(t, "order") {
					i := slices.Index(ranges, r)
					got, err := textOf(r)
					check(t, err)
					if got != want[i] || text[r.Start:r.End] != got || int(r.Start) != start+len(strings.Join(want[:i], "")) {
						t.Fatalf("range %d is [%d, %d) with %d bytes, want %d", i, r.Start, r.End, len(got), len(want[i]))
					}
					middle := (r.Start + r.End) / 2
					line, err := r.Line(middle)
					check(t, err)
					if want := strings.Count(text[:middle], "\n") + 1; int(line) != want {
						t.Fatalf("byte %d is on line %d, want %d", middle, line, want)
					}
					r.Release()
				}
				check(t, in.Verify())
			})
		})
	}
}

func TestShardsTileTheFile(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		text := drawText(t)
		in := storages[0].store(t, dir, text)
		cut := every(rapid.Int64Range(1, 100<<10).Draw(t, "size"))
		if rapid.Bool().Draw(t, "guess") {
			cut.Guess = func(text []byte) int { return bytes.IndexByte(text, '\n') + 1 }
		}
		var got []string
		shards := rapid.Int64Range(1, 9).Draw(t, "shards")
		for i := range shards {
			stop, err := in.Align(in.Size*(i+1)/shards, cut.Guess)
			check(t, err)
			if cut.Stop = stop; stop > cut.Start {
				texts, err := pieces(in, cut)
				check(t, err)
				got, cut.Start = append(got, texts...), stop
			}
		}
		if strings.Join(got, "") != text {
			t.Fatalf("the shards do not add up to the text")
		}
	})
}

func TestCutsHeedRecords(t *testing.T) {
	records := []string{"a,\"1\n2\n3\"\n", "b,\"" + strings.Repeat("4\n", 9000) + "\"\n", "c," + strings.Repeat("5", 20_000) + "\n", "d,\"open\n\n"}
	text := strings.Join(records, "")
	cut := every(1)
	cut.Guess = func(text []byte) int {
		if i := bytes.IndexAny(text, "abcd"); i >= 0 {
			return i
		}
		return len(text)
	}
	cut.Whole = func(block []byte) int {
		for _, r := range records[:3] {
			if bytes.HasPrefix(block, []byte(r)) {
				return len(r)
			}
		}
		return 0
	}
	for _, s := range storages[:2] {
		got, err := pieces(s.store(t, t.TempDir(), text), cut)
		if err != nil || !slices.Equal(got, records) {
			t.Errorf("%s: got %.20q, %v", s.name, got, err)
		}
	}
}

// endless repeats a byte for ever.
type endless byte

func (e endless) Read(p []byte) (int, error) {
	return copy(p, bytes.Repeat([]byte{byte(e)}, min(len(p), 64<<10))), nil
}

func TestOpenRecordIsLetThroughAtTheLimit(t *testing.T) {
	cut := every(1 << 20)
	cut.Whole = func([]byte) int { return 0 }
	for r, err := range byStdin(t, endless('\n')).Ranges(cut) {
		check(t, err)
		r.Release()
		if r.End != batch.MaxRecord+1 {
			t.Errorf("the range ends at %d", r.End)
		}
		break
	}
}

func TestLongLineIsRefused(t *testing.T) {
	for _, before := range []int{0, 9000} {
		text := rows(before)
		path := save(t, text)
		check(t, os.Truncate(path, 1<<40))
		for name, o := range map[string]Options{path: {}, "-": {Stdin: io.MultiReader(strings.NewReader(text), endless('x'))}} {
			got, err := readAll(stat(t, name)[0], o)
			long, ok := errors.AsType[*LongLineError](err)
			if !ok || long.Line != int64(before)+1 || got != text {
				t.Fatalf("%s: got %d bytes and %v, want %d and line %d", name, len(got), err, len(text), before+1)
			}
			wantError(t, err, "64 MiB", long.Name)
		}
	}
}

func TestMappedRangeReachesOn(t *testing.T) {
	path := save(t, rows(9000))
	check(t, os.Truncate(path, 2*batch.MaxRecord))
	in := byName(t, path)
	if got, want := in.Range(5, 15).Window, (source.Window{Offset: 5, Length: 10, Reach: 10 + batch.MaxRecord}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
	if got, want := in.Range(in.Size-9, in.Size-5).Window, (source.Window{Offset: in.Size - 9, Length: 4, Reach: 9}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestBlocksAreSharedAndFreed(t *testing.T) {
	text := rows(40_000)
	packed := gzipped(text)
	path := save(t, packed)
	before := descriptors(t)
	sources := stat(t, slices.Repeat([]string{path}, 12)...)

	var blocks sync.Map
	var wg sync.WaitGroup
	for part := range slices.Chunk(sources, 4) {
		ranges := make(chan *Range)
		wg.Go(func() {
			for r := range ranges {
				blocks.Store(r.File, true)
				if got, err := textOf(r); err != nil || got != text[r.Start:r.End] {
					t.Errorf("wrong text at %d: %v", r.Start, err)
				}
				r.Release()
			}
		})
		wg.Go(func() {
			defer close(ranges)
			for _, s := range part {
				in := open(t, s, Options{})
				s.Close()
				var disk int64
				for r, err := range in.Ranges(every(150 << 10)) {
					check(t, err)
					disk += r.Disk
					ranges <- r
				}
				if in.Close(); disk != int64(len(packed)) {
					t.Errorf("the ranges stand for %d bytes, want %d", disk, len(packed))
				}
			}
		})
	}
	wg.Wait()

	made := 0
	for range blocks.Range {
		made++
	}
	if leaked := descriptors(t) - before; made > 6 || leaked > 0 {
		t.Errorf("%d blocks were made and %d descriptors leaked", made, leaked)
	}
}

func TestStreamRefusesWhatIsGone(t *testing.T) {
	in := byStdin(t, strings.NewReader(strings.Repeat("a\n", headSize)))
	for r, err := range in.Ranges(every(headSize)) {
		check(t, err)
		r.Release()
		_, err = r.Line(r.Start)
		wantError(t, err, "no longer")
	}
	_, err := pieces(in, every(1))
	wantError(t, err, "<stdin>", "only once")
	_, err = in.Align(1, nil)
	wantError(t, err, "a stream")
}

func BenchmarkStream(b *testing.B) {
	text := rows(2_000_000)
	for name, data := range map[string]string{"plain": text, "gzip": gzipped(text), "zstd": zstded(text), "small gzip": gzipped(text[:4000])} {
		b.Run(name, func(b *testing.B) {
			source := stat(b, "-")[0]
			for b.Loop() {
				in, err := source.Open(Options{Stdin: strings.NewReader(data)})
				check(b, err)
				for r, err := range in.Ranges(every(2 << 20)) {
					check(b, err)
					b.SetBytes(r.End)
					r.Release()
				}
				in.Close()
			}
		})
	}
}
