package table

import (
	"github.com/rowfold/rowfold/aggregate/internal/cell"
	"github.com/rowfold/rowfold/internal/grow"
)

// dense is a copy of the short keys in a perfect hash table. A key's hash gives it
// a bucket and a home, and its slot is that home xor its bucket's pilot. The pilots
// are chosen so that no two keys share a slot, which is too slow to do for each
// new key. So the table is built all at once, and dropped when it misses too often.
type dense struct {
	ready  bool
	slots  []slot
	ids    []uint32 // by slot; zero for an empty one
	pilots []uint32 // by bucket
	hash   denseHash
	tile   *tile

	scratch buildScratch

	// When to build and drop it.
	waited   int // rows since it was last dropped or failed to build
	patience int // rows to wait for each key
	credit   int // rows that it may yet miss

	// What the slots' cells hold.
	sink         Sink
	rows, weight int64 // how many numbers, and a bound on the sum of their magnitudes
}

// A slot is half a cache line. The assembly knows this layout.
type slot struct {
	key  record
	cell cell.Narrow
}

// A denseHash seeds and scales the hash of the dense table. Each kernel has its own
// way to mix a record with the secret, since it also hashes the keys for building.
//
// The assembly knows this layout.
type denseHash struct {
	secret      [2]uint64
	homeMask    uint32
	bucketShift uint32

	// A copy of the pilots if there are so few, and otherwise zeros. They fit in
	// registers, so a kernel may apply them as it packs, and spare each row a load.
	fewPilots [fewBuckets]uint32
}

const (
	// Homes and pilots count in words, as an address can be scaled by 8 but not by 32.
	wordsPerSlot = 4

	fewBuckets     = 16
	slotsPerBucket = 4
	mostSlots      = 32 << 10
	fullestPercent = 82
	mostDenseKeys  = mostSlots*fullestPercent/100 - 1

	// A seed fails if two keys have the same bucket and home, as up to three in four do.
	mostSeeds = 16

	leastKeys     = 256 // fewer take as long to build for
	firstPatience = 8
	rowsPerMiss   = 24 // beyond that, misses cost more than the table saves
)

func (d *dense) reset() { d.ready, d.waited, d.patience = false, 0, firstPatience }

func (d *dense) size() int {
	const scratchPerKey = 40 // bytes
	return grow.Size(d.slots) + grow.Size(d.ids) + grow.Size(d.pilots) + scratchPerKey*cap(d.scratch.ids)
}

// reviewDense builds or drops the dense table after a batch, of which it missed so
// many rows. Each failure doubles the wait, so keys that keep arriving or that
// collide cost a share of the time that tends to nothing.
func (t *Table) reviewDense(rows, missed int) {
	d, keys := &t.dense, max(t.Len(), leastKeys)
	if d.ready {
		d.credit = min(d.credit+rows/rowsPerMiss-missed, keys)
		if d.credit < 0 {
			t.Flush()
			d.ready = false
		}
		return
	}
	d.waited += rows
	if keys <= mostDenseKeys && d.waited >= d.patience*keys {
		d.ready = t.buildDense()
		d.waited, d.patience, d.credit = 0, 2*d.patience, keys
	}
}
