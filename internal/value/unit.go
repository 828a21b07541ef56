package value

import "github.com/rowfold/rowfold/internal/times"

// IsUnit says whether a word is a unit of a duration or a size.
func IsUnit(word []byte) bool {
	mayBeSize := len(word) > 0 && (word[0]|0x20 == 'b' || word[len(word)-1]|0x20 == 'b' || word[len(word)-1] == 'i') // a quick test
	return times.IsUnit(word) || mayBeSize && sizeUnit(word) != 0
}
