package field

import (
	"strings"
	"unicode"
)

// StartsName says whether a field's name may start with r.
func StartsName(r rune) bool { return unicode.IsLetter(r) || r == '_' || r == '@' || r == '$' }

func continuesName(r rune) bool { return StartsName(r) || unicode.IsDigit(r) || unicode.IsMark(r) }

// NameLength returns the length of the bare name that s starts with.
func NameLength(s string) int { return len(s) - len(strings.TrimLeftFunc(s, continuesName)) }

// IsPosition says whether a bare name is a column's number, as $3 is.
func IsPosition(name string) bool {
	return len(name) > 1 && name[0] == '$' && strings.Trim(name[1:], "0123456789") == ""
}

// IsKeyword says whether the query language keeps a word for itself.
func IsKeyword(word string) bool {
	switch strings.ToLower(word) {
	case "and", "or", "not", "in", "is", "null", "as":
		return true
	}
	return false
}
