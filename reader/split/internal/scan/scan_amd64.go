//go:build !purego

package scan

import "github.com/rowfold/rowfold/reader/split/kernel"

// ahead is how far past the bytes being marked the kernels prefetch. Input is
// a mapped file, and the processor's own prefetcher stops at every page.
var Ahead = 4096

func mark(k kernel.Kernel, marks []uint64, text *byte, lo, hi byte) {
	switch k {
	case kernel.AVX512:
		markAVX512(marks, text, uint32(lo), uint32(hi-lo), Ahead)
	case kernel.AVX2:
		markAVX2(marks, text, uint32(lo), uint32(hi-lo), Ahead)
	default:
		markPortable(marks, text, lo, hi)
	}
}

func positions(k kernel.Kernel, out *uint32, marks []uint64, base uint32, burst int) int {
	switch k {
	case kernel.AVX512:
		return positionsAVX512(out, marks, base, burst)
	case kernel.AVX2:
		return positionsAVX2(out, marks, base, burst)
	default:
		return positionsPortable(out, marks, base, burst)
	}
}
