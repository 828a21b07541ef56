//go:build !purego

package cell

import "github.com/rowfold/rowfold/internal/kernel"

// Fold adds values[i] to cells[ids[i]]. No sum may overflow.
func Fold(k kernel.Kernel, cells []Cell, ids []uint32, values []int64) {
	done := 0
	if k == kernel.NEON && len(ids) >= 4 {
		done = len(ids) &^ 3
		foldNEON(&cells[0], ids[:done], values[:done])
	}
	foldPortable(cells, ids[done:], values[done:])
}

// foldNEON takes four rows at a time, and at least once.
//
//go:noescape
func foldNEON(cells *Cell, ids []uint32, values []int64)
