// Package sortkey writes values as bytes that sort as the values do. No key is
// the start of another, so keys can be joined to sort by several values.
package sortkey

import (
	"bytes"
	"encoding/binary"
	"strconv"

	"github.com/rowfold/rowfold/aggregate/decimal"
)

// Missing is a key of one byte that sorts after all others, reversed or not.
const Missing = 0xff

// Reverse turns a key into one that sorts the other way.
func Reverse(key []byte) {
	for i := range key {
		key[i] = ^key[i]
	}
}

// AppendText appends the key of text, which sorts by its bytes.
func AppendText(dst, text []byte) []byte {
	dst = append(dst, 1) // neither this nor its reverse is Missing
	for {
		before, after, found := bytes.Cut(text, []byte{0})
		dst = append(append(dst, before...), 0)
		if !found {
			return append(dst, 0)
		}
		dst, text = append(dst, 1), after
	}
}

// A number above zero is 0.digits × 10^exponent. Its key is the exponent and then
// a byte for each pair of digits: twice the pair, and one more if others follow.
// A number below zero has the reverse of its magnitude's key.
const (
	zero         = 0x80
	tinyExponent = 0x81 // four bytes of exponent follow
	usualBias    = 0xc0
	hugeExponent = 0xfd // likewise
	mostUsual    = 60
	longBias     = 1 << 31
)

// AppendNumber appends the key of a number. Equal numbers have equal keys at any scale.
func AppendNumber(dst []byte, d decimal.Decimal) []byte {
	if coefficient, fits := d.Scaled(d.Scale()); fits {
		return AppendScaled(dst, coefficient, d.Scale())
	}
	return appendDigits(dst, d.Mul(decimal.New(1, -d.Scale())).Append(nil), d.Scale())
}

// AppendScaled appends the key of coefficient / 10^scale.
func AppendScaled(dst []byte, coefficient int64, scale int) []byte {
	var digits [24]byte
	return appendDigits(dst, strconv.AppendInt(digits[:0], coefficient, 10), scale)
}

func appendDigits(dst, digits []byte, scale int) []byte {
	if digits[0] == '0' {
		return append(dst, zero)
	}
	start, negative := len(dst), digits[0] == '-'
	if negative {
		digits = digits[1:]
	}
	switch exponent := len(digits) - scale; {
	case exponent < -mostUsual:
		dst = binary.BigEndian.AppendUint32(append(dst, tinyExponent), uint32(exponent+longBias))
	case exponent > mostUsual:
		dst = binary.BigEndian.AppendUint32(append(dst, hugeExponent), uint32(exponent+longBias))
	default:
		dst = append(dst, byte(usualBias+exponent))
	}
	for digits[len(digits)-1] == '0' {
		digits = digits[:len(digits)-1]
	}
	for ; len(digits) > 1; digits = digits[2:] {
		dst = append(dst, 20*(digits[0]-'0')+2*(digits[1]-'0')+1)
	}
	if len(digits) == 1 {
		dst = append(dst, 20*(digits[0]-'0')+1)
	}
	dst[len(dst)-1]--
	if negative {
		Reverse(dst[start:])
	}
	return dst
}

// ReadNumber reads what AppendNumber wrote at the start of key, and returns the rest.
func ReadNumber(key []byte) (d decimal.Decimal, rest []byte) {
	if key[0] == zero {
		return d, key[1:]
	}
	var flip byte
	if key[0] < zero {
		flip = 0xff
	}
	exponent, at := int(key[0]^flip)-usualBias, 1
	if first := key[0] ^ flip; first == tinyExponent || first == hugeExponent {
		exponent, at = int(binary.BigEndian.Uint32(key[1:])^uint32(flip)*0x01010101)-longBias, 5
	}
	// Digits gather in an integer, 18 at a time.
	var gathered int64
	count, total := 0, 0
	for more := true; more; at++ {
		b := key[at] ^ flip
		gathered, count, more = 100*gathered+int64(b>>1), count+2, b&1 == 1
		if !more && gathered%10 == 0 {
			gathered, count = gathered/10, count-1
		}
		if count == 18 || !more {
			d = d.Mul(decimal.New(1, -count)).Add(decimal.New(gathered, 0))
			gathered, count, total = 0, 0, total+count
		}
	}
	return d.Mul(decimal.New(1-2*int64(flip&1), total-exponent)), key[at:]
}
