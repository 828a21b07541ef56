package content

import (
	"slices"

	"github.com/rowfold/rowfold/aggregate/decimal"
)

// Nulls are the user's own spellings of a missing value. One that is a number
// matches by value, so -9999 stands for -9999.0 too.
type Nulls struct {
	texts   []string
	numbers []decimal.Decimal
}

// NewNulls prepares spellings for matching.
func NewNulls(spellings []string) Nulls {
	n := Nulls{texts: spellings}
	for _, text := range spellings {
		if d, err := decimal.Parse([]byte(text), Of([]byte(text)).Mark()); err == nil {
			n.numbers = append(n.numbers, d)
		}
	}
	return n
}

// Empty says whether there are none.
func (n Nulls) Empty() bool { return len(n.texts) == 0 }

// Match says whether a cell is one of them, in a column with this decimal mark.
func (n Nulls) Match(cell []byte, mark byte) bool {
	if slices.ContainsFunc(n.texts, func(text string) bool { return text == string(cell) }) {
		return true
	}
	if len(n.numbers) == 0 || len(cell) == 0 || cell[0] >= 'A' && cell[0] < 0x80 {
		return false
	}
	d, err := decimal.Parse(cell, mark)
	if err != nil && mark == 0 {
		d, err = decimal.Parse(cell, Of(cell).Mark())
	}
	return err == nil && slices.ContainsFunc(n.numbers, func(null decimal.Decimal) bool { return null.Cmp(d) == 0 })
}
