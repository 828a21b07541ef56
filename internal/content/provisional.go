package content

// Provisional says whether some cell was read by a guess that later cells may still refute.
func (s Set) Provisional() bool {
	return s.Has(PointGuessed) && !s.Has(Point) || s.Has(WordsAsMissing) || s.Has(DateOrEpoch) && !s.Has(SureTime)
}
