package pairs

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"unsafe"

	"github.com/rowfold/rowfold/internal/scan"
	"github.com/rowfold/rowfold/internal/token"
)

// findPortable adds the rows that end in text[from:to], and counts its delimiters.
func (r *Rows) findPortable(text []byte, from, to int, delimiter byte) {
	marks := scan.Mark(r.Kernel, r.marks[:], text[from:to], '\n', '\n')
	r.Ends = scan.AppendPositions(r.Kernel, r.Ends, marks, uint32(from))
	r.Delimiters += bytes.Count(text[from:to], []byte{delimiter})
}

func tailAt(text []byte, end uint32) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(text)), int(end)-8))[:])
}

// decodeTenthsPortable reads the challenge's own values, from -99.9 to 99.9. It
// has no branch to mispredict, and its two loops are short enough for the registers.
func (r *Rows) decodeTenthsPortable(text []byte, stop int, s *Shape) {
	first, ends := r.done, r.Ends[r.done:stop]
	starts, keyLens, values := r.Starts[first:][:len(ends)], r.KeyLens[first:][:len(ends)], r.Values[first:]
	readTenths(text, ends, s.pattern>>32, byte(s.delimiter), values, keyLens)
	start := r.startOf(first)
	for row, end := range ends {
		size := keyLens[row]
		if size == 0 {
			r.Odd = append(r.Odd, uint32(first+row))
		}
		starts[row], keyLens[row], start = start, end-start-size, end+1
	}
	r.longest = max(r.longest, len("-99.9"))
}

// readTenths sets each row's value, and its size with the delimiter: zero if it is odd.
func readTenths(text []byte, ends []uint32, pattern uint64, delimiter byte, values []int64, sizes []uint32) {
	values, sizes = values[:len(ends)], sizes[:len(ends)]
	base := unsafe.Pointer(unsafe.SliceData(text))
	for row, end := range ends {
		newline := unsafe.Add(base, end)
		digits := uint64(binary.LittleEndian.Uint32((*[4]byte)(unsafe.Add(newline, -4))[:])) ^ pattern // "00.0"
		// Each test gives all ones or zero. Given an if, the compiler would branch.
		noTens := int64(9-digits&0xff) >> 63
		digits &^= uint64(uint8(noTens))
		minus := (int64(*(*byte)(unsafe.Add(newline, -5-noTens))^'-') - 1) >> 63
		back := minus - noTens - 5

		// One multiplication adds up a hundred, ten and one times the digits.
		values[row] = int64(digits*0x640a0001>>24&0x3ff) ^ minus - minus
		sizes[row] = uint32(-back)
		if (digits+0x767f7676|digits)&0x80808080 != 0 || *(*byte)(unsafe.Add(newline, back)) != delimiter {
			sizes[row] = 0
		}
	}
}

// decodePortable is like decodeTenthsPortable, for any value that fits in a tail.
func (r *Rows) decodePortable(text []byte, stop int, s *Shape) {
	const low7, high = 0x7f * everyByte, 0x80 * everyByte
	first, ends := r.done, r.Ends[r.done:stop]
	starts, keyLens, values := r.Starts[first:][:len(ends)], r.KeyLens[first:][:len(ends)], r.Values[first:][:len(ends)]
	start, headroom, longest := r.startOf(first), low7-s.limit, uint(0)
	for row, end := range ends {
		tail := tailAt(text, end)

		// Backwards, the first zero byte is the last delimiter. With none, size is 64.
		x := bits.ReverseBytes64(tail ^ s.delimiter)
		size := uint(bits.TrailingZeros64((x-everyByte)&^x&high)) &^ 7
		negative := (uint64(byte(bits.RotateLeft64(tail, int(size)))^'-') - 1) >> 63
		before := ^uint64(0) >> ((size - 8*uint(negative)) & 63)
		starts[row], keyLens[row] = start, end-start-uint32(size/8)-1
		start, longest = end+1, max(longest, size)

		digits := (tail ^ s.pattern) &^ before
		if ((digits+headroom)|digits)&high|before&s.required|uint64(size&64) != 0 {
			r.Odd = append(r.Odd, uint32(first+row))
		}
		digits <<= s.shift & 63
		digits = digits&s.fraction | digits&^s.fraction<<8
		values[row] = int64(token.Number(digits)^-negative) + int64(negative)
	}
	r.longest = max(r.longest, int(longest/8))
}
