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
	if k == kernel.Portable || rows == 0 {
		return n.decodePortable(cells, mark, odd[:0])
	}
	starts, lens := cells.Starts[:rows+16], cells.Lens[:rows+16]
	for row := rows; row%16 != 0; row++ { // the last vector is filled out with the first row
		starts[row], lens[row] = starts[0], lens[0]
	}
	var union [8]int64
	text, marks, scales := unsafe.SliceData(cells.Text), uint64(mark^'0')*everyByte, uint64(n.Scale)*everyByte
	if k == kernel.AVX512 {
		decodeAVX512(text, &starts[0], &lens[0], rows, marks, scales, &n.Ints[0], &union)
	} else {
		decodeAVX2(text, &starts[0], &lens[0], rows, marks, scales, &n.Ints[0], &union)
	}
	for _, word := range union {
		n.Bound |= word
	}
	if n.Bound >= 0 {
		return odd[:0]
	}
	n.Bound &^= Missing
	odd, count := batch.Sized(odd, rows), 0
	for row, v := range n.Ints {
		odd[count] = uint32(row)
		if v == Missing {
			count++
		}
	}
	return odd[:count]
}
