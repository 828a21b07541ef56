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
	text, odd := unsafe.SliceData(cells.Text), batch.Sized(odd, rows)
	odds, short := decodeShortNEON(text, &starts[0], &lens[0], rows, &factors[n.Scale], &n.Ints[0], &odd[0], mark)
	odd, n.Bound = batch.RowsBelow(odd[:odds], rows), short
	if len(odd) == 0 {
		return odd
	}
	odds, longer := decodeLongerNEON(text, &starts[0], &lens[0], odd, n.Scale, &n.Ints[0], mark)
	n.Bound |= longer
	return odd[:odds]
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

// decodeLongerNEON reads the listed cells of 9 to 16 characters, one at a time, and
// leaves in the list only those that it could not read. The list must not be empty.
//
//go:noescape
func decodeLongerNEON(text *byte, starts, lens *uint32, odd []uint32, scale int, ints *int64, mark byte) (odds int, union int64)
