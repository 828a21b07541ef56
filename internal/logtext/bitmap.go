// Package logtext holds the small parts that the log splitters share: bitmaps
// to search, literals to compare a word at a time, and backslash escapes.
package logtext

import (
	"bytes"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/scan"
)

// A Bitmap has a bit for each byte of a text, and then a spare word, so that a
// whole word can be loaded from any position.
type Bitmap []uint64

// Mark sets b to the bytes of text from lo to hi.
func (b *Bitmap) Mark(k kernel.Kernel, text []byte, lo, hi byte) {
	*b = append(scan.Mark(k, *b, text, lo, hi), 0)
}

// A Marker makes several bitmaps of a text together, which is quicker.
type Marker struct{ ranges []scan.Range }

// Want has each later Mark set b to the bytes from lo to hi.
func (m *Marker) Want(b *Bitmap, lo, hi byte) {
	m.ranges = append(m.ranges, scan.Range{Marks: (*[]uint64)(b), Lo: lo, Hi: hi})
}

// Mark makes the wanted bitmaps.
func (m *Marker) Mark(k kernel.Kernel, text []byte) {
	scan.MarkEach(k, text, m.ranges)
	for _, r := range m.ranges {
		*r.Marks = append(*r.Marks, 0)
	}
}

// Add sets the bits that other, a bitmap of the same text, has.
func (b Bitmap) Add(k kernel.Kernel, other Bitmap) { scan.Or(k, b, other) }

// Invert flips every bit.
func (b Bitmap) Invert(k kernel.Kernel) { scan.Not(k, b) }

// Empty says whether no bit is set.
func (b Bitmap) Empty(k kernel.Kernel) bool { return !scan.Any(k, b) }

// Equal says whether another bitmap of the same text has the same bits. The library compares bytes in vectors.
func (b Bitmap) Equal(other Bitmap) bool { return bytes.Equal(b.bytes(), other.bytes()) }

func (b Bitmap) bytes() []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(b))), 8*len(b))
}

// Count returns how many bits are set.
func (b Bitmap) Count() (n int) {
	for ; len(b) >= 4; b = b[4:] {
		n += bits.OnesCount64(b[0]) + bits.OnesCount64(b[1]) + bits.OnesCount64(b[2]) + bits.OnesCount64(b[3])
	}
	for _, word := range b {
		n += bits.OnesCount64(word)
	}
	return n
}

// Set sets one bit.
func (b Bitmap) Set(at uint32) { b[at/64] |= 1 << (at % 64) }

// Clear clears one bit.
func (b Bitmap) Clear(at uint32) { b[at/64] &^= 1 << (at % 64) }

// reach is how many bits a load from any position is sure to hold.
const reach = 56

// from returns the bits from a position in the text on. An unaligned load
// spares the branch on crossing a word, which no processor could predict.
func (b Bitmap) from(at uint32) uint64 {
	return *(*uint64)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(b)), at/8)) >> (at % 8)
}

// Next returns the first set bit at or after a position. It checks no bounds:
// there must be such a bit, as there is when the text's newlines are set.
func (b Bitmap) Next(at uint32) uint32 {
	for {
		if word := b.from(at); word != 0 {
			return at + uint32(bits.TrailingZeros64(word))
		}
		at += reach
	}
}

// Advance takes the first rows past a literal at their ends, and on to the next set
// bit. It returns how many it took: none but those that have the literal, and perhaps fewer.
func (b Bitmap) Advance(k kernel.Kernel, text []byte, lead *Literal, starts, ends []uint32) (done int) {
	if len(lead.Text) > 8 {
		return 0
	}
	return scan.Advance(k, text, lead.words[0], lead.masks[0], len(lead.Text), b, starts, ends)
}

// AfterWords returns how far it is from a position to the end of so many words, where
// the set bits are the gaps between words. It gives 56 or more if they end further on.
func (b Bitmap) AfterWords(at uint32, words int) uint32 {
	gaps := b.from(at)
	ends := gaps &^ (gaps<<1 | 1)
	for range words - 1 {
		ends &= ends - 1
	}
	return uint32(bits.TrailingZeros64(ends))
}

// AllSet is a quick test that holds only if so many bits from a position on are set.
// It fails for none, and may for more than one load holds.
func (b Bitmap) AllSet(at, size uint32) bool {
	return size-1 < uint32(bits.TrailingZeros64(^b.from(at)|1<<reach))
}

// NextBefore returns the first set bit from at up to end, or else end. Both
// must lie in the text.
func (b Bitmap) NextBefore(at, end uint32) uint32 {
	for at+reach < end && b.from(at) == 0 { // in a short span, nothing hangs on whether a bit is found
		at += reach
	}
	return min(at+uint32(bits.TrailingZeros64(b.from(at))), end)
}

// MarkSpans sets b to the bits that starts has, and that ends has size bits later.
func (b *Bitmap) MarkSpans(k kernel.Kernel, starts, ends Bitmap, size int) {
	*b = slices.Grow((*b)[:0], len(starts))[:len(starts)]
	ends = ends[min(size/64, len(ends)-1):]
	clear((*b)[len(ends)-1:])
	scan.AndAhead(k, (*b)[:len(ends)-1], starts, ends, size%64)
}
