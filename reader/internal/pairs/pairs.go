// Package pairs splits and decodes key;value rows in one go, from their ends.
//
// Only newlines are searched for. The eight bytes before one, the row's tail,
// hold the value and its delimiter, and the key is all that comes before. Rows
// that do not end in the expected [Shape] are listed as odd, and left alone.
package pairs

import (
	"math"

	"github.com/rowfold/rowfold/internal/kernel"
)

// tileSize is how much text is read at a time: little enough that it is still in
// the first cache when its rows are decoded.
const tileSize = 7 << 10

// rowsAtOnce is the most rows that a kernel decodes in one step.
const rowsAtOnce = 32

// slack is room for the kernels' last vectors, and that of the stages after.
const slack = 128

// Rows are the lines of one batch, column by column.
type Rows struct {
	Kernel kernel.Kernel

	Ends       []uint32
	Delimiters int // in the whole text

	// Set only if a shape is given. Of an odd row, only the start is known.
	Starts, KeyLens []uint32
	Values          []int64
	Odd             []uint32
	Bound           int64 // no value is further from zero

	ends    []uint32 // Ends, after the end of a row before the first
	longest int      // of the values, in bytes

	// For one tile.
	done  int      // how many rows came before it
	tails []uint64 // of the rows after those, if the kernel lists them
	marks [tileSize / 64]uint64
}

// endsStart keeps Ends on a cache line.
const endsStart = 16

// Read finds the rows of text, which ends in a newline and is padded. Unless shape
// is nil, it also decodes them.
func (r *Rows) Read(text []byte, delimiter byte, shape *Shape) {
	r.makeRoom(len(text) + 2*slack)
	for from := 0; from < len(text); from += tileSize {
		to := min(from+tileSize, len(text))
		r.find(text, from, to, delimiter)
		ready := len(r.Ends)
		if to < len(text) {
			ready &^= rowsAtOnce - 1 // the others wait for the next tile
		}
		if shape != nil && ready > r.done {
			r.decode(text, ready, shape)
		}
		if len(r.tails) > 0 {
			copy(r.tails, r.tails[ready-r.done:len(r.Ends)-r.done])
		}
		r.done = ready
	}
	rows := len(r.Ends)
	r.Starts, r.KeyLens, r.Values = r.Starts[:rows], r.KeyLens[:rows], r.Values[:rows]
	if shape != nil {
		r.Bound = shape.bound(r.longest)
	}
}

// makeRoom empties r, and lengthens the columns that are set by row.
func (r *Rows) makeRoom(rows int) {
	if len(r.ends) < rows {
		rows += rows / 8
		r.ends, r.Values = make([]uint32, rows), make([]int64, rows)
		r.Starts, r.KeyLens, r.Odd = make([]uint32, rows), make([]uint32, rows), make([]uint32, rows)
		r.ends[endsStart-1] = math.MaxUint32
	}
	r.Starts, r.KeyLens, r.Values = r.Starts[:rows], r.KeyLens[:rows], r.Values[:rows]
	r.Ends, r.Odd, r.Delimiters, r.longest, r.done = r.ends[endsStart:endsStart], r.Odd[:0], 0, 0, 0
}

// decode reads the rows that are not yet done, up to stop.
func (r *Rows) decode(text []byte, stop int, shape *Shape) {
	if shape.tenths {
		odds := len(r.Odd)
		const tolerated = 8 // so that a few rows prove nothing
		r.decodeTenths(text, stop, shape)
		shape.tenths = len(r.Odd) <= len(r.Ends)/32+tolerated
		if shape.tenths {
			return
		}
		r.Odd = r.Odd[:odds]
	}
	r.decodeAny(text, stop, shape)
}

// startOf returns where a row starts.
func (r *Rows) startOf(row int) uint32 { return r.ends[endsStart+row-1] + 1 }
