package decimal

import (
	"encoding/binary"
	"math/big"
)

// maxEncoded bounds the scale, and the coefficient's bytes, that Decode
// accepts. It is far above what sums and products of parsed numbers reach, and
// keeps damaged bytes from asking for a power of ten that takes hours.
const maxEncoded = 1 << 17

// The low two bits of an encoding's first number.
const (
	formVarint = iota
	formPositive
	formNegative
)

// Encode appends d in a compact binary form that keeps its scale. The form is
// stable. It starts with the unsigned varint scale×4 + form, and goes on by form:
//
//	0  a coefficient that fits in an int64, as a signed (zigzag) varint
//	1  a larger one: its length as an unsigned varint, then big-endian bytes
//	2  as 1, for the magnitude of a negative coefficient
//
// Varints are those of [encoding/binary].
func (d Decimal) Encode(dst []byte) []byte {
	head := uint64(d.scale) << 2
	if coef, ok := d.int64Coef(); ok {
		return binary.AppendVarint(binary.AppendUvarint(dst, head), coef)
	}
	if d.Sign() > 0 {
		head |= formPositive
	} else {
		head |= formNegative
	}
	var buf [16]byte
	var digits []byte
	if d.wide != nil {
		digits = d.wide.Bytes()
	} else {
		hi, lo := d.coef.abs()
		digits = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(buf[:0], hi), lo)
		for digits[0] == 0 {
			digits = digits[1:]
		}
	}
	dst = binary.AppendUvarint(binary.AppendUvarint(dst, head), uint64(len(digits)))
	return append(dst, digits...)
}

// Decode reads what [Decimal.Encode] wrote at the start of src, and returns how
// many bytes that took. It reports false for bytes that are cut short or
// malformed, or whose scale or length is over 131,072.
func Decode(src []byte) (d Decimal, size int, ok bool) {
	head, size := binary.Uvarint(src)
	if size <= 0 || head>>2 > maxEncoded {
		return Decimal{}, 0, false
	}
	scale := int(head >> 2)
	switch form := head & 3; form {
	case formVarint:
		if coef, n := binary.Varint(src[size:]); n > 0 {
			return New(coef, scale), size + n, true
		}
	case formPositive, formNegative:
		length, n := binary.Uvarint(src[size:])
		size += n
		if n <= 0 || length > uint64(min(maxEncoded, len(src)-size)) {
			break
		}
		d = fromBytes(src[size:][:length], scale)
		if form == formNegative {
			d = d.Neg()
		}
		return d, size + int(length), true
	}
	return Decimal{}, 0, false
}

func fromBytes(bigEndian []byte, scale int) Decimal {
	if len(bigEndian) >= 16 {
		return fromBig(new(big.Int).SetBytes(bigEndian), scale)
	}
	var coef int128
	for _, b := range bigEndian {
		coef = int128{coef.lo<<8 | uint64(b), coef.hi<<8 | int64(coef.lo>>56)}
	}
	return Decimal{coef: coef, scale: scale}
}
