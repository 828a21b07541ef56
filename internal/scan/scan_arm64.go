//go:build !purego

package scan

import (
	"unsafe"

	"github.com/rowfold/rowfold/internal/kernel"
)

func mark(k kernel.Kernel, marks []uint64, text *byte, lo, hi byte) {
	switch {
	case k != kernel.NEON:
		markPortable(marks, text, lo, hi)
	case lo == hi:
		markByteNEON(marks, text, lo)
	default:
		markRangeNEON(marks, text, lo, hi-lo)
	}
}

func markEach(k kernel.Kernel, text []byte, ranges []Range) { markInTurn(k, text, ranges) }

func positions(k kernel.Kernel, out *uint32, marks []uint64, base uint32, burst int) int {
	whole := len(marks) &^ 1
	if k != kernel.NEON || whole == 0 {
		return positionsPortable(out, marks, base, burst)
	}
	n := positionsNEON(out, marks[:whole], base, burst/2)
	return n + positionsPortable(&unsafe.Slice(out, n+1)[n], marks[whole:], base+uint32(64*whole), burst)
}

// byteClasses has a bit for the spaces and one for the quote. All other bytes, and
// so all that lie beyond it, are plain.
type byteClasses [48]byte

const spaceClass, quoteClass = 1, 2

// mark makes a second pass only over text that has spaces or quotes.
func (t *Table) mark(k kernel.Kernel, text []byte, delimiter byte) Edges {
	if k != kernel.NEON {
		return t.markPortable(text, delimiter)
	}
	classes := byteClasses{' ': spaceClass, '\t': spaceClass, '\r': spaceClass, '"': quoteClass}
	if int(delimiter) < len(classes) {
		classes[delimiter] = 0
	}
	if markCutsNEON(t.Cuts, &t.Details[0], &text[0], &classes, delimiter) {
		return Edges{}
	}
	padded, trailing, quoted := markDetailsNEON(t.Cuts, &t.Details[0], &text[0], &classes)
	return Edges{Padded: padded != 0, Trailing: trailing != 0, Quoted: quoted != 0}
}

func spans(k kernel.Kernel, starts, lens, cuts []uint32, stride int) {
	if k != kernel.NEON {
		spansPortable(starts, lens, cuts, stride)
		return
	}
	spansNEON(starts, &lens[0], &cuts[0], stride)
}

// No slice that is given to the assembly may be empty.

//go:noescape
func markByteNEON(marks []uint64, text *byte, c byte)

//go:noescape
func markRangeNEON(marks []uint64, text *byte, lo, span byte)

// markCutsNEON sets the cuts and the newlines, and says whether all bytes are plain.
//
//go:noescape
func markCutsNEON(cuts []uint64, details *Detail, text *byte, classes *byteClasses, delimiter byte) (plain bool)

// markDetailsNEON adds the quotes and the spaces. A result is zero if no cell has such an edge.
//
//go:noescape
func markDetailsNEON(cuts []uint64, details *Detail, text *byte, classes *byteClasses) (padded, trailing, quoted uint64)

// positionsNEON takes an even number of words. It writes at least burst positions for every 32 bits.
//
//go:noescape
func positionsNEON(out *uint32, marks []uint64, base uint32, burst int) int

//go:noescape
func spansNEON(starts []uint32, lens, cuts *uint32, stride int)
