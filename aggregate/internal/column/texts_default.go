//go:build !amd64 || purego

package column

import "github.com/rowfold/rowfold/internal/kernel"

func joinCells(_ kernel.Kernel, out, a, b cursor, rows, end int) (joined, newEnd int) {
	return joinCellsPortable(out, a, b, rows, end)
}
