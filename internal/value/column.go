package value

import (
	"github.com/rowfold/rowfold/aggregate/decimal"
)

// Kinds is what the values of a column have been seen to be. Two are united with |, and
// the result is the same in any order.
type Kinds uint16

// Beside a bit for each Kind, there are some for values that need more care.
const (
	zeros Kinds = 1 << (iota + Address + 1)
	missingWords
	unreadable
	twoParts   // a time of day such as 25:10
	threeParts // one such as 1:02:03
)

// Add notes a value. A number that cannot be read counts as text.
func (s *Kinds) Add(v *Value) {
	switch {
	case v.Err != nil && v.Kind == Number:
		*s |= 1 << Text
	case v.Err != nil:
		*s |= 1<<v.Kind | unreadable
	case v.Kind == Number && v.CanBe(Duration):
		*s |= zeros
	case v.Kind == Text && decimal.IsMissing(v.Text):
		*s |= missingWords
	case v.Kind == Clock && clockParts(v.Text) > 0:
		*s |= 1<<Clock | twoParts<<(clockParts(v.Text)-2)
	default:
		*s |= 1 << v.Kind
	}
}

// Common returns the kind that all the values can be, or Text if they are mixed.
// NA and its like are missing values of any kind.
func (s Kinds) Common() Kind {
	switch s &^= missingWords | unreadable | twoParts | threeParts; s {
	case zeros, 1 << Number, 1<<Number | zeros:
		return Number
	case 1 << Time:
		return Time
	case 1 << Clock:
		return Clock
	case 1 << Address:
		return Address
	case 1 << Duration, 1<<Duration | zeros:
		return Duration
	}
	if s&^(zeros|1<<Number) == 1<<Size {
		return Size
	}
	return Text
}

// Has says whether some value is of this kind.
func (s Kinds) Has(k Kind) bool { return s&(1<<k) != 0 }

// AreReadable is false if some time or size, such as 01/02/2026, needs more to be read.
func (s Kinds) AreReadable() bool { return s&unreadable == 0 }

// MixesClocks says whether it has both such as 25:10 and such as 1:02:03. The first may then be minutes and seconds.
func (s Kinds) MixesClocks() bool { return s&twoParts != 0 && s&threeParts != 0 }
