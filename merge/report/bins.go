package report

import (
	"math"
	"math/big"

	"github.com/rowfold/rowfold/merge/internal/chart"
	"github.com/rowfold/rowfold/merge/internal/places"
)

// A binAxis lays the bins of a key side by side, with room for those that have no rows.
type binAxis struct {
	column      int
	logarithmic bool
	edges       scale   // the least and the greatest lower edge
	width       float64 // of a bin of bin
	nearest     int     // the lowest rung that a bin of logbin is on, on either side of zero
	unbinned    int     // rows with no bin
}

// findBins returns the axis of the first key that is a bin or a logbin, or nil.
func findBins(r chart.Result) *binAxis {
	for _, column := range r.Keys {
		if traits := r.Columns()[column].Traits(); traits.Bin {
			return newBinAxis(r, column, traits.Logarithmic)
		}
	}
	return nil
}

// newBinAxis returns nil if there are no bins, or if floats are too coarse to tell them apart.
func newBinAxis(r chart.Result, column int, logarithmic bool) *binAxis {
	const largestEdge, smallestEdge, mostBins = 1e100, 1e-100, 1e12
	a := &binAxis{column: column, logarithmic: logarithmic, nearest: math.MaxInt}
	// A result does not state the width, but every edge is a multiple of it.
	width := new(big.Rat)
	for row := range r.Groups {
		v := r.Cell(row, column)
		if !places.IsNumeric(v) {
			a.unbinned++
			continue
		}
		edge := v.Float64()
		a.edges.include(edge)
		switch size := math.Abs(edge); {
		case v.Number.Sign() == 0:
		case size > largestEdge || size < smallestEdge:
			return nil
		case logarithmic:
			a.nearest = min(a.nearest, rung(size))
		case a.width == 0 || size < a.width/2 || math.Abs(math.Remainder(size, a.width)) > a.width*1e-6:
			width = commonDivisor(width, v.Number.Rat())
			a.width, _ = width.Float64()
		}
	}
	if a.width == 0 {
		a.width = 1
	}
	if !a.edges.seen || !logarithmic && max(-a.edges.low, a.edges.high) > a.width*mostBins {
		return nil
	}
	return a
}

func commonDivisor(a, b *big.Rat) *big.Rat {
	over := new(big.Int).GCD(nil, nil, new(big.Int).Mul(a.Num(), b.Denom()), new(big.Int).Mul(b.Num(), a.Denom()))
	return new(big.Rat).SetFrac(over, new(big.Int).Mul(a.Denom(), b.Denom()))
}

// rung numbers the edges of logbin: 1 is on rung 0, 2 on rung 1, 5 on rung 2 and 10 on rung 3.
func rung(size float64) int { return int(math.Round(3 * math.Log10(size))) }

// number counts bins from the one whose lower edge is zero.
func (a *binAxis) number(edge float64) int {
	switch {
	case edge == 0:
		return 0
	case !a.logarithmic:
		return int(math.Round(edge / a.width))
	case edge < 0:
		return -a.number(-edge)
	}
	return rung(edge) - a.nearest + 1
}

// place counts bins from the lowest.
func (a *binAxis) place(edge float64) int { return a.number(edge) - a.number(a.edges.low) }

func (a *binAxis) count() int { return a.place(a.edges.high) + 1 }

// ticks labels an axis that has room for so many bins.
func (a *binAxis) ticks(room int) []tick {
	if a.logarithmic {
		return a.logarithmicTicks(room)
	}
	s := scale{a.edges.low, a.edges.low + float64(room)*a.width, true}
	values, power := s.roundValues(s)
	ticks := make([]tick, len(values))
	for i, value := range values {
		ticks[i] = tick{min(max(s.at(value), 0), 100), tickLabel(value, max(-s.low, s.high), power)}
	}
	return ticks
}

// logarithmicTicks labels every edge if there are few, and otherwise powers of ten.
func (a *binAxis) logarithmicTicks(room int) []tick {
	stride := 1
	if a.count() > maxTicks+2 {
		stride = 3 * divideUp(a.count(), 3*maxTicks)
	}
	var ticks []tick
	for place := range a.count() {
		number := place + a.number(a.edges.low)
		at := 100 * float64(place) / float64(room)
		if number == 0 {
			if stride == 1 {
				ticks = append(ticks, tick{at, "0"})
			}
			continue
		}
		if rung := max(number, -number) - 1 + a.nearest; rung%stride == 0 {
			power := int(math.Floor(float64(rung) / 3))
			size := [...]float64{1, 2, 5}[rung-3*power] * math.Pow10(power)
			ticks = append(ticks, tick{at, tickLabel(math.Copysign(size, float64(number)), size, power)})
		}
	}
	return ticks
}

func divideUp(n, by int) int { return (n + by - 1) / by }
