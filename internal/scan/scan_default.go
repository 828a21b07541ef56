//go:build (!amd64 && !arm64) || purego

package scan

import "github.com/rowfold/rowfold/internal/kernel"

func mark(_ kernel.Kernel, marks []uint64, text *byte, lo, hi byte) {
	markPortable(marks, text, lo, hi)
}

func markEach(k kernel.Kernel, text []byte, ranges []Range) { markInTurn(k, text, ranges) }

func positions(_ kernel.Kernel, out *uint32, marks []uint64, base uint32, burst int) int {
	return positionsPortable(out, marks, base, burst)
}

func (t *Table) mark(_ kernel.Kernel, text []byte, delimiter byte) Edges {
	return t.markPortable(text, delimiter)
}

func spans(_ kernel.Kernel, starts, lens, cuts []uint32, stride int) {
	spansPortable(starts, lens, cuts, stride)
}
