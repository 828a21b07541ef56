package logformat

import (
	"bytes"
	"math"
	"strconv"
)

// AppendSum appends the exact sum of a list of times, such as "0.100, - : 0.2",
// with as many decimals as the longest has. Dashes alone have no sum. Anything
// else is appended as it is, for whoever reads it as a number to refuse.
func AppendSum(dst, list []byte) []byte {
	if bytes.IndexByte(list, ' ') < 0 {
		return append(dst, list...)
	}
	var sum uint64
	decimals := -1
	for item := range bytes.FieldsFuncSeq(list, func(r rune) bool { return r == ' ' || r == ',' || r == ':' }) {
		if string(item) == "-" {
			continue
		}
		nanos, places, ok := readSeconds(item)
		if !ok || nanos > math.MaxUint64-sum {
			return append(dst, list...)
		}
		sum, decimals = sum+nanos, max(decimals, places)
	}
	if decimals < 0 {
		return dst
	}
	dst = strconv.AppendUint(dst, sum/1e9, 10)
	if decimals == 0 {
		return dst
	}
	point := len(dst)
	dst = strconv.AppendUint(dst, 1e9+sum%1e9, 10) // the 1 keeps leading zeros, and makes room for the point
	dst[point] = '.'
	return dst[:point+1+decimals]
}

// readSeconds reads up to nine digits on each side of a point.
func readSeconds(text []byte) (nanos uint64, decimals int, ok bool) {
	whole, fraction, _ := bytes.Cut(text, []byte("."))
	if len(whole) == 0 || len(whole) > 9 || len(fraction) > 9 {
		return 0, 0, false
	}
	var digits [18]byte
	copy(digits[:], "000000000000000000")
	copy(digits[9-len(whole):], whole)
	copy(digits[9:], fraction)
	nanos, err := strconv.ParseUint(string(digits[:]), 10, 64)
	return nanos, len(fraction), err == nil
}
