// Package scan holds the vector loops that every splitter is built on: one
// marks bytes in a bitmap, the other lists a bitmap's positions. What the marks
// mean is worked out between the two, 64 bytes at a time, in plain Go.
package scan

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/rowfold/rowfold/internal/kernel"
)

// Mark returns a bitmap, reusing dst, in which bit i%64 of word i/64 says
// whether lo <= text[i] <= hi. Both must be ASCII. Bits past the end are zero.
// It may read up to 63 bytes after text.
func Mark(k kernel.Kernel, dst []uint64, text []byte, lo, hi byte) []uint64 {
	words := (len(text) + 63) / 64
	dst = slices.Grow(dst[:0], words)[:words]
	if words > 0 {
		mark(k, dst, &text[0], lo, hi)
		dst[words-1] &= lastWord(text)
	}
	return dst
}

// A Range is the ASCII bytes from Lo to Hi, and the bitmap to mark them in.
type Range struct {
	Marks  *[]uint64
	Lo, Hi byte
}

// MarkEach does what Mark does for each range, in fewer passes.
func MarkEach(k kernel.Kernel, text []byte, ranges []Range) {
	words := (len(text) + 63) / 64
	for _, r := range ranges {
		*r.Marks = slices.Grow((*r.Marks)[:0], words)[:words]
	}
	if words > 0 {
		markEach(k, text, ranges)
		for _, r := range ranges {
			(*r.Marks)[words-1] &= lastWord(text)
		}
	}
}

func markInTurn(k kernel.Kernel, text []byte, ranges []Range) {
	for _, r := range ranges {
		mark(k, *r.Marks, &text[0], r.Lo, r.Hi)
	}
}

// Parity returns, at each bit, whether an odd number of bits are set up to and
// including it. For quotes, that is which bytes are inside them.
func Parity(word uint64) uint64 {
	word ^= word << 1
	word ^= word << 2
	word ^= word << 4
	word ^= word << 8
	word ^= word << 16
	return word ^ word<<32
}

// lastWord has the bits of a bitmap's last word that lie within text.
func lastWord(text []byte) uint64 { return ^uint64(0) >> (-len(text) & 63) }

// Positions lists the set bits of marks in order, reusing dst. The result has
// room for 64 more.
func Positions(k kernel.Kernel, dst []uint32, marks []uint64) []uint32 {
	return AppendPositions(k, dst[:0], marks, 0)
}

// AppendPositions is Positions for a part of a bitmap, whose first bit is at base.
func AppendPositions(k kernel.Kernel, dst []uint32, marks []uint64, base uint32) []uint32 {
	// Room for the worst case is made a piece at a time, or a huge record
	// would take four times its size.
	const piece = 512
	dst = slices.Grow(dst, 64)
	for done := 0; done < len(marks); done += piece {
		words := marks[done:min(done+piece, len(marks))]
		dst = slices.Grow(dst, 64*len(words)+64)
		out := &dst[:cap(dst)][len(dst)]
		dst = dst[:len(dst)+positions(k, out, words, base+uint32(64*done), burstFor(words))]
	}
	return dst
}

// burstFor returns a count of bits that few words exceed. Kernels write that
// many positions for every word, as spare stores cost less than a wrong guess
// at where a loop ends.
func burstFor(marks []uint64) int {
	sample := marks[:min(len(marks), 16)]
	total := 0
	for _, word := range sample {
		total += bits.OnesCount64(word)
	}
	return min((total+total/8)/len(sample)+1, 64)
}

func markPortable(marks []uint64, text *byte, lo, hi byte) {
	const ones = 0x0101010101010101
	// Adding these to seven bits carries into the eighth from lo on, and after hi.
	fromLo, afterHi := ones*uint64(0x80-lo), ones*uint64(0x7f-hi)
	eight := func(b []byte) uint64 {
		x := binary.LittleEndian.Uint64(b)
		low := x & (0x7f * ones)
		return ((low + fromLo) ^ (low + afterHi)) &^ x & (0x80 * ones)
	}
	blocks := unsafe.Slice((*[64]byte)(unsafe.Pointer(text)), len(marks))
	for i := range marks {
		b := &blocks[i]
		marks[i] = transpose(eight(b[0:])>>7 | eight(b[8:])>>6 | eight(b[16:])>>5 | eight(b[24:])>>4 |
			eight(b[32:])>>3 | eight(b[40:])>>2 | eight(b[48:])>>1 | eight(b[56:]))
	}
}

// transpose moves bit i of byte j to bit j of byte i, by swapping ever larger squares.
func transpose(x uint64) uint64 {
	swap := (x ^ x>>7) & 0x00aa00aa00aa00aa
	x ^= swap ^ swap<<7
	swap = (x ^ x>>14) & 0x0000cccc0000cccc
	x ^= swap ^ swap<<14
	swap = (x ^ x>>28) & 0x00000000f0f0f0f0
	return x ^ swap ^ swap<<28
}

func positionsPortable(out *uint32, marks []uint64, base uint32, burst int) (n int) {
	for _, word := range marks {
		count := bits.OnesCount64(word)
		for i, end := n, n+max(count, burst); i < end; i += 2 {
			pair := (*[2]uint32)(unsafe.Add(unsafe.Pointer(out), 4*i))
			pair[0] = base + uint32(bits.TrailingZeros64(word))
			word &= word - 1
			pair[1] = base + uint32(bits.TrailingZeros64(word))
			word &= word - 1
		}
		n += count
		base += 64
	}
	return n
}
