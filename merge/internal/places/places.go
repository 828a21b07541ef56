// Package places decides how many decimal places a statistic is printed to.
package places

import (
	"math"
	"strconv"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/aggregate/decimal"
)

// A Rule prints the values of one column. The zero Rule prints them in full.
type Rule struct {
	mode   mode
	places int // for values that are rounded
	padded int // the least places of values that are not
}

type mode uint8

const (
	full        mode = iota
	fixed            // every number is rounded
	roundRatios      // ratios and roots are rounded for reading; sums, minima and maxima are exact
	roundAll         // every number is rounded for reading
)

const (
	leastPlaces  = 2    // of a number rounded for reading
	inputPlaces  = 4    // the most places shown only because the input had them
	columnDigits = 4    // significant digits of a column's largest value
	valueDigits  = 2    // significant digits of any value
	plainPlaces  = 12   // beyond these, an exponent is easier to read than zeros
	sampleSize   = 1000 // rows that Readable looks at
)

// Fixed returns the rule that gives a statistic exactly n places. Keys and
// counts stay as they are.
func Fixed(column aggregate.Column, n int) Rule {
	if column.Key || column.Traits().Counts {
		return Rule{}
	}
	return Rule{mode: fixed, places: n}
}

// Readable returns a rule for people to read by, fitted to a sample of the
// column's cells. It changes no sum, and shows no other value than zero as 0.
func Readable(column aggregate.Column, rows int, cell func(row int) aggregate.Value) Rule {
	if column.Key || column.Traits().Counts {
		return Rule{}
	}
	largest := 0.0
	for row := 0; row < rows; row += 1 + rows/sampleSize {
		if size := math.Abs(cell(row).Float64()); size > largest {
			largest = size
		}
	}
	rule := Rule{mode: roundRatios, padded: min(column.Decimals, inputPlaces)}
	rule.places = max(leastPlaces, rule.padded)
	if 0 < largest && largest < 100 {
		rule.places = max(rule.places, min(placesFor(largest, columnDigits), plainPlaces))
	}
	if column.Traits().Interpolates {
		rule.mode = roundAll
	}
	return rule
}

// placesFor returns the places that show a positive number to so many significant digits.
func placesFor(size float64, digits int) int {
	return digits - 1 - int(math.Floor(math.Log10(size)))
}

// IsNumeric says whether a value is a number of any kind.
func IsNumeric(v aggregate.Value) bool {
	return v.Kind == aggregate.Number || v.Kind == aggregate.Ratio || v.Kind == aggregate.Float
}

// Append appends a value of any kind. Text is not escaped.
func (r Rule) Append(dst []byte, v aggregate.Value) []byte {
	switch {
	case r.mode == full || !IsNumeric(v):
		return v.Append(dst)
	case r.mode == fixed:
		return appendRounded(dst, v, r.places)
	case r.mode == roundRatios && v.Kind == aggregate.Number:
		if _, fits := v.Number.Scaled(r.padded); fits {
			return v.Number.AppendFixed(dst, r.padded)
		}
		return v.Number.Append(dst)
	}

	switch size := math.Abs(v.Float64()); {
	case v.Number.Sign() == 0 || size >= math.Pow10(valueDigits-1-r.places):
		return appendRounded(dst, v, r.places)
	case size >= math.Pow10(valueDigits-1-plainPlaces):
		return appendRounded(dst, v, placesFor(size, valueDigits))
	case size > 1e-300:
		return strconv.AppendFloat(dst, v.Float64(), 'e', valueDigits-1, 64)
	default: // Too small for a float64 to hold well. A count has at most 19 digits.
		return appendRounded(dst, v, v.Number.Scale()+19+valueDigits)
	}
}

// appendRounded rounds half away from zero, whatever the kind, so that a
// rounded mean stays between the rounded minimum and maximum.
func appendRounded(dst []byte, v aggregate.Value, places int) []byte {
	n := v.Number
	if v.Kind == aggregate.Ratio {
		if n.Sign() < 0 {
			n = decimal.RoundRatio(n.Neg(), v.Count, places).Neg()
		} else {
			n = decimal.RoundRatio(n, v.Count, places)
		}
	}
	return n.AppendFixed(dst, places)
}
