package lookup

import (
	"encoding/binary"
	"math/bits"
	"unsafe"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/grow"
	"github.com/rowfold/rowfold/internal/wire"
)

// An image is a table's index, and the columns that have been asked for, as they lie in memory.
// Another copy of the same program uses it in place, which spares each worker from reading the table.

// imageAlign is a cache line, which a bucket must not straddle.
const imageAlign = 64

// HasImage says whether the table is all flat arrays, as an index of networks is not.
func (t *Table) HasImage() bool { return t.networks == nil }

// AppendImage appends the table's image.
func (t *Table) AppendImage(dst []byte) []byte {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	x, size := t.index, grow.Size(t.index.slots)+len(t.index.long)
	for _, c := range t.columns {
		size += 4*(len(c.Of)+2*len(c.Cells.Lens)) + len(c.Cells.Text)
	}
	dst = grow.Room(dst, size)
	dst = appendArray(appendArray(appendArray(dst, x.salts[:]), x.slots), x.long)
	dst = wire.AppendUint(dst, len(t.columns))
	for place, c := range t.columns {
		dst = wire.AppendUint(wire.AppendUint(dst, place), uint64(c.Seen()))
		dst = appendArray(appendArray(appendArray(dst, c.Of), c.Cells.Starts), c.Cells.Lens)
		dst = append(appendArray(append(dst, make([]byte, batch.Pad)...), c.Cells.Text), make([]byte, batch.Pad)...)
	}
	return dst
}

// UseImage gives a table that has only its Names the rows of an image, which it points into.
// The reader must be of all that the image was appended to.
func (t *Table) UseImage(r *wire.Reader) {
	t.index, t.columns = new(index), map[int]*Column{}
	copy(t.index.salts[:], readArray[uint64](r))
	t.index.slots, t.index.long = readArray[slot](r), readArray[byte](r)
	for range r.UpTo(len(t.Names)) {
		place, seen := r.UpTo(len(t.Names)-1), content.Set(r.Uint())
		c := &Column{Of: readArray[uint32](r), Cells: new(batch.Column), Seen: func() content.Set { return seen }}
		c.Cells.Starts, c.Cells.Lens = readArray[uint32](r), readArray[uint32](r)
		r.Take(batch.Pad)
		c.Cells.Text = readArray[byte](r)
		r.Take(batch.Pad)
		t.columns[place] = c
	}
}

// flat types hold no pointers.
type flat interface{ byte | uint32 | uint64 | slot }

func appendArray[T flat](dst []byte, values []T) []byte {
	size := len(values) * int(unsafe.Sizeof(*new(T)))
	dst = wire.AppendUint(dst, size)
	gap := -(len(dst) + 1) & (imageAlign - 1)
	dst = append(append(dst, byte(gap)), make([]byte, gap)...)
	return append(dst, unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), size)...)
}

func readArray[T flat](r *wire.Reader) []T {
	size := r.UpTo(r.Len())
	r.Take(r.UpTo(imageAlign - 1))
	data := r.Take(size)
	if len(data) == 0 {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&data[0])), len(data)/int(unsafe.Sizeof(*new(T))))
}

// hashLong hashes a key of over eight bytes. Unlike package maphash, it gives the same in any process that has the salts.
func (x *index) hashLong(key []byte) uint64 {
	mix := func(hash uint64, word []byte) uint64 {
		high, low := bits.Mul64(hash^binary.LittleEndian.Uint64(word), x.salts[1]|1)
		return high ^ low
	}
	hash := x.salts[0] + uint64(len(key))
	for rest := key; len(rest) > 8; rest = rest[8:] {
		hash = mix(hash, rest)
	}
	return mix(hash, key[len(key)-8:]) * 0x9e3779b97f4a7c15
}
