package pairs_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/guardtest"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/reader/internal/pairs"
)

// rowsLike returns rows whose values end as the format says. One in so many has a byte spoiled.
func rowsLike(random *rand.Rand, format string, rows, largest, spoilEvery int) (text []byte) {
	const spoilers = "-;.,/:0 9\r\n\x00\xb0\xff"
	for range rows {
		row := bytes.Repeat([]byte("k"), random.IntN(1<<random.IntN(7)))
		row = fmt.Appendf(append(row, ';'), format, (2*random.Float64()-1)*float64(largest))
		if random.IntN(spoilEvery) == 0 {
			row[len(row)-1-random.IntN(min(len(row), 9))] = spoilers[random.IntN(len(spoilers))]
		}
		text = append(append(text, row...), '\n')
	}
	return text
}

func TestKernelsReadRowsAlike(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		format := rapid.SampledFrom([]string{"%.1f", "%.1f", "%.0f", "%.2f", "%.3f", "%.4f", "%.1f\r", "%.0f\r"}).Draw(t, "format")
		largest := rapid.SampledFrom([]int{9, 99, 101, 12_000, 11_000_000}).Draw(t, "largest")
		text := rowsLike(random, format, 1+random.IntN(1<<random.IntN(12)), largest, rapid.SampledFrom([]int{2, 50}).Draw(t, "spoilEvery"))
		padding := bytes.Repeat([]byte(";1\n;"), batch.Pad/4)
		text = guardtest.Guarded(t, slices.Concat(padding, text, padding), rapid.Bool().Draw(t, "flushEnd"))[batch.Pad:][:len(text)]

		read := func(k kernel.Kernel) *pairs.Rows {
			rows, shape := &pairs.Rows{Kernel: k}, pairs.ShapeOf(fmt.Appendf(nil, format, 0.0), ';', '.')
			rows.Read(text, ';', &shape)
			return rows
		}
		want := read(kernel.Portable)
		for _, k := range kernel.Available() {
			got := read(k)
			if !slices.Equal(got.Ends, want.Ends) || !slices.Equal(got.Starts, want.Starts) || got.Delimiters != bytes.Count(text, []byte(";")) {
				t.Fatalf("%s: %d delimiters in rows that end at %v, want %v", k, got.Delimiters, got.Ends, want.Ends)
			}
			if !slices.Equal(got.Odd, want.Odd) {
				t.Fatalf("%s: rows %v are odd, want %v", k, got.Odd, want.Odd)
			}
			for row, v := range got.Values {
				_, isOdd := slices.BinarySearch(got.Odd, uint32(row))
				if !isOdd && (v != want.Values[row] || got.KeyLens[row] != want.KeyLens[row] || max(v, -v) > got.Bound) {
					t.Fatalf("%s: %q is read as %d within %d, after a key of %d bytes", k, text[got.Starts[row]:got.Ends[row]], v, got.Bound, got.KeyLens[row])
				}
			}
		}
	})
}
