//go:build !purego

package column

import "github.com/rowfold/rowfold/internal/kernel"

func joinCells(k kernel.Kernel, out, a, b cursor, rows, end int) (joined, newEnd int) {
	if k != kernel.AVX2 && k != kernel.AVX512 {
		return joinCellsPortable(out, a, b, rows, end)
	}
	return joinAVX2(out.text, out.starts, out.lens, a.text, a.starts, a.lens, b.text, b.starts, b.lens, rows, end)
}
