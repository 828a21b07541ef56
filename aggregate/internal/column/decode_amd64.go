//go:build !purego

package column

import (
	"slices"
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
	if n.Scale < shortCell && slices.Max(lens[:16]) <= shortCell {
		odd = n.decodeShort(k, cells, mark, odd)
		if !manyAreLonger(cells, odd) {
			return odd
		}
	}
	return n.decodeLanes(k, cells, mark, odd)
}

// shortCell is the length of the cells that fit in a word.
const shortCell = 8

// factors[scale][n] brings a number with n decimals to that scale, or is zero if
// nothing does. Kernels also set the next bit of n, so each row is there twice.
var factors = func() (factors [shortCell][2 * shortCell]uint32) {
	for scale := range factors {
		for n := range scale + 1 {
			factors[scale][n], factors[scale][shortCell+n] = uint32(Pow10[scale-n]), uint32(Pow10[scale-n])
		}
	}
	return factors
}()

func (n *Numbers) decodeShort(k kernel.Kernel, cells *batch.Column, mark byte, odd []uint32) []uint32 {
	decode, decodeWhole := decodeShortAVX2, decodeWholeAVX2
	if k == kernel.AVX512 {
		decode, decodeWhole = decodeShortAVX512, decodeWholeAVX512
	}
	if n.Scale == 0 {
		decode = decodeWhole
	}
	rows, odds := len(cells.Lens), 0
	odd = batch.Sized(odd, rows)
	odds, n.Bound = decode(unsafe.SliceData(cells.Text), &cells.Starts[0], &cells.Lens[0], rows, uint64(mark^'0')*everyByte, &factors[n.Scale], &n.Ints[0], &odd[0])
	return batch.RowsBelow(odd[:odds], rows)
}

// manyAreLonger says whether it pays to decode a batch again, in lanes.
func manyAreLonger(cells *batch.Column, odd []uint32) bool {
	longer := 0
	for _, row := range odd {
		if cells.Lens[row] > shortCell {
			longer++
		}
	}
	return longer > len(cells.Lens)/16
}

// decodeLanes takes cells of up to 16 characters.
func (n *Numbers) decodeLanes(k kernel.Kernel, cells *batch.Column, mark byte, odd []uint32) []uint32 {
	var union [8]int64
	text, starts, lens, rows := unsafe.SliceData(cells.Text), &cells.Starts[0], &cells.Lens[0], len(cells.Lens)
	marks, scales := uint64(mark^'0')*everyByte, uint64(n.Scale)*everyByte
	if k == kernel.AVX512 {
		decodeAVX512(text, starts, lens, rows, marks, scales, &n.Ints[0], &union)
	} else {
		decodeAVX2(text, starts, lens, rows, marks, scales, &n.Ints[0], &union)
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
