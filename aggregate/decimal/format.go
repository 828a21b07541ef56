package decimal

import (
	"bytes"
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
	return bytes.TrimSuffix(bytes.TrimRight(dst, "0"), []byte("."))
}

// AppendFixed appends d with exactly the given places, rounded as by [Decimal.Round].
func (d Decimal) AppendFixed(dst []byte, places int) []byte {
	return d.Round(places).rescale(max(places, 0)).appendPlaces(dst)
}

// appendPlaces appends d with as many places as its scale.
func (d Decimal) appendPlaces(dst []byte) []byte {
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
