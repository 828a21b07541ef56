package aggregate

import (
	"math"
	"strconv"
	"time"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/typed"
)

// A Kind says which fields of a Value hold it.
type Kind = typed.Kind

// The kinds of value.
const (
	Missing Kind = 0            // no value: not zero, and not empty text
	Text    Kind = typed.Text   // Text, as it was in the input, so not always UTF-8
	Number  Kind = typed.Number // Number, exactly
	Ratio   Kind = typed.Ratio  // Number / Count, exactly; it prints as the nearest float64
	Float   Kind = typed.Float  // Number is the float64 nearest to a root or quotient
	Time    Kind = typed.Time   // Time, in the query's zone
)

// A Value is one cell of a result.
type Value struct {
	Kind   Kind
	Text   string // of a key, it is set for every kind
	Number decimal.Decimal
	Count  int64
	Time   time.Time

	// Numeric says that Text is a number as it was typed, as last(x) gives, and that Number is its value.
	Numeric bool
}

// Float64 returns the float64 nearest to a numeric value, and NaN for any other.
func (v Value) Float64() float64 {
	switch {
	case v.Kind == Number, v.Kind == Float, v.Numeric:
		return v.Number.Float64()
	case v.Kind == Ratio:
		return decimal.Ratio(v.Number, v.Count)
	}
	return math.NaN()
}

// Append appends the value at full precision: numbers in plain decimal, times
// as RFC 3339, and nothing for a missing one.
func (v Value) Append(dst []byte) []byte {
	switch v.Kind {
	case Text:
		return append(dst, v.Text...)
	case Number, Float:
		return v.Number.Append(dst)
	case Ratio:
		return strconv.AppendFloat(dst, v.Float64(), 'f', -1, 64)
	case Time:
		return v.Time.AppendFormat(dst, time.RFC3339Nano)
	}
	return dst
}

// String is what Append appends.
func (v Value) String() string { return string(v.Append(nil)) }
