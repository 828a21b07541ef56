package pairs

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/guardtest"
	"github.com/rowfold/rowfold/internal/kernel"
)

func TestKernelsReadAsPortable(t *testing.T) { rapid.Check(t, checkKernels) }

func checkKernels(t *rapid.T) {
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	format := rapid.SampledFrom([]string{"%.1f", "%.1f", "%.0f", "%.2f", "%.1f\r"}).Draw(t, "format")
	longest, oddEvery := rapid.SampledFrom([]int{1, 12, 200}).Draw(t, "longest"), rapid.SampledFrom([]int{2, 100, 1e9}).Draw(t, "oddEvery")
	odd := []string{"", "\n\n\n\n\n\n\n\n\n", ";", "1.0", "-1.0", ";-.5", ";1.2.3", ";--1.0", ";1-.0", ";:.0", ";1.\xb1", ";123456789", ";1;2.0", ";123.4"}

	var text []byte
	for size := 1 + random.IntN(1<<random.IntN(16)); len(text) < size; text = append(text, '\n') {
		text = append(text, strings.Repeat("k", random.IntN(longest))...)
		if random.IntN(oddEvery) == 0 {
			text = append(text, odd[random.IntN(len(odd))]...)
		} else {
			text = fmt.Appendf(text, ";"+format, 198*random.Float64()-99)
		}
	}
	after := bytes.Repeat([]byte(";\n"), batch.Pad/2)
	text = guardtest.Guarded(t, slices.Concat(after, text, after), random.IntN(2) == 0)[batch.Pad:][:len(text)]

	read := func(k kernel.Kernel) *Rows {
		r, shape := &Rows{Kernel: k}, ShapeOf(fmt.Appendf(nil, format, 1.0), ';', '.')
		r.Read(text, ';', &shape)
		return r
	}
	want := read(kernel.Portable)
	if len(want.Ends) != bytes.Count(text, []byte("\n")) || want.Delimiters != bytes.Count(text, []byte(";")) {
		t.Fatalf("%d rows and %d delimiters in %q", len(want.Ends), want.Delimiters, text)
	}
	for _, k := range kernel.Available() {
		got := read(k)
		if !slices.Equal(got.Ends, want.Ends) || !slices.Equal(got.Starts, want.Starts) || !slices.Equal(got.Odd, want.Odd) || got.Delimiters != want.Delimiters {
			t.Fatalf("%s found other rows in %q", k, text)
		}
		for row, v := range got.Values {
			_, isOdd := slices.BinarySearch(got.Odd, uint32(row))
			if !isOdd && (v != want.Values[row] || got.KeyLens[row] != want.KeyLens[row] || max(v, -v) > got.Bound) {
				t.Fatalf("%s read %q as %d within %d, after a key of %d", k, text[got.Starts[row]:got.Ends[row]], v, got.Bound, got.KeyLens[row])
			}
		}
	}
}
