//go:build !purego

package column

import (
	"unsafe"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/kernel"
)

// Decode starts a batch with the cells that are short plain numbers, and lists
// the rows that it leaves to the general parser, reusing odd.
func (n *Numbers) Decode(k kernel.Kernel, cells *batch.Column, mark byte, odd []uint32) []uint32 {
	rows := len(cells.Lens)
	n.Start(rows)
	if k != kernel.NEON || rows == 0 {
		return n.decodePortable(cells, mark, odd[:0])
	}
	starts, lens := cells.Starts[:rows+4], cells.Lens[:rows+4]
	for row := rows; row%4 != 0; row++ { // the last vector is filled out with the first row
		starts[row], lens[row] = starts[0], lens[0]
	}
	odd, odds := batch.Sized(odd, rows), 0
	odds, n.Bound = decodeShortNEON(unsafe.SliceData(cells.Text), &starts[0], &lens[0], rows, &factors[n.Scale], &n.Ints[0], &odd[0], mark)
	return batch.RowsBelow(odd[:odds], rows)
}

// A factorTable brings numbers to one scale. Its first entry is for those with no mark,
// and entry 8-n for those with n decimals. It is zero where they have too many.
type factorTable [12]uint32

var factors = func() (byScale [MaxScale + 1]factorTable) {
	for scale := range byScale {
		byScale[scale][0] = uint32(Pow10[scale])
		for n := range min(scale, 7) + 1 {
			byScale[scale][8-n] = uint32(Pow10[scale-n])
		}
	}
	return byScale
}()

// decodeShortNEON does the work of decodePortable, four rows at a time. Union has
// each bit that is set in any magnitude.
//
//go:noescape
func decodeShortNEON(text *byte, starts, lens *uint32, rows int, factors *factorTable, ints *int64, odd *uint32, mark byte) (odds int, union int64)
