package stat

import "github.com/rowfold/rowfold/internal/content"

// KeyReading returns what to note of an input whose cells of a key have this decimal
// mark, which is 0 if nothing has looked for one. Keys are too many to look at one by one.
func KeyReading(mark byte) Reading {
	switch mark {
	case '.':
		return readPoints | eitherWithPoint
	case ',':
		return readCommas | eitherWithComma
	}
	return readUnmarked
}

// OfKeys completes the Reading of a key from what all its values hold. What they prove
// of their mark settles a number such as 1,250 only if they are from one input.
func (r Reading) OfKeys(seen content.Set, oneInput bool) Reading {
	if r&readUnmarked == 0 {
		return r
	}
	r &^= readUnmarked
	if seen.Has(content.Point) {
		r |= KeyReading('.')
	}
	if seen.Has(content.Comma) {
		r |= KeyReading(',')
	}
	if !oneInput || r == 0 {
		r |= readUnmarked | eitherWithPoint
	}
	return r
}

// MayGroupWithPoints says whether 1.250 may be over a thousand.
func (r Reading) MayGroupWithPoints() bool { return r&eitherWithComma != 0 }
