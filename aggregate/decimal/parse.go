package decimal

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"

	"github.com/rowfold/rowfold/internal/token"
)

// The limits of [Parse]. They admit any float64 written out in full, which
// takes up to 309 digits before the point and 1,074 after it.
const (
	MaxDigits   = 1500 // digits before the exponent, zeros included
	MaxExponent = 1100 // the magnitude of the exponent
)

// Parse reads a number such as 12, +1, .5, 5., 0010 or -1.5E-7. Spaces may
// surround it, and its minus sign may be U+2212.
//
// mark is the decimal mark, '.' or ','; the other of the two may then group
// thousands. If mark is 0, a point is the decimal mark and a comma is an error.
// Spaces and apostrophes may always group thousands. Groups must be proper:
// 1,234,567 or, as in India, 12,34,567.
func Parse(text []byte, mark byte) (Decimal, error) {
	point := byte('.')
	if mark == ',' {
		point = ','
	}
	if d, ok := parsePlain(text, point); ok {
		return d, nil
	}
	d, problem := parseAny(text, mark)
	if problem != none {
		return Decimal{}, &parseError{string(text[:min(len(text), maxQuoted)]), mark, problem}
	}
	return d, nil
}

// parsePlain is the fast path, for numbers as programs print them: a minus
// sign, up to 38 digits, a point, and an exponent such as e-05.
func parsePlain(text []byte, point byte) (Decimal, bool) {
	if len(text) == 0 {
		return Decimal{}, false
	}
	start, scale := 0, 0
	if text[0] == '-' {
		start = 1
	}
	if n := len(text) - 4; n > 0 && text[n]|0x20 == 'e' && text[n+1] == '-' && token.IsDigit(text[n+2]) && token.IsDigit(text[n+3]) {
		text, scale = text[:n], int(text[n+2]-'0')*10+int(text[n+3]-'0')
	}
	whole, end := readDigits(text, start)
	coef, places, ok := whole, 0, true
	if end < len(text) {
		places = len(text) - end - 1
		coef, ok = appendLastDigits(whole, text, places)
		ok = ok && text[end] == point
	}
	digits := end - start + places
	if !ok || digits == 0 || digits > 38 {
		return Decimal{}, false
	}
	// Up to 19 digits fit in coef, and leading zeros take no room.
	if digits > 19 && leadingZeros(text) < digits-19 {
		d := fromPlain(text)
		d.scale += scale
		return d, true
	}
	return Decimal{coef: int128{lo: coef}.negIf(int64(-start)), scale: scale + places}, true
}

// leadingZeros counts the zeros before the first other digit.
func leadingZeros(text []byte) (zeros int) {
	for _, c := range text {
		if c == '0' {
			zeros++
		} else if token.IsDigit(c) {
			break
		}
	}
	return zeros
}

// appendLastDigits appends to n the last count bytes of text, if they are digits.
// As count is known beforehand, no load waits for the one before it.
func appendLastDigits(n uint64, text []byte, count int) (uint64, bool) {
	i := len(text) - count
	if len(text) < 8 {
		for ; i < len(text) && token.IsDigit(text[i]); i++ {
			n = n*10 + uint64(text[i]-'0')
		}
		return n, i == len(text)
	}
	var bad uint64
	for ; len(text)-i > 8; i += 8 {
		values := binary.LittleEndian.Uint64(text[i:]) ^ token.Zeros
		n, bad = n*1e8+token.Number(values), bad|token.NonDigits(values)
	}
	count = len(text) - i
	values := (binary.LittleEndian.Uint64(text[len(text)-8:]) ^ token.Zeros) &^ (math.MaxUint64 >> uint(8*count))
	return n*uint64(pow10[count]) + token.Number(values), bad|token.NonDigits(values) == 0
}

// readDigits reads the digits at text[i:]. Their value wraps around past 19 of them.
func readDigits(text []byte, i int) (n uint64, end int) {
	if len(text) < 8 {
		for ; i < len(text) && token.IsDigit(text[i]); i++ {
			n = n*10 + uint64(text[i]-'0')
		}
		return n, i
	}
	for i < len(text) {
		// Near the end, load the last word and shift out what was read before.
		from := min(i, len(text)-8)
		values := binary.LittleEndian.Uint64(text[from:])>>(uint(i-from)*8&63) ^ token.Zeros
		count := bits.TrailingZeros64(token.NonDigits(values)) / 8
		n = n*uint64(pow10[count]) + token.Number(values<<uint(64-8*count))
		i += count
		if count < 8 {
			break
		}
	}
	return n, i
}

// fromPlain reads well-formed text of any length: perhaps a minus sign, then
// digits with at most one decimal mark.
func fromPlain(text []byte) Decimal {
	text, negative := bytes.CutPrefix(text, []byte("-"))
	n := token.LeadingDigits(text)
	whole, fraction := text[:n], text[min(n+1, len(text)):]
	var d Decimal
	if len(whole)+len(fraction) <= 38 {
		d = Decimal{coef: int128{}.appendDigits(whole).appendDigits(fraction), scale: len(fraction)}
	} else {
		coef, _ := new(big.Int).SetString(string(whole)+string(fraction), 10)
		d = fromBig(coef, len(fraction))
	}
	if negative {
		return d.Neg()
	}
	return d
}

// appendDigits returns x with more digits at its end. They must fit.
func (x int128) appendDigits(digits []byte) int128 {
	for len(digits) > 0 {
		n, count := readDigits(digits[:min(len(digits), 16)], 0)
		x, _ = x.shift(count)
		x, _ = x.add(int128{lo: n})
		digits = digits[count:]
	}
	return x
}

// IsMissing says whether text stands for no number at all: it is blank; or is -, NA, N/A, NaN
// or null in any letter case; or is None, NaT, \N, #N/A, <NA>, <nil> or <none>, as programs write those.
func IsMissing(text []byte) bool {
	if text = bytes.TrimSpace(text); len(text) > len("<none>") {
		return false
	}
	switch string(text) {
	case "", "-", "None", "NaT", `\N`, "#N/A", "<NA>", "<nil>", "<none>":
		return true
	}
	if text[0]|0x20 != 'n' {
		return false
	}
	for _, word := range [...]string{"NA", "N/A", "NaN", "null"} {
		if bytes.EqualFold(text, []byte(word)) {
			return true
		}
	}
	return false
}
