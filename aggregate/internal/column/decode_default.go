//go:build (!amd64 && !arm64) || purego

package column

import (
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/kernel"
)

// Decode starts a batch with the cells that are short plain numbers, and lists
// the rows that it leaves to the general parser, reusing odd.
func (n *Numbers) Decode(_ kernel.Kernel, cells *batch.Column, mark byte, odd []uint32) []uint32 {
	n.Start(len(cells.Lens))
	return n.decodePortable(cells, mark, odd[:0])
}
