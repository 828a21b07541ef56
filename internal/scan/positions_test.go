package scan

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/rowfold/rowfold/internal/kernel"
)

// Kernels choose a loop by how dense a bitmap starts, and must still list one that changes.
func TestPositionsWhereDensityChanges(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for first := 0; first <= 64; first += 4 {
		for later := range 65 {
			marks, want := make([]uint64, 17+random.IntN(20)), []uint32{}
			for bit := range 64 * len(marks) {
				density := later
				if bit < 16*64 {
					density = first
				}
				if random.IntN(64) < density {
					marks[bit/64] |= 1 << (bit % 64)
					want = append(want, uint32(1000+bit))
				}
			}
			for _, k := range kernel.Available() {
				if got := AppendPositions(k, nil, marks, 1000); !slices.Equal(got, want) {
					t.Fatalf("%s: %x has positions %v, want %v", k, marks, got, want)
				}
			}
		}
	}
}
