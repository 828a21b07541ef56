package logformat

import (
	"bytes"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/logtext"
)

// AppendSum appends the exact sum of a list of times, such as "0.100, - : 0.2",
// with as many decimals as the longest has. Dashes alone have no sum. Anything
// else is appended as it is, for whoever reads it as a number to refuse.
func AppendSum(dst, list []byte) []byte {
	if bytes.IndexByte(list, ' ') < 0 {
		return append(dst, list...)
	}
	var sum decimal.Decimal
	decimals := -1
	for item := range bytes.FieldsFuncSeq(list, func(r rune) bool { return r == ' ' || r == ',' || r == ':' }) {
		if string(item) == "-" {
			continue
		}
		seconds, err := decimal.Parse(item, '.')
		if err != nil || item[0] == '-' || !logtext.IsDecimal(item) {
			return append(dst, list...)
		}
		_, fraction, _ := bytes.Cut(item, []byte("."))
		sum, decimals = sum.Add(seconds), max(decimals, len(fraction))
	}
	if decimals < 0 {
		return dst
	}
	return sum.AppendFixed(dst, decimals)
}
