package scan

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/internal/guardtest"
	"github.com/rowfold/rowfold/internal/kernel"
)

func TestMarkedPositionsAreThoseInRange(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lo := rapid.ByteRange(0, 127).Draw(t, "lo")
		hi := rapid.ByteRange(lo, 127).Draw(t, "hi")
		edges := rapid.SampledFrom([]byte{lo - 1, lo, hi, hi + 1, lo | 0x80})
		unit := rapid.SliceOfN(rapid.OneOf(rapid.Byte(), edges), 0, 200).Draw(t, "unit")
		text := bytes.Repeat(unit, rapid.SampledFrom([]int{1, 3, 700}).Draw(t, "repeats"))

		var want []uint32
		for i, c := range text {
			if lo <= c && c <= hi {
				want = append(want, uint32(i))
			}
		}
		padded := guardtest.Guarded(t, slices.Concat(text, bytes.Repeat([]byte{lo}, 63)), true)
		for _, k := range kernel.Available() {
			got := Positions(k, nil, Mark(k, nil, padded[:len(text)], lo, hi))
			if !slices.Equal(got, want) || cap(got) < len(got)+64 {
				t.Fatalf("%s: got %v with capacity %d, want %v", k, got, cap(got), want)
			}
		}
	})
}

func TestMarkEachAgreesWithMark(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.SliceOfN(rapid.Byte(), 0, 200).Draw(t, "text")
		padded := guardtest.Guarded(t, slices.Concat(text, bytes.Repeat([]byte{'a'}, 63)), true)[:len(text)]
		ranges := make([]Range, rapid.IntRange(0, 9).Draw(t, "ranges"))
		for _, k := range kernel.Available() {
			for i := range ranges {
				lo := rapid.ByteRange(0, 127).Draw(t, "lo")
				ranges[i] = Range{new([]uint64), lo, rapid.OneOf(rapid.Just(lo), rapid.ByteRange(lo, 127)).Draw(t, "hi")}
			}
			MarkEach(k, padded, ranges)
			for i, r := range ranges {
				if want := Mark(kernel.Portable, nil, padded, r.Lo, r.Hi); !slices.Equal(*r.Marks, want) {
					t.Fatalf("%s: range %d is marked %x, want %x", k, i, *r.Marks, want)
				}
			}
		}
	})
}

func TestTableMarksAgreeWithBytes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		delimiter := rapid.SampledFrom([]byte(",\t")).Draw(t, "delimiter")
		filler := strings.Repeat("a", rapid.IntRange(0, 130).Draw(t, "filler"))
		text := filler + rapid.StringOfN(rapid.SampledFrom([]rune("a,\n\"' \t\r\x00é")), 1, 6, -1).Draw(t, "text") + filler
		padded := guardtest.Guarded(t, []byte(text+strings.Repeat("a\n,", 21)), true)[:len(text)]

		isCut := func(i int) bool { return i < 0 || text[i] == delimiter || text[i] == '\n' }
		isSpace := func(i int) bool { return !isCut(i) && strings.IndexByte(" \t\r", text[i]) >= 0 }
		for _, k := range kernel.Available() {
			var table Table
			edges := table.Mark(k, padded, delimiter)
			if got := table.Newlines(table.Cuts); got != strings.Count(text, "\n") {
				t.Fatalf("%s counted %d newlines", k, got)
			}
			if got, want := table.Positions(k, nil), Positions(kernel.Portable, nil, table.Cuts); !slices.Equal(got, want) {
				t.Fatalf("%s: the cuts are listed as %v, want %v", k, got, want)
			}
			for i, c := range []byte(text) {
				detail := table.Details[i/64]
				has := func(word uint64) bool { return word>>(i%64)&1 != 0 }
				switch {
				case has(table.Cuts[i/64]) != isCut(i), has(detail.Newlines) != (c == '\n'),
					edges.Quoted && (has(detail.Quotes) != (c == '"') || has(detail.Spaces) != isSpace(i)):
					t.Fatalf("%s: byte %d is marked wrongly", k, i)
				case edges.NoApostrophes && c != delimiter && c == '\'',
					!edges.Quoted && c == '"' && (isCut(i-1) || isSpace(i-1)),
					!edges.Padded && (isSpace(i) && isCut(i-1) || c == delimiter && isSpace(i-1)),
					!edges.Trailing && c == '\n' && isSpace(i-1):
					t.Fatalf("%s: %+v misses byte %d", k, edges, i)
				}
			}
		}
	})
}

func BenchmarkScan(b *testing.B) {
	const size = 16 << 10
	text := bytes.Repeat([]byte("Oslo;1.5\nSan Salvador;-20.0\nReykjavik;4.3\n"), size)[:size]
	for _, k := range kernel.Available() {
		marks := Mark(k, nil, text, '\n', '\n')
		b.Run("Mark/"+k.String(), func(b *testing.B) {
			b.SetBytes(size)
			for b.Loop() {
				marks = Mark(k, marks, text, '\n', '\n')
			}
		})
		b.Run("Positions/"+k.String(), func(b *testing.B) {
			b.SetBytes(size)
			var listed []uint32
			for b.Loop() {
				listed = Positions(k, listed, marks)
			}
		})
	}
}
