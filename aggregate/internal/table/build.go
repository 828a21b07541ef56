package table

import (
	"iter"
	"math/bits"
	"math/rand/v2"
	"slices"
	"unsafe"

	"github.com/rowfold/rowfold/aggregate/internal/cell"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/grow"
)

// A member is a key on its way into the dense table.
type member struct{ id, home, bucket uint32 }

// buildScratch is kept from one build to the next, as a worker builds for every range.
type buildScratch struct {
	keys            batch.Column
	ids, long       []uint32
	members, sorted []member
	starts          []uint32 // of each bucket in sorted
	taken           []bool   // by slot
}

// buildDense says whether it found a seed that gives every short key its own slot.
func (t *Table) buildDense() bool {
	d, s := &t.dense, &t.dense.scratch
	keys, ids := t.shortKeys()
	d.resize(len(ids))

	// Packing lists long rows, and the batch's own list is still needed.
	t.batch.long, s.long = batch.Sized(s.long, len(ids)), t.batch.long
	defer func() { t.batch.long, s.long = s.long, t.batch.long }()

	s.members = batch.Sized(s.members, len(ids))
	members := s.members
	for secret := range t.secrets() {
		d.hash.secret = secret
		t.batch.long = t.batch.long[:0]
		for first := 0; first < len(ids); first += tileRows {
			rows := min(tileRows, len(ids)-first)
			t.packTile(keys, first, rows)
			for i := range rows {
				members[first+i] = member{ids[first+i], d.tile.homes[i] / wordsPerSlot, d.tile.buckets[i]}
			}
		}
		if d.place(members) {
			d.fill(t.records)
			return true
		}
	}
	return false
}

// secrets yields the secrets to try for the dense hash, which differ at each build.
func (t *Table) secrets() iter.Seq[[2]uint64] {
	return func(yield func([2]uint64) bool) {
		random := rand.NewPCG(t.seed.chain, uint64(t.dense.patience))
		for range mostSeeds {
			if !yield([2]uint64{random.Uint64(), random.Uint64()}) {
				return
			}
		}
	}
}

// resize readies the table to be built for so many keys.
func (d *dense) resize(keys int) {
	slots, buckets := denseSize(keys)
	d.hash = denseHash{homeMask: uint32(slots-1) * wordsPerSlot, bucketShift: uint32(32 - bits.TrailingZeros(uint(buckets)))}
	d.pilots = grow.Zeroed(d.pilots[:0], buckets)
	if cap(d.slots) < slots {
		// A kernel may send unknown keys to a spare slot before the first.
		d.slots, d.ids = make([]slot, 1+slots)[1:], make([]uint32, 1+slots)[1:]
	}
	d.slots, d.ids = d.slots[:slots], d.ids[:slots]
	if d.tile == nil {
		d.tile = new(tile)
	}
}

// denseSize returns the powers of two that suit so many keys. Some hundreds can do
// with few buckets, if they have many slots, of which the empty ones take no cache.
func denseSize(keys int) (slots, buckets int) {
	const mostSlotsForFew = 8 << 10
	atLeast := func(n int) int { return 1 << bits.Len(uint(n-1)) }
	if slots = atLeast(max(2*keys, keys*keys/(3*fewBuckets))); slots <= mostSlotsForFew {
		return slots, fewBuckets
	}
	slots = atLeast(keys * 100 / fullestPercent)
	return slots, slots / slotsPerBucket
}

// shortKeys returns the short keys as a column, and their ids. They follow one long
// key with id 0, which keeps a slot free for all the long keys of a batch to match.
func (t *Table) shortKeys() (keys *batch.Column, ids []uint32) {
	const size = uint32(unsafe.Sizeof(record{}))
	s := &t.dense.scratch
	s.ids = batch.Sized(s.ids, len(t.records))
	keys, ids = &s.keys, s.ids[:0]
	keys.Text = unsafe.Slice((*byte)(unsafe.Pointer(&t.records[0])), len(t.records)*int(size))
	keys.Resize(len(t.records))
	for id := range uint32(len(t.records)) {
		if length := t.records[id].length(); length <= maxShort || id == 0 {
			keys.Starts[len(ids)], keys.Lens[len(ids)] = id*size, uint32(length)
			ids = append(ids, id)
		}
	}
	keys.Resize(len(ids))
	clear(keys.Starts[len(ids):][:widestVector]) // the last vector must stay within the text
	return keys, ids
}

// place chooses the pilots, and says whether it could. The largest buckets go
// first, while most slots are free.
func (d *dense) place(members []member) bool {
	s := &d.scratch
	largest := s.sortByBucket(members, len(d.pilots))
	if largest == 0 {
		return false
	}
	s.taken = grow.Zeroed(s.taken[:0], len(d.ids))
	sorted, starts, taken, free := s.sorted, s.starts, s.taken, uint32(0)
	clear(d.ids)
	for size := largest; size > 0; size-- {
		for bucket := range d.pilots {
			together := sorted[starts[bucket]:starts[bucket+1]]
			if len(together) != size {
				continue
			}
			pilot, found := findPilot(together, taken, &free)
			if !found {
				return false
			}
			d.pilots[bucket] = pilot * wordsPerSlot
			for _, m := range together {
				taken[m.home^pilot], d.ids[m.home^pilot] = true, m.id
			}
		}
	}
	return true
}

// sortByBucket sets sorted and starts, and returns the size of the largest bucket.
// That is zero if no pilots could serve, or only slowly.
func (s *buildScratch) sortByBucket(members []member, buckets int) (largest int) {
	const mostTogether = 64
	s.sorted, s.starts = batch.Sized(s.sorted, len(members)), grow.Zeroed(s.starts[:0], buckets+2)
	sorted, starts := s.sorted, s.starts
	for _, m := range members {
		starts[m.bucket+2]++
	}
	largest = int(slices.Max(starts))
	if largest > mostTogether {
		return 0
	}
	for i := 2; i < len(starts); i++ {
		starts[i] += starts[i-1]
	}
	for _, m := range members {
		sorted[starts[m.bucket+1]] = m
		starts[m.bucket+1]++
	}
	for i, m := range sorted {
		for _, earlier := range sorted[starts[m.bucket]:i] {
			if earlier.home == m.home {
				return 0
			}
		}
	}
	return largest
}

// findPilot tries pilots in a scattered order. A key alone in its bucket can go
// anywhere, so it takes the first slot that is not taken, from free on.
func findPilot(together []member, taken []bool, free *uint32) (pilot uint32, found bool) {
	if len(together) == 1 {
		*free += uint32(slices.Index(taken[*free:], false))
		return *free ^ together[0].home, true
	}
	for range taken {
		if !slices.ContainsFunc(together, func(m member) bool { return taken[m.home^pilot] }) {
			return pilot, true
		}
		pilot = (pilot + scramble) & uint32(len(taken)-1)
	}
	return 0, false
}

func (d *dense) fill(records []record) {
	if len(d.pilots) == fewBuckets {
		copy(d.hash.fewPilots[:], d.pilots)
	}
	for i, id := range d.ids {
		d.slots[i] = slot{tooLong, cell.EmptyNarrow}
		if id != 0 {
			d.slots[i].key = records[id]
		}
	}
}
