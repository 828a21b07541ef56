package table_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowfold/rowfold/aggregate/internal/table"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/guardtest"
	"github.com/rowfold/rowfold/internal/kernel"
)

// nearKeys are all zeros but for a byte or two, so that many differ only in one
// place, or in nothing but their length.
func nearKeys(random *rand.Rand, count, longest int) (keys []string) {
	for range count {
		key := make([]byte, random.IntN(longest+1))
		for range min(len(key), random.IntN(3)) {
			key[random.IntN(len(key))] = byte(random.Uint32())
		}
		keys = append(keys, string(key))
	}
	return keys
}

// guardedColumn has noise between its cells, and no more padding than is promised.
func guardedColumn(t guardtest.TB, random *rand.Rand, cells []string) *batch.Column {
	var c batch.Column
	c.Resize(len(cells))
	text := slices.Repeat([]byte{0xa5}, batch.Pad)
	for row, cell := range cells {
		c.Starts[row], c.Lens[row] = uint32(len(text)-batch.Pad), uint32(len(cell))
		text = append(append(text, cell...), byte(random.Uint32()))
	}
	text = guardtest.Guarded(t, append(text, text[:batch.Pad]...), random.IntN(2) == 0)
	c.Text = text[batch.Pad : len(text)-batch.Pad]
	return &c
}

func TestLookupEqualsMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		seed := rapid.Uint64().Draw(t, "seed")
		random := rand.New(rand.NewPCG(seed, 0))
		keys := nearKeys(random, 1+random.IntN(1<<random.IntN(13)), rapid.SampledFrom([]int{15, 17, 33, 70, 300}).Draw(t, "longest"))
		density := rapid.SampledFrom([]table.Density{table.Roomy, table.Compact}).Draw(t, "density")
		reference := table.New(kernel.Portable, seed, density)
		for _, k := range kernel.Available() {
			numbered, known := table.New(k, seed, density), map[string]uint32{}
			var ids []uint32
			for range 8 {
				cells := make([]string, random.IntN(1<<random.IntN(12)))
				for row := range cells {
					cells[row] = keys[random.IntN(len(keys))]
				}
				ids = numbered.Lookup(guardedColumn(t, random, cells), ids)
				for row, cell := range cells {
					id := ids[row]
					if earlier, seen := known[cell]; id == 0 || seen && id != earlier || string(numbered.Key(id)) != cell {
						t.Fatalf("%s: %q has id %d, which is of %q; it had %d", k, cell, id, numbered.Key(id), earlier)
					}
					if numbered.Hashes()[id] != reference.Hash([]byte(cell)) {
						t.Fatalf("%s: %q would go to another partition than the portable kernel's", k, cell)
					}
					known[cell] = id
				}
				if numbered.Len() != len(known) {
					t.Fatalf("%s: %d keys, want %d", k, numbered.Len(), len(known))
				}
				if random.IntN(6) == 0 {
					numbered.Reset()
					clear(known)
				}
			}
		}
	})
}
