//go:build (!amd64 && !arm64) || purego

package cell

import "github.com/rowfold/rowfold/internal/kernel"

// Fold adds values[i] to cells[ids[i]]. No sum may overflow.
func Fold(_ kernel.Kernel, cells []Cell, ids []uint32, values []int64) {
	foldPortable(cells, ids, values)
}
