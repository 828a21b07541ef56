package wire

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

// AppendInts appends a column of integers: the least of them as a varint, a byte
// that gives a width, and how far each is above the least in so many bytes.
// Unlike varints, they are read without a branch, and equal ones take no room.
func AppendInts(dst []byte, values []int64) []byte {
	least, greatest := int64(math.MaxInt64), int64(math.MinInt64)
	for _, v := range values {
		least, greatest = min(least, v), max(greatest, v)
	}
	if len(values) == 0 {
		least, greatest = 0, 0
	}
	width := (bits.Len64(uint64(greatest-least)) + 7) / 8
	dst = append(binary.AppendVarint(dst, least), byte(width))
	if width == 0 {
		return dst
	}
	size := width * len(values)
	dst = slices.Grow(dst, size+8)
	room := dst[len(dst):][:size+8]
	for i, v := range values {
		binary.LittleEndian.PutUint64(room[i*width:], uint64(v-least))
	}
	return dst[:len(dst)+size]
}

// Ints reads what AppendInts wrote of n integers, reusing dst.
func (r *Reader) Ints(dst []int64, n int) []int64 {
	least, width := r.Int(), r.UpTo(8)
	dst = slices.Grow(dst[:0], n)[:n]
	packed := r.Take(width * n)
	if len(packed) == 0 {
		for i := range dst {
			dst[i] = least
		}
		return dst
	}
	mask := ^uint64(0) >> (64 - 8*width)
	for i := range dst {
		if len(packed) >= 8 {
			dst[i] = least + int64(binary.LittleEndian.Uint64(packed)&mask)
		} else {
			var word [8]byte
			copy(word[:], packed)
			dst[i] = least + int64(binary.LittleEndian.Uint64(word[:])&mask)
		}
		packed = packed[width:]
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
	dst = r.Ints(dst, n)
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
