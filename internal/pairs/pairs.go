// Package pairs splits and decodes key;value rows in one go, from their ends.
//
// Only newlines are searched for. The eight bytes before one, the row's tail,
// hold the value and its delimiter, and the key is all that comes before. Rows
// that do not end in the expected [Shape] are listed as odd, and left alone.
package pairs

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"unsafe"

	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/scan"
)

// slack is room for the kernels' last vectors, and that of the stages after.
const slack = 128

// Rows are the lines of one batch, column by column.
type Rows struct {
	Kernel kernel.Kernel

	// Set by Find.
	Ends       []uint32
	Delimiters int // in the whole text

	// Set by Decode. Of an odd row, only the start is known.
	Starts, KeyLens []uint32
	Values          []int64
	Odd             []uint32

	ends  []uint32 // Ends, after the end of a row before the first
	tails []uint64
	marks []uint64
}

// Find finds the rows of text, which ends in a newline and is padded.
func (r *Rows) Find(text []byte, delimiter byte) {
	if room := len(text) + 2*slack; len(r.ends) < room {
		room += room / 8
		r.ends, r.tails, r.Values = make([]uint32, room), make([]uint64, room), make([]int64, room)
		r.Starts, r.KeyLens, r.Odd = make([]uint32, room), make([]uint32, room), make([]uint32, room)
		r.ends[endsStart-1] = math.MaxUint32
	}
	r.find(text, delimiter)
	rows := len(r.Ends)
	r.Starts, r.KeyLens, r.Values = r.Starts[:rows], r.KeyLens[:rows], r.Values[:rows]
}

// endsStart keeps Ends on a cache line.
const endsStart = 16

func (r *Rows) findPortable(text []byte, delimiter byte) {
	r.marks = scan.Mark(r.Kernel, r.marks, text, '\n', '\n')
	r.Ends = scan.Positions(r.Kernel, r.ends[endsStart:], r.marks)
	r.Delimiters = bytes.Count(text, []byte{delimiter})
}

// Decode reads the rows that Find found.
func (r *Rows) Decode(text []byte, shape *Shape) {
	if shape.tenths {
		r.decodeTenths(text, shape)
		if shape.tenths = len(r.Odd) <= len(r.Ends)/64; shape.tenths {
			return
		}
	}
	r.decode(text, shape)
}

func tailAt(text []byte, end uint32) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(text)), int(end)-8))[:])
}

// decodeTenthsPortable reads the challenge's own values, from -99.9 to 99.9. It
// has no branch to mispredict, and its two loops are short enough for the registers.
func (r *Rows) decodeTenthsPortable(text []byte, s *Shape) {
	ends := r.Ends
	starts, keyLens, values := r.Starts[:len(ends)], r.KeyLens[:len(ends)], r.Values[:len(ends)]
	readTenths(text, ends, s.pattern>>32, byte(s.delimiter), values, keyLens)
	odd, count, start := r.Odd[:len(ends)], 0, uint32(0)
	for row, end := range ends {
		size := keyLens[row]
		if size == 0 {
			odd[count] = uint32(row)
			count++
		}
		starts[row], keyLens[row], start = start, end-start-size, end+1
	}
	r.Odd = odd[:count]
}

// readTenths sets each row's value, and its size with the delimiter: zero if it is odd.
func readTenths(text []byte, ends []uint32, pattern uint64, delimiter byte, values []int64, sizes []uint32) {
	values, sizes = values[:len(ends)], sizes[:len(ends)]
	for row, end := range ends {
		tail := tailAt(text, end)
		digits := tail>>32 ^ pattern // "00.0"
		// Each test gives all ones or zero. Given an if, the compiler would branch.
		noTens := uint64(int64(9-digits&0xff) >> 63)
		digits &^= noTens & 0xff
		around := tail>>16 ^ (tail>>16^tail>>24)&noTens // the two bytes before the digits
		minus := uint64(int64((around&0xff00^'-'<<8)-1) >> 63)
		before := around>>8 ^ (around>>8^around)&minus

		// One multiplication adds up a hundred, ten and one times the digits.
		values[row] = int64(digits*0x640a0001>>24&0x3ff ^ minus - minus)
		sizes[row] = uint32(5 + noTens - minus)
		if (digits+0x767f7676|digits)&0x80808080 != 0 || byte(before) != delimiter {
			sizes[row] = 0
		}
	}
}

// decodePortable is like decodeTenthsPortable, for any value that fits in a tail.
func (r *Rows) decodePortable(text []byte, s *Shape) {
	const low7, high = 0x7f * everyByte, 0x80 * everyByte
	starts, keyLens, values := r.Starts[:len(r.Ends)], r.KeyLens[:len(r.Ends)], r.Values[:len(r.Ends)]
	r.Odd = r.Odd[:0]
	start, headroom := uint32(0), low7-s.limit
	for row, end := range r.Ends {
		tail := tailAt(text, end)

		// Backwards, the first zero byte is the last delimiter. With none, size is 64.
		x := bits.ReverseBytes64(tail ^ s.delimiter)
		size := uint(bits.TrailingZeros64((x-everyByte)&^x&high)) &^ 7
		negative := (uint64(byte(bits.RotateLeft64(tail, int(size)))^'-') - 1) >> 63
		before := ^uint64(0) >> ((size - 8*uint(negative)) & 63)
		starts[row], keyLens[row] = start, end-start-uint32(size/8)-1
		start = end + 1

		digits := (tail ^ s.pattern) &^ before
		if ((digits+headroom)|digits)&high|before&s.required|uint64(size&64) != 0 {
			r.Odd = append(r.Odd, uint32(row))
		}
		digits <<= s.shift & 63
		digits = digits&s.fraction | digits&^s.fraction<<8
		digits = (digits * (10<<8 + 1) >> 8) & 0x00ff00ff00ff00ff
		digits = (digits * (100<<16 + 1) >> 16) & 0x0000ffff0000ffff
		values[row] = int64(digits*(10000<<32+1)>>32^-negative) + int64(negative)
	}
}
