//go:build !purego

package scan

import (
	"math/bits"
	"unsafe"

	"github.com/rowfold/rowfold/internal/kernel"
)

func mark(k kernel.Kernel, marks []uint64, text *byte, lo, hi byte) {
	switch k {
	case kernel.AVX512:
		markAVX512(marks, text, uint32(lo), uint32(hi-lo))
	case kernel.AVX2:
		markAVX2(marks, text, uint32(lo), uint32(hi-lo))
	default:
		markPortable(marks, text, lo, hi)
	}
}

// markEach takes up to three single bytes and one range in each pass.
func markEach(k kernel.Kernel, text []byte, ranges []Range) {
	if k == kernel.Portable {
		markInTurn(k, text, ranges)
		return
	}
	singles, others := make([]Range, 0, 16), make([]Range, 0, 16)
	for _, r := range ranges {
		if r.Lo == r.Hi {
			singles = append(singles, r)
		} else {
			others = append(others, r)
		}
	}
	passes := make([][4]Range, 0, 8)
	for len(singles) > 1 {
		three := singles[:min(3, len(singles))]
		last := three[0] // a place that is left over marks the first again
		switch singles = singles[len(three):]; {
		case len(others) > 0:
			last, others = others[0], others[1:]
		case len(singles) > 0:
			last, singles = singles[0], singles[1:]
		}
		passes = append(passes, [4]Range{three[0], three[1], three[len(three)-1], last})
	}
	others = append(others, singles...)

	all := (len(text) + 63) / 64
	for from := 0; from < all; from += tileWords {
		words := min(tileWords, all-from)
		for i := range passes {
			markFour(k, &passes[i], &text[64*from], from, words)
		}
		for _, r := range others {
			mark(k, (*r.Marks)[from:][:words], &text[64*from], r.Lo, r.Hi)
		}
	}
}

// tileWords is how much of a bitmap one loop makes before the next loop has its turn.
// The text is then still in the first cache, and the later loops hide the wait for
// the memory that the first one asked for.
const tileWords = 64

func markFour(k kernel.Kernel, ranges *[4]Range, text *byte, from, words int) {
	var marks [4]*uint64
	var los [4]byte
	for i, r := range ranges {
		marks[i], los[i] = &(*r.Marks)[from], r.Lo
	}
	if span := uint32(ranges[3].Hi - ranges[3].Lo); k == kernel.AVX512 {
		markFourAVX512(&marks, words, text, &los, span)
	} else {
		markFourAVX2(&marks, words, text, &los, span)
	}
}

func positions(k kernel.Kernel, out *uint32, marks []uint64, base uint32, burst int) int {
	var list func(out *uint32, marks []uint64, base uint32) int
	switch {
	case k == kernel.Portable:
		return positionsPortable(out, marks, base, burst)
	case burst == 1:
		list = positionsBy1AVX2
	case k == kernel.AVX512 && kernel.HasVBMI:
		return positionsAVX512(out, marks, base, burst)
	case burst <= 6:
		list = positionsBy4AVX2
	case burst <= 14:
		list = positionsBy8AVX2
	default:
		return positionsAVX2(out, marks, base, burst)
	}
	whole := len(marks) &^ 3
	n := list(out, marks[:whole], base)
	if whole < len(marks) {
		n += positionsAVX2(&unsafe.Slice(out, n+1)[n], marks[whole:], base+uint32(64*whole), burst)
	}
	return n
}

// markPlain says whether text has no spaces or quotes, and marks and lists its cuts if so. It is
// seldom asked again once it has failed.
func (t *Table) markPlain(k kernel.Kernel, text []byte, delimiter byte) bool {
	const restAfterFailure = 64 // batches
	if t.rest > 0 {
		t.rest--
		return false
	}
	t.unplain = [16]byte{' ' % 16: ' ', '"' % 16: '"', '\'' % 16: '\'', '\t' % 16: '\t', '\r' % 16: '\r'}
	if t.unplain[delimiter%16] == delimiter {
		t.unplain[delimiter%16] = ^delimiter
	}
	mark := markPlainTableAVX2
	if k == kernel.AVX512 {
		mark = markPlainTableAVX512
	}
	for from := 0; from < len(t.Cuts); from += tileWords {
		cuts, details := t.Cuts[from:min(from+tileWords, len(t.Cuts))], (*[3]uint64)(unsafe.Pointer(&t.Details[from]))
		plain, found := mark(cuts, details, &text[64*from], uint64(delimiter)*0x0101010101010101, &t.unplain)
		if !plain {
			t.listed, t.rest = t.listed[:0], restAfterFailure
			return false
		}
		if from+tileWords >= len(t.Cuts) {
			cuts[len(cuts)-1] &= lastWord(text)
			found -= bits.OnesCount64(t.Details[len(t.Details)-1].Newlines &^ lastWord(text))
		}
		t.listed, t.newlines = AppendPositions(k, t.listed, cuts, uint32(64*from)), t.newlines+found
	}
	return true
}

func (t *Table) mark(k kernel.Kernel, text []byte, delimiter byte) Edges {
	markTable := markTableAVX2
	switch k {
	case kernel.AVX512:
		markTable = markTableAVX512
	case kernel.AVX2:
	default:
		return t.markPortable(text, delimiter)
	}
	if t.markPlain(k, text, delimiter) {
		return Edges{NoApostrophes: true}
	}
	padded, trailing, opening, apostrophes := markTable(t.Cuts, (*[3]uint64)(unsafe.Pointer(&t.Details[0])), &text[0], uint32(delimiter))
	return Edges{Padded: padded != 0, Trailing: trailing != 0, Quoted: opening != 0, NoApostrophes: apostrophes == 0}
}

func spans(k kernel.Kernel, starts, lens, cuts []uint32, stride int) {
	if k == kernel.Portable {
		spansPortable(starts, lens, cuts, stride)
		return
	}
	spansAVX2(starts, &lens[0], &cuts[0], stride)
}
