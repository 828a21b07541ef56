package pairs

import (
	"bytes"
	"slices"
)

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

	tenths bool // the values may be the challenge's, for which there is a quicker kernel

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
	s.tenths = s.Scale == 1 && !crlf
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

// LooseShapeOf returns a shape for numbers with any count of decimals, under which
// only keys come out right. It also says whether row's value is short enough for it.
func LooseShapeOf(row []byte, delimiter byte) (s Shape, fits bool) {
	// This far from '0' lie the signs and marks, but no newline.
	const near = 0x1f
	s = Shape{delimiter: uint64(delimiter) * everyByte, pattern: '0' * everyByte, limit: 9<<56 | near*everyByte>>8, required: 0xff << 56}
	if bytes.HasSuffix(row, []byte("\r")) {
		s.pattern, s.limit, s.required, s.shift = '\r'<<56|s.pattern>>8, s.limit>>8, 0xffff<<48, 8
	}
	return s, len(row)-bytes.LastIndexByte(row, delimiter) <= 8
}

// Ending is how many bytes lie between a value and its newline.
func (s *Shape) Ending() uint32 { return uint32(s.shift / 8) }

// bound returns a number beyond any value of up to so many bytes.
func (s *Shape) bound(longest int) int64 {
	bound := int64(1)
	for range min(longest, 7) - min(s.Scale, 1) - int(s.Ending()) {
		bound *= 10
	}
	return bound
}

// factor spreads the bytes' weights over three multiplications that are each
// narrow enough for a vector instruction.
func (s *Shape) factor(weights [8]uint64) {
	unit := func(from, to int) uint64 { // the least weight among some bytes
		for _, weight := range slices.Backward(weights[from:to]) {
			if weight > 0 {
				return weight
			}
		}
		return 1
	}
	for i, weight := range weights {
		s.byteWeights |= weight / unit(i&^1, i&^1+2) << (8 * i)
	}
	for i := 0; i < 8; i += 2 {
		s.pairWeights |= unit(i, i+2) / unit(i&^3, i&^3+4) << (8 * i)
	}
	s.halfWeight = unit(0, 4)
}
