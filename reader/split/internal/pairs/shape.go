package pairs

import (
	"bytes"
	"math/bits"
)

// Bound is beyond any value that fits in a tail.
const Bound = 10_000_000

const everyByte = 0x0101010101010101

// A Shape is a way of ending rows: so many decimals, with or without a carriage
// return. Its words line up with a tail, so their last byte is the row's last.
//
// The assembly knows this layout.
type Shape struct {
	delimiter uint64 // in every byte
	pattern   uint64 // a tail with every digit '0'
	limit     uint64 // how far above the pattern each byte may be
	required  uint64 // the bytes of the shortest value

	// What digits, pairs of digits and the first four bytes count for.
	byteWeights, pairWeights, halfWeight uint64

	// The portable kernel closes the gaps instead of weighing round them.
	fraction uint64 // the bytes after the mark, once any carriage return is shifted out
	shift    uint64

	Scale int
}

// ShapeOf guesses the shape of rows from one of them, without its newline. A
// wrong guess only makes rows odd.
func ShapeOf(row []byte, delimiter, mark byte) Shape {
	s := Shape{delimiter: uint64(delimiter) * everyByte, fraction: ^uint64(0)}
	ending := []byte("0")
	row, crlf := bytes.CutSuffix(row, []byte("\r"))
	value := row[bytes.LastIndexByte(row, delimiter)+1:]
	if at := bytes.IndexByte(value, mark); at >= 0 {
		s.Scale = min(max(len(value)-at-1, 1), 4)
		s.fraction <<= 64 - 8*s.Scale
		ending = append(append(ending, mark), "0000"[:s.Scale]...)
	}
	if crlf {
		ending, s.shift = append(ending, '\r'), 8
	}
	s.required = ^uint64(0) << (64 - 8*len(ending))

	var weights [8]uint64 // of each byte: a power of ten, or zero if it is no digit
	next := uint64(1)
	for i := 7; i >= 0; i-- {
		c := byte('0')
		if j := i - 8 + len(ending); j >= 0 {
			c = ending[j]
		}
		s.pattern |= uint64(c) << (8 * i)
		if c == '0' {
			s.limit |= 9 << (8 * i)
			weights[i], next = next, 10*next
		}
	}
	s.factor(weights)
	return s
}

// factor spreads the bytes' weights over three multiplications that are each
// narrow enough for a vector instruction.
func (s *Shape) factor(weights [8]uint64) {
	unit := func(from, to int) uint64 { // the least weight among some bytes
		for to--; weights[to] == 0 && to > from; to-- {
		}
		return max(weights[to], 1)
	}
	for i, weight := range weights {
		s.byteWeights |= weight / unit(i&^1, i&^1+2) << (8 * i)
	}
	for i := 0; i < 8; i += 2 {
		s.pairWeights |= unit(i, i+2) / unit(i&^3, i&^3+4) << (8 * i)
	}
	s.halfWeight = unit(0, 4)
}

// read checks and parses the value at the end of a tail, without a branch. It
// returns the value's length with any carriage return.
func (s *Shape) read(tail uint64) (value int64, length uint32, ok bool) {
	const low7, high = 0x7f * everyByte, 0x80 * everyByte
	x := tail ^ s.delimiter
	size := uint(bits.LeadingZeros64(^((x&low7 + low7) | x) & high))
	negative := (uint64(byte(bits.RotateLeft64(tail, int(size)))^'-') - 1) >> 63
	before := ^uint64(0) >> ((size - 8*uint(negative)) & 63)

	digits := (tail ^ s.pattern) &^ before
	faults := ((digits+(low7-s.limit))|digits)&high | before&s.required | uint64(size>>6)

	digits <<= s.shift & 63
	digits = digits&s.fraction | digits&^s.fraction<<8
	digits = (digits * (10<<8 + 1) >> 8) & 0x00ff00ff00ff00ff
	digits = (digits * (100<<16 + 1) >> 16) & 0x0000ffff0000ffff
	digits = digits * (10000<<32 + 1) >> 32
	return int64(digits^-negative) + int64(negative), uint32(size / 8), faults == 0
}
