package identity

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func lines(prefix string, count int) (text []byte) {
	for i := range count {
		text = fmt.Appendf(text, "%s,%d\n", prefix, i)
	}
	return text
}

func read(text []byte, earlier Fingerprint) Fingerprint {
	f, _ := Read(text, int64(len(text)), earlier, func(p []byte, offset int64) error {
		copy(p, text[offset:])
		return nil
	})
	return f
}

func TestAFingerprintIsTheSameHoweverItIsTaken(t *testing.T) {
	all := lines("row", 40_000)
	lengths := rapid.OneOf(rapid.IntRange(0, len(all)), rapid.IntRange(HeadSize-2, HeadSize+2))
	rapid.Check(t, func(t *rapid.T) {
		text := all[:lengths.Draw(t, "length")]
		want := read(text, Fingerprint{})
		var s Sampler
		for rest := text; len(rest) > 0; {
			n := min(len(rest), rapid.SampledFrom([]int{100, windowSize - 1, 3 * windowSize, 1 << 20}).Draw(t, "piece"))
			s.Add(rest[:n])
			rest = rest[n:]
		}
		earlier := read(text[:rapid.IntRange(0, len(text)).Draw(t, "earlier")], Fingerprint{})
		if !reflect.DeepEqual(s.Fingerprint(text), want) || !reflect.DeepEqual(read(text, earlier), want) {
			t.Fatal("the fingerprints differ")
		}
		if !earlier.Agrees(want) || !want.Agrees(earlier) {
			t.Fatal("a text does not agree with its own start")
		}
		var index Index[string]
		index.Add(read(lines("other", 9), Fingerprint{}), "other")
		index.Add(earlier, "earlier")
		index.Add(want, "whole")
		for _, f := range []Fingerprint{earlier, want} {
			found := slices.Sorted(index.StartingAlike(f))
			if len(f.Lines) > 0 && !slices.Equal(found, []string{"earlier", "whole"}) {
				t.Fatalf("found %q", found)
			}
		}
	})
}

func TestOverlaps(t *testing.T) {
	record := func(text []byte, file File) *Record {
		return &Record{Fingerprint: read(text, Fingerprint{}), File: file}
	}
	file := func(base string, inode uint64, born int64) File {
		return File{Base: base, ID: ID{inode, born}, Modified: born}
	}
	log, few := lines("row", 30_000), []byte("a,1\n")
	first, second := file("a.log", 1, 10), file("b.log", 2, 20)
	packed := File{Base: "a.log.1.gz", ID: ID{3, 30}, Modified: 10, Packed: "x"}
	for name, c := range map[string]struct {
		a, b *Record
		want bool
	}{
		"a copy":                  {record(log, first), record(log, second), true},
		"grown":                   {record(log[:5000], first), record(log, second), true},
		"another last line":       {record(log, first), record(bytes.Replace(log, []byte(",29999"), []byte(",x9999"), 1), second), false},
		"the same head only":      {record(log, first), record(slices.Concat(log[:100_000], log), second), false},
		"the same few bytes":      {record(few, first), record(few, second), false},
		"few bytes, renamed":      {record(few, first), record(few, file("b.log", 1, 10)), true},
		"few bytes, overwritten":  {record(few, first), record([]byte("b,2\nc,3\n"), first), false},
		"few bytes, compressed":   {record(few, first), record(few, packed), true},
		"few bytes, an older log": {record(few, first), record(few, file("a.log.1", 2, 5)), false},
		"nothing":                 {record(nil, first), record(nil, first), false},
	} {
		if c.a.Overlaps(c.b) != c.want || c.b.Overlaps(c.a) != c.want {
			t.Errorf("%s: want %t", name, c.want)
		}
	}
}

func TestStems(t *testing.T) {
	for base, want := range map[string][]string{
		"app.log":                nil,
		"host-2":                 nil,
		"app.log.2.gz":           {"app.log.2", "app.log"},
		"app.log-20260301":       {"app.log"},
		"app.log.2026-03-01.zst": {"app.log.2026-03-01", "app.log"},
		"10.0.0.1":               {"10.0.0"},
	} {
		if got := Stems(base); !slices.Equal(got, want) {
			t.Errorf("%s: got %q", base, got)
		}
	}
}
