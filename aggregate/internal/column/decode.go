package column

import (
	"encoding/binary"
	"math/bits"
	"unsafe"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/token"
)

const everyByte = 0x0101010101010101

// decodePortable reads the cells of up to eight characters, such as -12.5, that
// have no more decimals than the column. It appends the other rows to odd.
func (n *Numbers) decodePortable(cells *batch.Column, mark byte, odd []uint32) []uint32 {
	text := unsafe.Pointer(unsafe.SliceData(cells.Text))
	starts, ints, scale := cells.Starts[:len(cells.Lens)], n.Ints[:len(cells.Lens)], uint(n.Scale)
	var bound int64
	for row, length := range cells.Lens {
		word := binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(text, starts[row]))[:]) ^ '0'*everyByte

		// Make the sign a leading zero, and push out what follows the cell.
		negative := (word&0xff ^ ('-' ^ '0') - 1) >> 63
		word = word &^ (-negative & 0xff) << ((64 - 8*length) & 63)

		// One byte may be no digit, if it is the mark. Move the digits before it up.
		others := token.NonDigits(word) >> 7
		word ^= others * uint64(mark^'0')
		places := uint(bits.LeadingZeros64(others)) / 8 % 8
		if length-1 >= 8 || others&(others-1)|word&(others*0xff) != 0 || places > scale ||
			uint64(length)-negative <= min(others, 1) {
			odd, ints[row] = append(odd, uint32(row)), 0
			continue
		}
		whole := word & (others - min(others, 1))
		word += whole<<8 - whole

		v := int64(token.Number(word)) * Pow10[scale-places]
		bound |= v
		ints[row] = v ^ -int64(negative) + int64(negative)
	}
	n.Bound = bound
	return odd
}
