package stat

import (
	"github.com/rowfold/rowfold/aggregate/internal/eval"
	"github.com/rowfold/rowfold/internal/content"
)

// What to note of keys that are known to have each mark.
const keysWithPoint, keysWithComma = readPoints | eitherWithPoint, readCommas | eitherWithComma

// KeyReading returns what to note of an input that writes a key so. Keys are too many to look at one by one.
func KeyReading(n eval.Notation) Reading {
	switch {
	case n.Mark == '.':
		return keysWithPoint
	case n.Mark == ',' && n.Typed:
		return keysWithPoint | keysWithComma
	case n.Mark == ',':
		return keysWithComma
	case n.Mixed:
		return readUnmarked | eitherWithComma
	}
	return readUnmarked
}

// OfKeys completes the Reading of a key from what all its values hold. What they prove
// of their mark settles a number such as 1,250 only if they are from one input.
func (r Reading) OfKeys(seen content.Set, oneInput bool) Reading {
	if r&readUnmarked == 0 {
		return r
	}
	if oneInput && seen.Mark() != 0 {
		r = 0
	} else {
		r |= eitherWithPoint
	}
	if seen.Has(content.Point) {
		r |= keysWithPoint
	}
	if seen.Has(content.Comma) {
		r |= keysWithComma
	}
	return r
}

// MayGroupWithPoints says whether 1.250 may be over a thousand.
func (r Reading) MayGroupWithPoints() bool { return r&eitherWithComma != 0 }
