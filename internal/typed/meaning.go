package typed

import "github.com/rowfold/rowfold/aggregate/decimal"

// A Meaning says what a cell of Text stands for. Statistics such as last(x) give a value
// as it was typed, and only they know how its input wrote numbers and times.
type Meaning uint8

// The meanings. A cell keeps its own in place of a scale.
const (
	Unknown      Meaning = iota // it is only text, as most keys are
	PlainNumber                 // a number that reads the same without a decimal mark being given
	MarkedNumber                // a number that needs its input's decimal mark, such as 1,5
	Seconds                     // a time
	Milliseconds                // a duration
	InDoubt                     // a number that its inputs' decimal marks do not agree on

	// Keys stay text in every format, so they have meanings of their own.
	MarkedKey   // like MarkedNumber
	MissingWord // NA or its like, among numbers or times
)

// IsNumber says whether the text stands for a known number that is no time.
func (m Meaning) IsNumber() bool { return m == PlainNumber || m == MarkedNumber }

// Explain gives the last cell of a column of Text a meaning, and the value that it stands for.
func (c *Column) Explain(meaning Meaning, value decimal.Decimal) {
	c.ExplainRow(c.Len()-1, meaning, value)
}

// ExplainRow is Explain for any cell after those that have been explained.
func (c *Column) ExplainRow(row int, meaning Meaning, value decimal.Decimal) {
	if meaning == Unknown || c.IsMissing(row) {
		return
	}
	c.scales[row] = uint8(meaning)
	c.wide = append(append(c.wide, make([]decimal.Decimal, row-len(c.wide))...), value)
}

// Meaning returns what a cell stands for. It is Unknown unless Explain was called.
func (c *Column) Meaning(row int) (Meaning, decimal.Decimal) {
	if c.Kind != Text || c.scales[row] == uint8(Unknown) || c.IsMissing(row) {
		return Unknown, decimal.Decimal{}
	}
	return Meaning(c.scales[row]), c.wide[row]
}

// DoubtAdvice says what settles a number that is InDoubt.
const DoubtAdvice = "give --decimal-comma (1.234,5) or --decimal-point (1,234.5)"
