//go:build !purego

package cell

import "github.com/rowfold/rowfold/internal/kernel"

// Fold adds values[i] to cells[ids[i]]. No sum may overflow.
func Fold(k kernel.Kernel, cells []Cell, ids []uint32, values []int64) {
	done := len(ids) &^ 7 // the kernels take eight rows at a time
	switch k {
	case kernel.AVX512:
		foldAVX512(&cells[0].Sum, ids[:done], values[:done])
	case kernel.AVX2:
		foldAVX2(&cells[0].Sum, ids[:done], values[:done])
	default:
		done = 0
	}
	foldPortable(cells, ids[done:], values[done:])
}
