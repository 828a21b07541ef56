package field

import "strings"

// IsWithin says whether f is another field, or a part of it, in any letter case.
func (f Field) IsWithin(whole Field) bool {
	rest, ok := strings.CutPrefix(strings.ToLower(f.Flat()), strings.ToLower(whole.Flat()))
	return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
}
