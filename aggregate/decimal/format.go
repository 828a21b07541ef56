package decimal

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strconv"
)

// String returns d as [Decimal.Append] writes it.
func (d Decimal) String() string {
	var buf [48]byte
	return string(d.Append(buf[:0]))
}

// Append appends d in plain decimal, with no exponent and no zeros at the end
// of a fraction.
func (d Decimal) Append(dst []byte) []byte {
	dst = d.appendPlaces(dst)
	if d.scale == 0 {
		return dst
	}
	end := len(dst)
	for dst[end-1] == '0' {
		end--
	}
	if dst[end-1] == '.' {
		end--
	}
	return dst[:end]
}

// AppendFixed appends d with exactly the given places, rounded as by [Decimal.Round].
func (d Decimal) AppendFixed(dst []byte, places int) []byte {
	if places == d.scale {
		return d.appendPlaces(dst)
	}
	return d.Round(places).rescale(max(places, 0)).appendPlaces(dst)
}

// appendPlaces appends d with as many places as its scale.
func (d Decimal) appendPlaces(dst []byte) []byte {
	if coef, ok := d.int64Coef(); ok && magnitude(coef) < 1e8 && d.scale < 8 {
		return appendShort(dst, coef, d.scale)
	}
	var buf [40]byte
	var digits []byte
	if coef, ok := d.int64Coef(); ok {
		digits = strconv.AppendInt(buf[:0], coef, 10)
	} else {
		digits = d.bigCoef().Append(buf[:0], 10)
	}
	if digits[0] == '-' {
		dst, digits = append(dst, '-'), digits[1:]
	}
	whole := len(digits) - d.scale
	if whole > 0 {
		dst, digits = append(dst, digits[:whole]...), digits[whole:]
	} else {
		dst = append(dst, '0')
	}
	if d.scale > 0 {
		dst = append(dst, '.')
	}
	for range -whole {
		dst = append(dst, '0')
	}
	return append(dst, digits...)
}

// appendShort is appendPlaces for up to eight digits, of which at least one is before the point.
// It works on all of them at once in a word, with no branch on how many there are.
func appendShort(dst []byte, coef int64, scale int) []byte {
	n := magnitude(coef)
	fours := n/1e4 | n%1e4<<32
	hundreds := fours * 5243 >> 19 & 0x7f_0000007f
	twos := hundreds | (fours-hundreds*100)<<16
	tens := twos * 103 >> 10 & 0x000f_000f_000f_000f
	digits := tens | (twos-tens*10)<<8 // a byte for each, with the first one lowest
	zeros := min(bits.TrailingZeros64(digits)/8, 7-scale)
	digits |= 0x30303030_30303030

	dst = slices.Grow(dst, 18)
	out := dst[len(dst):][:18]
	out[0] = '-'
	sign := int(uint64(coef) >> 63)
	point := sign + 8 - zeros - scale
	binary.LittleEndian.PutUint64(out[sign:], digits>>(8*zeros))
	out[point] = '.'
	binary.LittleEndian.PutUint64(out[point+1:], digits>>(64-8*scale))
	return dst[:len(dst)+point+min(scale, 1)+scale]
}
