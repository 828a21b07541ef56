package wire

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/rowfold/rowfold/internal/grow"
)

// AppendInts appends a column of integers: the least of them as a varint, a byte
// that gives a width, and how far each is above the least in so many bytes.
// Unlike varints, they are read without a branch, and equal ones take no room.
func AppendInts(dst []byte, values []int64) []byte {
	least, greatest := span(values)
	width := (bits.Len64(uint64(greatest-least)) + 7) / 8
	dst = append(binary.AppendVarint(dst, least), byte(width))
	if width == 0 {
		return dst
	}
	size := width * len(values)
	dst = grow.Room(dst, size+16) // each store is a whole word, which the next overlaps
	at := unsafe.Pointer(&dst[:len(dst)+1][len(dst)])
	for _, v := range values {
		binary.LittleEndian.PutUint64((*[8]byte)(at)[:], uint64(v-least))
		at = unsafe.Add(at, width)
	}
	return dst[:len(dst)+size]
}

// span returns the least and greatest value. It follows two of each, so that no
// conditional move waits for the one just before it.
//
//go:noinline
func span(values []int64) (least, greatest int64) {
	if len(values) == 0 {
		return 0, 0
	}
	least, greatest = values[0], values[0]
	otherLeast, otherGreatest := values[len(values)-1], values[len(values)-1]
	for i := 1; i < len(values); i += 2 {
		a, b := values[i-1], values[i]
		least, greatest, otherLeast, otherGreatest = min(least, a), max(greatest, a), min(otherLeast, b), max(otherGreatest, b)
	}
	return min(least, otherLeast), max(greatest, otherGreatest)
}

// Ints reads what AppendInts wrote of n integers, reusing dst.
func (r *Reader) Ints(dst []int64, n int) []int64 { return r.unpack(dst, n, r.Int(), r.UpTo(8)) }

func (r *Reader) unpack(dst []int64, n int, least int64, width int) []int64 {
	dst = slices.Grow(dst[:0], n)[:n]
	packed := r.Rest()
	if len(r.Take(width*n)) == 0 {
		for i := range dst {
			dst[i] = least
		}
		return dst
	}
	if cap(packed) < width*n+8 { // each load is a whole word
		packed = slices.Grow(packed, 8)
	}
	at, mask := unsafe.Pointer(&packed[0]), ^uint64(0)>>(64-8*width)
	for i := range dst {
		dst[i] = least + int64(binary.LittleEndian.Uint64((*[8]byte)(at)[:])&mask)
		at = unsafe.Add(at, width)
	}
	return dst
}

// SkipInts passes over what AppendInts wrote of n integers.
func (r *Reader) SkipInts(n int) {
	r.Int()
	r.Take(n * r.UpTo(8))
}

// Counts is Ints for numbers of rows or of bytes.
func (r *Reader) Counts(dst []int64, n int) []int64 {
	least, width := r.Int(), r.UpTo(8)
	if dst = r.unpack(dst, n, least, width); width < 7 && uint64(least) < maxCount/2 { // none can be too large
		return dst
	}
	var union int64
	for _, count := range dst {
		union |= count
	}
	if uint64(union) >= maxCount {
		r.Fail()
		clear(dst)
	}
	return dst
}
