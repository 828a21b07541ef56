package value

import (
	"bytes"

	"github.com/rowfold/rowfold/internal/times"
)

// IsFlag says whether text is true or false, in any case.
func IsFlag(text []byte) bool {
	return len(text) == len("true") && bytes.EqualFold(text, []byte("true")) || len(text) == len("false") && bytes.EqualFold(text, []byte("false"))
}

// Flag reads a cell that is compared with true or false, which PostgreSQL writes as t and f.
func Flag(text []byte) (isTrue, ok bool) {
	ok = IsFlag(text) || string(text) == "t" || string(text) == "f"
	return ok && text[0]|0x20 == 't', ok
}

// IsMeasure says whether text is a duration, a size, a time of day, true or false.
func IsMeasure(text []byte) (ok bool) {
	switch {
	case len(text) == 0 || isLetter(text[0]):
		return IsFlag(text)
	case bytes.IndexByte(text, ':') > 0:
		_, ok = times.TryClock(text)
	case isLetter(text[len(text)-1]):
		if _, ok = times.TryMilliseconds(text); !ok {
			_, ok, _ = trySize(text, 0)
		}
	}
	return ok
}
