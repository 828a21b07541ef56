//go:build !purego

package scan

import (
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
	for len(singles) > 1 {
		var marks [4]*uint64
		var los [4]byte
		three := singles[:min(3, len(singles))]
		last := three[0] // a place that is left over marks the first again
		switch singles = singles[len(three):]; {
		case len(others) > 0:
			last, others = others[0], others[1:]
		case len(singles) > 0:
			last, singles = singles[0], singles[1:]
		}
		for i, r := range [4]Range{three[0], three[1], three[len(three)-1], last} {
			marks[i], los[i] = &(*r.Marks)[0], r.Lo
		}
		if words, span := len(*last.Marks), uint32(last.Hi-last.Lo); k == kernel.AVX512 {
			markFourAVX512(&marks, words, &text[0], &los, span)
		} else {
			markFourAVX2(&marks, words, &text[0], &los, span)
		}
	}
	markInTurn(k, text, singles)
	markInTurn(k, text, others)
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

// markPlain says whether text has no spaces or quotes, and marks it if so. It is
// seldom asked again once it has failed.
func (t *Table) markPlain(k kernel.Kernel, text []byte, delimiter byte) bool {
	const restAfterFailure = 64 // batches
	if t.rest > 0 {
		t.rest--
		return false
	}
	t.unplain = [16]byte{' ' % 16: ' ', '"' % 16: '"', '\t' % 16: '\t', '\r' % 16: '\r'}
	if t.unplain[delimiter%16] == delimiter {
		t.unplain[delimiter%16] = ^delimiter
	}
	mark := markPlainTableAVX2
	if k == kernel.AVX512 {
		mark = markPlainTableAVX512
	}
	plain := mark(t.Cuts, (*[3]uint64)(unsafe.Pointer(&t.Details[0])), &text[0], uint64(delimiter)*0x0101010101010101, &t.unplain)
	if !plain {
		t.rest = restAfterFailure
	}
	return plain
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
		return Edges{}
	}
	padded, trailing, opening := markTable(t.Cuts, (*[3]uint64)(unsafe.Pointer(&t.Details[0])), &text[0], uint32(delimiter))
	return Edges{Padded: padded != 0, Trailing: trailing != 0, Quoted: opening != 0}
}

func spans(k kernel.Kernel, starts, lens, cuts []uint32, stride int) {
	if k == kernel.Portable {
		spansPortable(starts, lens, cuts, stride)
		return
	}
	spansAVX2(starts, &lens[0], &cuts[0], stride)
}
