// Package cell folds whole numbers into a sum, count, minimum and maximum.
package cell

import "math"

// A Cell fills one 256-bit vector. It keeps the minimum inverted, so that a row
// costs one add on the lower half and one max on the upper.
type Cell struct{ Sum, Count, Max, NotMin int64 }

// Empty is the cell of no numbers.
var Empty = Cell{Max: math.MinInt64, NotMin: math.MinInt64}

// Of returns the cell of one number.
func Of(v int64) Cell { return Cell{v, 1, v, ^v} }

// Min is the least number.
func (c *Cell) Min() int64 { return ^c.NotMin }

// Overflows says whether adding sum to the cell's would overflow.
func (c *Cell) Overflows(sum int64) bool {
	total := c.Sum + sum
	return (total^c.Sum)&(total^sum) < 0
}

// Add unites o with c. The sums must not overflow.
func (c *Cell) Add(o Cell) {
	c.Sum += o.Sum
	c.Count += o.Count
	c.Max = max(c.Max, o.Max)
	c.NotMin = max(c.NotMin, o.NotMin)
}

// Touch brings cells into the cache. A loop this short has many misses under way
// at once, where one that also does the work has few.
//
//go:noinline
func Touch(cells []Cell, ids []uint32) (unused int64) {
	for _, id := range ids {
		unused += cells[id].Count
	}
	return unused
}

func foldPortable(cells []Cell, ids []uint32, values []int64) {
	for row, v := range values[:len(ids)] {
		cells[ids[row]].Add(Of(v))
	}
}
