// Package scan holds the vector loops that every splitter is built on: one
// marks bytes in a bitmap, the other lists a bitmap's positions. What the marks
// mean is worked out between the two, 64 bytes at a time, in plain Go.
package scan

import (
	"math/bits"
	"slices"

	"github.com/rowfold/rowfold/reader/split/kernel"
)

// Mark returns a bitmap, reusing dst, in which bit i%64 of word i/64 says
// whether lo <= text[i] <= hi. Both must be ASCII. Bits past the end are zero.
// It may read up to 63 bytes after text.
func Mark(_ kernel.Kernel, dst []uint64, text []byte, lo, hi byte) []uint64 {
	words := (len(text) + 63) / 64
	dst = slices.Grow(dst[:0], words)[:words]
	clear(dst)
	for i, c := range text {
		if lo <= c && c <= hi {
			dst[i/64] |= 1 << (i % 64)
		}
	}
	return dst
}

// Positions lists the set bits of marks in order, reusing dst. The result has
// room for 64 more.
func Positions(_ kernel.Kernel, dst []uint32, marks []uint64) []uint32 {
	dst = slices.Grow(dst[:0], 64*len(marks)+64)
	for i, word := range marks {
		for ; word != 0; word &= word - 1 {
			dst = append(dst, uint32(64*i+bits.TrailingZeros64(word)))
		}
	}
	return dst
}
