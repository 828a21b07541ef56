// Package table gives each distinct key a small number, a batch at a time.
//
// Keys are stored densely in order of arrival, and a sparse index of 32-bit
// entries points at them. The index is kept so empty that nearly every key sits
// in its first slot, which lets the vector kernels check a whole batch without
// a branch. Only the rows that they miss are probed one by one.
//
// Once keys stop arriving, the short ones are copied to a dense table, which
// has no collisions and takes far less of the cache. It answers first.
package table

import (
	"bytes"
	"math/bits"
	"unsafe"

	"github.com/rowfold/rowfold/internal/grow"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/wire"
)

// A Table numbers keys from 1. Whole keys are always compared.
type Table struct {
	// An entry holds an id in the bits that mask covers, and the rest of the
	// key's hash above them, so that probing seldom loads the wrong key.
	index []uint32
	mask  uint32
	limit int // how many records the index takes before it grows

	records []record // by id; the first matches no key
	hashes  []uint32 // by id
	arena   []byte   // long keys, end to end

	dense dense

	unchecked bool  // see ResetUnchecked
	lookups   int64 // since the last reset

	roomySlots int
	kernel     kernel.Kernel
	seed       seed
	batch      batchState
	lengths    []int64 // scratch
}

// A Density trades the index's memory for speed.
type Density int

// The densities, as the number of slots up to which the index stays 1/32 full.
// Past that it fills up to a half.
const (
	Roomy   Density = 256 << 10 // for a table that sees every row
	Compact Density = 1 << 10   // for one of many partitions
)

// New returns an empty table. Tables with the same seed agree on hashes.
func New(k kernel.Kernel, seed uint64, density Density) *Table {
	t := &Table{
		records:    []record{{high: 0x7f << 56}},
		hashes:     []uint32{0},
		roomySlots: int(density),
		kernel:     k,
		seed:       newSeed(seed),
	}
	t.reindex(0, 0)
	t.dense.reset()
	return t
}

// Len is the number of keys, and so the highest id.
func (t *Table) Len() int { return len(t.records) - 1 }

// Size is the memory that the table holds, in bytes.
func (t *Table) Size() int {
	return grow.Size(t.index) + grow.Size(t.records) + grow.Size(t.hashes) + grow.Size(t.arena) + t.dense.size()
}

// Reset forgets every key, and expects about as many again.
func (t *Table) Reset() {
	// Room for four times the keys means fewer collisions, as long as the index stays in the cache.
	const mostCached = 90_000
	keys := t.Len()
	t.forget()
	t.reindex(keys, max(min(4*keys, mostCached)-keys, 0))
}

func (t *Table) forget() {
	t.mustBeFlushed()
	t.dense.reset()
	t.records, t.hashes, t.arena = t.records[:1], t.hashes[:1], t.arena[:0]
	t.unchecked, t.lookups = false, 0
}

// Lookups is how many rows the table has been given since it was last reset.
func (t *Table) Lookups() int64 { return t.lookups }

// Key returns the key with this id. It must not be changed.
func (t *Table) Key(id uint32) []byte {
	r := &t.records[id]
	if r.high >= longMark {
		return t.arena[r.low:][:r.length()]
	}
	return (*[16]byte)(unsafe.Pointer(r))[:r.length()]
}

// Hashes returns the keys' hashes, by id.
func (t *Table) Hashes() []uint32 { return t.hashes }

func (t *Table) findShort(key record, hash uint32) uint32 {
	for slot := hash & t.mask; ; slot = (slot + 1) & t.mask {
		entry := t.index[slot]
		if entry == 0 {
			return t.insert(slot, key, hash)
		}
		if id := entry & t.mask; entry^hash <= t.mask && t.records[id] == key {
			return id
		}
	}
}

func (t *Table) findLong(key []byte, hash uint32) uint32 {
	for slot := hash & t.mask; ; slot = (slot + 1) & t.mask {
		entry := t.index[slot]
		if entry == 0 {
			return t.insert(slot, t.storeLong(key), hash)
		}
		if id := entry & t.mask; entry^hash <= t.mask && bytes.Equal(t.Key(id), key) {
			return id
		}
	}
}

// storeLong copies a long key to the arena, and returns its record.
func (t *Table) storeLong(key []byte) record {
	place := len(t.arena)
	t.arena = append(grow.Room(t.arena, len(key)), key...)
	return record{uint64(place), longMark + uint64(len(key))}
}

func (t *Table) insert(slot uint32, key record, hash uint32) uint32 {
	id := uint32(len(t.records))
	t.records = append(t.records, key)
	t.hashes = append(t.hashes, hash)
	t.index[slot] = hash&^t.mask | id
	return id
}

// makeRoom sees to it that n more keys can be inserted.
func (t *Table) makeRoom(n int) {
	t.records, t.hashes = grow.Room(t.records, n), grow.Room(t.hashes, n)
	if keys := t.Len(); keys > t.limit || keys+n > len(t.index)/4*3 {
		t.reindex(keys, n)
	}
}

// reindex rebuilds the index to suit so many keys, and to take so many more.
func (t *Table) reindex(keys, more int) {
	slots := 1 << bits.Len(uint(max(2*keys, (keys+more)/3*4+4, min(32*keys, t.roomySlots-1))))
	t.index, t.mask, t.limit = grow.Zeroed(t.index[:0], slots), uint32(slots-1), slots/2
	if slots < t.roomySlots {
		t.limit = slots / 32
	}
	for id := 1; id < len(t.hashes); id++ {
		slot := t.hashes[id] & t.mask
		for t.index[slot] != 0 {
			slot = (slot + 1) & t.mask
		}
		t.index[slot] = t.hashes[id]&^t.mask | uint32(id)
	}
}

// AppendKeys appends a column of these keys' lengths, and then their text.
func (t *Table) AppendKeys(dst []byte, ids []uint32) []byte {
	t.mustBeFlushed()
	t.lengths = grow.Room(t.lengths[:0], len(ids))[:len(ids)]
	size := gatherLengths(t.lengths, t.records, ids)
	dst = grow.Room(wire.AppendInts(dst, t.lengths), size+16)
	text := dst[len(dst) : len(dst)+size+16]
	for done := 0; done < len(ids); done++ {
		if done, text = gatherShort(text, t.records, ids, done); done < len(ids) {
			text = text[copy(text, t.Key(ids[done])):]
		}
	}
	return dst[:len(dst)+size]
}

// These loops are functions of their own so that they have all the registers, and many loads under way.

//go:noinline
func gatherLengths(lengths []int64, records []record, ids []uint32) (size int) {
	lengths = lengths[:len(ids)]
	for i, id := range ids {
		length := records[id].length()
		lengths[i], size = int64(length), size+length
	}
	return size
}

// gatherShort copies the keys from one on to text, up to the first long one. It returns the rest of text.
func gatherShort(text []byte, records []record, ids []uint32, from int) (stop int, rest []byte) {
	at := 0
	for stop = from; stop < len(ids) && records[ids[stop]].high < longMark; stop++ {
		r := &records[ids[stop]]
		*(*[16]byte)(text[at:]) = *(*[16]byte)(unsafe.Pointer(r)) // quicker than a copy of its true length
		at += int(r.high >> 56)
	}
	return stop, text[at:]
}
