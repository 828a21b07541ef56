package scan

import (
	"math/bits"

	"github.com/rowfold/rowfold/internal/kernel"
)

// In each of these, a kernel takes as many words as fill its vectors, and Go the rest.

// Or sets in dst the bits of other, which is as long.
func Or(k kernel.Kernel, dst, other []uint64) {
	other = other[:len(dst)]
	for i := orVectors(k, dst, other); i < len(dst); i++ {
		dst[i] |= other[i]
	}
}

// Not flips every bit.
func Not(k kernel.Kernel, words []uint64) {
	for i := notVectors(k, words); i < len(words); i++ {
		words[i] = ^words[i]
	}
}

// Any says whether any bit is set.
func Any(k kernel.Kernel, words []uint64) bool {
	done, found := anyVectors(k, words)
	var all uint64
	for words = words[done:]; len(words) >= 4; words = words[4:] {
		all |= words[0] | words[1] | words[2] | words[3]
	}
	for _, word := range words {
		all |= word
	}
	return found || all != 0
}

// AndAhead sets dst to the bits that a has, and that b has so many places later,
// which must be under 64. A is as long as dst, and b one word longer.
func AndAhead(k kernel.Kernel, dst, a, b []uint64, places int) {
	a, b = a[:len(dst)], b[:len(dst)+1]
	done := andAheadVectors(k, dst, a, b, places)
	if places == 0 {
		for i := done; i < len(dst); i++ {
			dst[i] = a[i] & b[i]
		}
		return
	}
	// A multiplication shifts a word both ways at once.
	scale := uint64(1) << (-places & 63)
	low, _ := bits.Mul64(b[done], scale)
	for i := done; i < len(dst); i++ {
		down, up := bits.Mul64(b[i+1], scale)
		dst[i], low = a[i]&(low|up), down
	}
}

// Advance starts on a step that a splitter takes down all rows. Where the eight bytes
// of text at ends[i] equal word under mask, it sets starts[i] to size bytes later, and
// ends[i] to the first bit of stops from there on. There must be such a bit, and a word
// after it. It returns how many rows it did, and leaves the others to the caller.
func Advance(k kernel.Kernel, text []byte, word, mask uint64, size int, stops []uint64, starts, ends []uint32) (done int) {
	return advance(k, text, word, mask, size, stops, starts[:len(ends)], ends)
}

// Prefetch starts to bring a byte of text into the cache, if text reaches so far.
func Prefetch(text []byte, at int) {
	if at < len(text) {
		prefetch(&text[at])
	}
}

// Lengths sets each of lens to an end less its start.
func Lengths(k kernel.Kernel, lens, starts, ends []uint32) {
	starts, ends = starts[:len(lens)], ends[:len(lens)]
	for i := lengthVectors(k, lens, starts, ends); i < len(lens); i++ {
		lens[i] = ends[i] - starts[i]
	}
}
