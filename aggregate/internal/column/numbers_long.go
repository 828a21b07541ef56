package column

import (
	"encoding/binary"
	"math"
	"math/bits"
	"unsafe"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/token"
)

var longPow10 = [...]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18}

// DecodeLong reads those of some rows that are floats written out in full: up to 18
// significant digits, of which over MaxScale follow a mark that is among the first eight bytes.
// It appends the other rows to odd. Signs and lengths vary at random, so no branch asks for them.
func (n *Numbers) DecodeLong(cells *batch.Column, mark byte, rows, odd []uint32) []uint32 {
	const mostPlaces = 24
	text := unsafe.Pointer(unsafe.SliceData(cells.Text))
	digitsAt := func(offset int) uint64 {
		return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(text, offset))[:]) ^ token.Zeros
	}
	lastOf := func(word uint64, count int) uint64 { return word &^ (math.MaxUint64 >> uint(8*max(count, 0))) }
	for _, row := range rows {
		start, length := int(cells.Starts[row]), int(cells.Lens[row])
		first := digitsAt(start)
		negative := (first&0xff ^ ('-' ^ '0') - 1) >> 63
		first &^= -negative & 0xff // the sign becomes a leading zero
		at := bits.TrailingZeros64(token.NonDigits(first)) / 8
		end, places := start+length, length-1-at
		if at == 8 || places <= MaxScale || places > mostPlaces || cells.Text[start+at] != mark {
			odd = append(odd, row)
			continue
		}
		high, middle, low := lastOf(digitsAt(end-24), places-16), lastOf(digitsAt(end-16), places-8), digitsAt(end-8)
		whole, top := token.Number(first<<uint(64-8*at)), token.Number(high)
		if token.NonDigits(high)|token.NonDigits(middle)|token.NonDigits(low) != 0 || top >= 100 || whole >= longPow10[max(decimal.QuoScale-places, 0)] {
			odd = append(odd, row)
			continue
		}
		digits, sign := top*1e16+token.Number(middle)*1e8+token.Number(low), 1-2*int64(negative)
		fraction, fine := digits*longPow10[max(decimal.QuoScale-places, 0)], uint64(0)
		if beyond := places - decimal.QuoScale; beyond > 0 {
			fraction, fine = digits/longPow10[beyond], digits%longPow10[beyond]*longPow10[decimal.QuoScale-beyond]
		}
		if len(n.Parts) < len(n.Ints) { // no row of this batch is Wide yet
			n.Parts, n.wide = batch.Sized(n.Parts, len(n.Ints)), batch.Sized(n.wide, len(n.Ints))
		}
		n.Ints[row], n.Regular, n.Places = Wide, false, max(n.Places, places)
		n.wide[row] = decimal.New(int64(whole*longPow10[min(places, decimal.QuoScale)]+digits)*sign, places)
		n.Parts[row] = Parts{int64(whole) * sign, int64(fraction) * sign, int64(fine) * sign}
	}
	return odd
}
