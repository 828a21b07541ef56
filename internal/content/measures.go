package content

import "github.com/rowfold/rowfold/internal/value"

// OfValue is like [Of], but tells Measures from other text, as NA is missing among them too.
func OfValue(cell []byte) Set {
	if value.IsMeasure(cell) {
		return Measures
	}
	return Of(cell)
}
