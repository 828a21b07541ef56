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

func markEach(k kernel.Kernel, text []byte, ranges []Range) {
	for ; k != kernel.Portable && len(ranges) > 2; ranges = ranges[min(4, len(ranges)):] {
		var marks [4]*uint64
		var los, spans [4]byte
		for i := range marks {
			r := ranges[min(i, len(ranges)-1)] // of three, the last is marked twice
			marks[i], los[i], spans[i] = &(*r.Marks)[0], r.Lo, r.Hi-r.Lo
		}
		if words := len(*ranges[0].Marks); k == kernel.AVX512 {
			markFourAVX512(&marks, words, &text[0], &los, &spans)
		} else {
			markFourAVX2(&marks, words, &text[0], &los, &spans)
		}
	}
	markInTurn(k, text, ranges)
}

func positions(k kernel.Kernel, out *uint32, marks []uint64, base uint32, burst int) int {
	switch {
	case k == kernel.Portable:
		return positionsPortable(out, marks, base, burst)
	case k == kernel.AVX512 && kernel.HasVBMI:
		return positionsAVX512(out, marks, base, burst)
	case burst <= 2 || burst > 14:
		return positionsAVX2(out, marks, base, burst)
	}
	list, whole := positionsBy8AVX2, len(marks)&^3
	if burst <= 6 {
		list = positionsBy4AVX2
	}
	n := list(out, marks[:whole], base)
	if whole < len(marks) {
		n += positionsAVX2(&unsafe.Slice(out, n+1)[n], marks[whole:], base+uint32(64*whole), burst)
	}
	return n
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
