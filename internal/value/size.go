package value

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/token"
)

// Bytes reads a size such as 900B, 20KB or 3 MiB, or a plain number of bytes.
func Bytes(text []byte, mark byte) (decimal.Decimal, error) {
	if d, ok, err := trySize(text, mark); ok {
		return d, err
	}
	d, err := decimal.Parse(text, mark)
	if err != nil {
		if point, comma := decimal.Marks(text); !point && !comma {
			err = fmt.Errorf("%s is not a size such as 900B, 20KB or 3MiB", token.Quote(text))
		}
	}
	return d, err
}

// trySize reads a number and a unit. It gives an error with ok if only the decimal mark is at fault.
func trySize(text []byte, mark byte) (d decimal.Decimal, ok bool, err error) {
	text = bytes.TrimSpace(text)
	end := len(text)
	for end > 0 && isLetter(text[end-1]) {
		end--
	}
	factor := sizeUnit(text[end:])
	if factor == 0 || bytes.ContainsAny(text[:end], "eE") { // 12E4B is more likely hexadecimal
		return d, false, nil
	}
	if d, err = decimal.Parse(text[:end], mark); err == nil {
		return d.Mul(decimal.New(factor, 0)), true, nil
	}
	if point, comma := decimal.Marks(text[:end]); point || comma {
		return d, true, err
	}
	return d, false, nil
}

// sizeUnit returns the bytes in a unit, or 0. A lone K or M is none, as programs disagree on what it means.
func sizeUnit(name []byte) int64 {
	is := func(text []byte, word string) bool { return bytes.EqualFold(text, []byte(word)) }
	if string(name) == "B" || is(name, "bytes") || is(name, "byte") {
		return 1
	}
	if len(name) < 2 {
		return 0
	}
	power := strings.IndexByte("kmgtp", name[0]|0x20)
	switch {
	case power < 0:
	case is(name[1:], "b"):
		return [...]int64{1e3, 1e6, 1e9, 1e12, 1e15}[power]
	case is(name[1:], "ib"), string(name[1:]) == "i" && name[0] <= 'Z': // Kubernetes writes 512Mi
		return 1 << (10 * (power + 1))
	}
	return 0
}
