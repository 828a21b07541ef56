package lookup

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"math/rand/v2"
	"unsafe"

	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/grow"
)

// An index finds rows by key. Unlike the table of groups, it has a fixed size and
// a search adds nothing to it, so keys that it lacks take no memory.
type index struct {
	salts [2]uint64 // for short ones
	slots []slot    // a search starts at a bucket, and goes on until it meets an empty slot
	long  []byte    // the keys that no slot can hold, end to end
}

// A slot holds a short key itself, so that finding it costs one cache miss.
type slot struct {
	head uint64 // a short key's first eight bytes, or a long one's start and end
	tail uint32 // its other bytes under its length, or part of its hash under longMark
	row  uint32 // 0 in an empty slot
}

const (
	maxShort   = 11
	longMark   = 0xff << 24
	bucketSize = 4 // slots, which fill a cache line
)

// A probe is a key as a slot would hold it, and the slot where its search starts.
type probe struct {
	head     uint64
	tail, at uint32
}

func newIndex(rows int) *index {
	return &index{salts: [2]uint64{rand.Uint64(), rand.Uint64()}, slots: grow.Zeroed([]slot(nil), bucketSize*(rows*2/5+1))}
}

// glance looks for a short key in its first bucket, with no branch that depends on the data.
// It returns the key's row if it is there, and how many of the slots are taken.
func (x *index) glance(p probe) (row, taken uint32) {
	b := (*[bucketSize]slot)(x.slots[p.at:])
	return b[0].rowIf(p) | b[1].rowIf(p) | b[2].rowIf(p) | b[3].rowIf(p), min(b[0].row, 1) + min(b[1].row, 1) + min(b[2].row, 1) + min(b[3].row, 1)
}

func (s *slot) rowIf(p probe) uint32 {
	_, isSame := bits.Sub64(s.head^p.head|uint64(s.tail^p.tail), 1, 0)
	return s.row & -uint32(isSame)
}

// place is search, for a key that is likely to be new.
func (x *index) place(p probe, keys *batch.Column, row int) *slot {
	if found, taken := x.glance(p); found == 0 && taken < bucketSize && p.tail < longMark {
		return &x.slots[p.at+taken]
	}
	return x.search(p, keys, row)
}

// search returns the slot that has a row's key, or the empty one where it belongs.
func (x *index) search(p probe, keys *batch.Column, row int) *slot {
	for at := int(p.at); ; at++ {
		if at == len(x.slots) {
			at = 0
		}
		s := &x.slots[at]
		if s.tail == p.tail && (p.tail < longMark && s.head == p.head || p.tail >= longMark && bytes.Equal(x.long[uint32(s.head):s.head>>32], keys.Cell(row))) || s.row == 0 {
			return s
		}
	}
}

// put fills an empty slot that search returned.
func (x *index) put(s *slot, p probe, key []byte, row uint32) {
	if *s = (slot{p.head, p.tail, row}); p.tail >= longMark {
		start := len(x.long)
		x.long = append(x.long, key...)
		s.head = uint64(start) | uint64(len(x.long))<<32
	}
}

// A Finder finds the rows of a table a batch at a time. It belongs to one goroutine.
type Finder struct {
	index    *index
	networks *networkIndex // nil unless a key has some

	joined, others column.Texts
	probes         []probe
	rows, pending  []uint32
	touched        uint32
}

// Finder returns a new Finder for a table that has been indexed.
func (t *Table) Finder() *Finder { return &Finder{index: t.index, networks: t.networks} }

// probe makes one column of the parts of a key, and finds where each search starts. It then
// touches what the searches will read, in loops with no branch, so that the cache misses overlap.
func (f *Finder) probe(parts []*batch.Column) (keys *batch.Column) {
	x := f.index
	keys = f.joined.Join(parts)
	f.probes = batch.Sized(f.probes, len(keys.Lens))
	text, size := unsafe.Pointer(unsafe.SliceData(keys.Text)), uint64(len(x.slots)/bucketSize)
	for row, n := range keys.Lens {
		var p probe
		var hash uint64
		if n <= maxShort {
			padded := (*[12]byte)(unsafe.Add(text, keys.Starts[row])) // a column has padding after it
			p.head = binary.LittleEndian.Uint64(padded[:]) & (1<<(8*n) - 1)
			p.tail = binary.LittleEndian.Uint32(padded[8:])&(1<<(8*(max(n, 8)-8))-1) | n<<24
			high, low := bits.Mul64(p.head^x.salts[0], uint64(p.tail)^x.salts[1])
			hash = (high ^ low) * 0x9e3779b97f4a7c15
		} else {
			hash = x.hashLong(keys.Cell(row))
			p.tail = uint32(hash) | longMark
		}
		p.at = uint32(hash>>32*size>>32) * bucketSize
		f.probes[row] = p
	}

	const cachedSlots = 16 << 10
	if len(x.slots) > cachedSlots {
		var touched uint32
		for _, p := range f.probes {
			touched += x.slots[p.at].row
		}
		if len(x.long) > 0 {
			for _, p := range f.probes {
				var head uint64
				for _, s := range x.slots[p.at:][:bucketSize] {
					if s.tail == p.tail {
						head = s.head
					}
				}
				touched += uint32(x.long[min(int(uint32(head)), len(x.long)-1)])
			}
		}
		f.touched = touched
	}
	return keys
}

// Rows returns the row that has each key, or 0. The result is valid until the next call.
// It calls fault for each key that may or may not be meant to be in one of the table's networks.
func (f *Finder) Rows(parts []*batch.Column, fault func(row int, err error)) []uint32 {
	keys := f.probe(parts)
	f.rows = batch.Sized(f.rows, len(f.probes))
	f.pending = batch.Sized(f.pending, len(f.probes))
	x, n := f.index, 0
	for row, p := range f.probes {
		found, taken := x.glance(p)
		f.rows[row], f.pending[n] = found, uint32(row)
		n += int((p.tail>>24+1)>>8 | taken/bucketSize&^min(found, 1)) // it is long, or may be in a later bucket
	}
	for _, row := range f.pending[:n] {
		f.touched += x.slots[min(int(f.probes[row].at)+bucketSize, len(x.slots)-1)].row
	}
	for _, row := range f.pending[:n] {
		f.rows[row] = x.search(f.probes[row], keys, int(row)).row
	}
	if f.networks != nil {
		f.networks.find(f.rows, parts, &f.others, fault)
	}
	return f.rows
}
