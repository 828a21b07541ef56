package table_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/aggregate/internal/cell"
	"github.com/rowfold/rowfold/aggregate/internal/table"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/kernel"
)

// cellsByKey is a Sink.
type cellsByKey struct {
	keys  *table.Table
	cells map[string]cell.Cell
}

func (s *cellsByKey) add(key string, c cell.Cell) {
	if earlier, seen := s.cells[key]; seen {
		c.Add(earlier)
	}
	s.cells[key] = c
}

func (s *cellsByKey) AddCell(id uint32, c cell.Cell) { s.add(string(s.keys.Key(id)), c) }

func TestFoldEqualsMap(t *testing.T) {
	folded := 0
	rapid.Check(t, func(t *rapid.T) {
		seed, k := rapid.Uint64().Draw(t, "seed"), rapid.SampledFrom(kernel.Available()).Draw(t, "kernel")
		random := rand.New(rand.NewPCG(seed, 0))
		keys := nearKeys(random, 1+random.IntN(1<<random.IntN(10)), rapid.SampledFrom([]int{15, 17, 20, 140}).Draw(t, "longest"))
		rare, bound := nearKeys(random, 100, 20), rapid.SampledFrom([]int64{0, 999, 1 << 26}).Draw(t, "bound")
		rareEvery := rapid.SampledFrom([]int{20, 500, 1e9}).Draw(t, "rareEvery")

		numbered := table.New(k, seed, table.Roomy)
		got, want := &cellsByKey{numbered, map[string]cell.Cell{}}, &cellsByKey{numbered, map[string]cell.Cell{}}
		for range 40 {
			cells := make([]string, 1+random.IntN(1000))
			values := batch.Sized([]int64(nil), len(cells))
			for row := range cells {
				cells[row], values[row] = keys[random.IntN(len(keys))], min(random.Int64N(4*bound+1)-bound, bound)
				if random.IntN(rareEvery) == 0 {
					cells[row] = rare[random.IntN(len(rare))]
				}
				want.add(cells[row], cell.Of(values[row]))
			}
			column := guardedColumn(t, random, cells)
			if random.IntN(4) == 0 || !numbered.CanFold(len(cells), bound) {
				for row, id := range numbered.Lookup(column, nil) {
					got.AddCell(id, cell.Of(values[row]))
				}
				continue
			}
			rows, ids := numbered.Fold(column, values, bound, got)
			for _, row := range rows {
				got.AddCell(ids[row], cell.Of(values[row]))
			}
			folded += len(cells) - len(rows)
		}
		numbered.Flush()
		if !maps.Equal(got.cells, want.cells) || numbered.Len() != len(want.cells) {
			t.Fatalf("%d keys with %v, want %v", numbered.Len(), got.cells, want.cells)
		}
	})
	if folded == 0 {
		t.Error("no row reached a narrow cell")
	}
}

func TestSettledKeysAreAllFoldedDensely(t *testing.T) {
	for _, k := range kernel.Available() {
		for _, count := range []int{1, 413, 10_000} {
			random, cells := rand.New(rand.NewPCG(1, 1)), make([]string, count)
			for i := range cells {
				cells[i] = fmt.Sprintf("host-%04d", i)
			}
			numbered, column := table.New(k, 1, table.Roomy), guardedColumn(t, random, cells)
			for rows := 0; !numbered.CanFold(count, 1); rows += count {
				if numbered.Lookup(column, nil); rows > 100*max(count, 256) {
					t.Fatalf("%s: no dense table for %d keys", k, count)
				}
			}
			if left, _ := numbered.Fold(column, batch.Sized([]int64(nil), count), 1, nil); len(left) > 0 {
				t.Errorf("%s: the dense table missed %d of %d keys", k, len(left), count)
			}
		}
	}
}
