//go:build !amd64 || purego

package scan

import "github.com/rowfold/rowfold/reader/split/kernel"

func mark(_ kernel.Kernel, marks []uint64, text *byte, lo, hi byte) {
	markPortable(marks, text, lo, hi)
}

func positions(_ kernel.Kernel, out *uint32, marks []uint64, base uint32, burst int) int {
	return positionsPortable(out, marks, base, burst)
}
