package content

import (
	"bytes"
	"unicode/utf8"
)

// IsGuarded says whether a cell starts with the apostrophe that keeps a spreadsheet from
// running it, as '=1+1 does. Readers drop that apostrophe, so a writer adds another to
// text that starts so by itself.
func IsGuarded(cell []byte) bool {
	if len(cell) == 0 || cell[0] != '\'' {
		return false
	}
	switch first, _ := utf8.DecodeRune(bytes.TrimLeft(bytes.TrimLeft(cell, "'"), " ")); first {
	case '=', '@', '+', '-', '\t', '\r', '\n', '＝', '＠', '＋', '－':
		return true
	}
	return false
}
