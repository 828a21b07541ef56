package times

// IsUnit says whether a word is a unit of a duration.
func IsUnit(word []byte) bool {
	factor, _ := durationUnit(word)
	return factor != 0
}
