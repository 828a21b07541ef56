package lookup

import (
	"bytes"
	"hash/maphash"
	"math/bits"

	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/internal/batch"
)

// An index finds rows by key. Unlike the table of groups, it has a fixed size and
// a search adds nothing to it, so keys that it lacks take no memory.
type index struct {
	seed  maphash.Seed
	slots []slot // at most half full; a search goes on to the next until it meets an empty one
	keys  []byte // end to end
}

type slot struct {
	hash, row  uint32 // the row is 0 in an empty slot
	start, end uint32 // of the key
}

func newIndex(rows int) *index {
	return &index{seed: maphash.MakeSeed(), slots: make([]slot, 1<<bits.Len(uint(2*rows)))}
}

// search returns the slot that has a key, or the empty one where it belongs.
func (x *index) search(key []byte, hash uint32) *slot {
	for at := hash; ; at++ {
		s := x.slot(at)
		if s.row == 0 || s.hash == hash && bytes.Equal(x.keys[s.start:s.end], key) {
			return s
		}
	}
}

func (x *index) slot(at uint32) *slot { return &x.slots[at&uint32(len(x.slots)-1)] }

// put fills an empty slot that search returned.
func (x *index) put(s *slot, key []byte, hash, row uint32) {
	start := uint32(len(x.keys))
	x.keys = append(x.keys, key...)
	*s = slot{hash, row, start, uint32(len(x.keys))}
}

// A Finder finds the rows of a table a batch at a time. It belongs to one goroutine.
type Finder struct {
	index        *index
	joined       column.Texts
	hashes, rows []uint32
	touched      uint32
}

// Finder returns a new Finder for a table that has been indexed.
func (t *Table) Finder() *Finder { return &Finder{index: t.index} }

// hash makes one column of the parts of a key, and hashes it. It then touches what
// each search will read, in loops with no branch, so that the cache misses overlap.
func (f *Finder) hash(parts []*batch.Column) (keys *batch.Column) {
	if keys = parts[0]; len(parts) > 1 {
		keys = f.joined.Join(parts)
	}
	x := f.index
	f.hashes = batch.Sized(f.hashes, len(keys.Lens))
	for row := range f.hashes {
		f.hashes[row] = uint32(maphash.Bytes(x.seed, keys.Cell(row)))
	}
	const cachedSlots = 16 << 10
	if len(x.slots) > cachedSlots && len(x.keys) > 0 {
		var touched uint32
		for _, hash := range f.hashes {
			touched += x.slot(hash).row
		}
		for _, hash := range f.hashes {
			touched += uint32(x.keys[x.slot(hash).start])
		}
		f.touched = touched
	}
	return keys
}

// Rows returns the row that has each key, or 0. The result is valid until the next call.
func (f *Finder) Rows(parts []*batch.Column) []uint32 {
	keys := f.hash(parts)
	f.rows = batch.Sized(f.rows, len(f.hashes))
	for row, hash := range f.hashes {
		f.rows[row] = f.index.search(keys.Cell(row), hash).row
	}
	return f.rows
}
