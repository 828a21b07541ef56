package cell

import "math"

// A Narrow is a cell of small numbers in half the space, so that it fits beside
// its key. A row costs one add on the lower half and one max on the upper.
//
// The assembly knows this layout.
type Narrow struct {
	total       int64 // the sum, above countBits bits of count
	max, notMin int32
}

const countBits = 24

// A Narrow must be widened before it holds NarrowCount numbers, or before their
// magnitudes add up to NarrowSum. Each must be nearer to zero than NarrowValue.
const (
	NarrowCount = 1 << countBits
	NarrowSum   = 1 << (63 - countBits)
	NarrowValue = 1 << 31
)

// EmptyNarrow is the narrow cell of no numbers.
var EmptyNarrow = Narrow{max: math.MinInt32, notMin: math.MinInt32}

// Add adds one number.
func (n *Narrow) Add(v int64) {
	n.total += v<<countBits + 1
	if int32(v) > n.max { // seldom, so a branch is quicker than a conditional move
		n.max = int32(v)
	}
	if ^int32(v) > n.notMin {
		n.notMin = ^int32(v)
	}
}

// Widen returns the same numbers as a Cell. Only its Count is right if that is zero.
func (n *Narrow) Widen() Cell {
	return Cell{Sum: n.total >> countBits, Count: n.total & (NarrowCount - 1), Max: int64(n.max), NotMin: int64(n.notMin)}
}
