// Package pairs splits and decodes key;value rows in one go, from their ends.
//
// Only newlines are searched for. The eight bytes before one, the row's tail,
// hold the value and its delimiter, and the key is all that comes before. Rows
// that do not end in the expected [Shape] are listed as odd, and left alone.
package pairs

import (
	"bytes"
	"encoding/binary"
	"math"
	"unsafe"

	"github.com/rowfold/rowfold/reader/split/internal/scan"
	"github.com/rowfold/rowfold/reader/split/kernel"
)

// slack is room for the kernels' last vectors, and that of the stages after.
const slack = 128

// Rows are the lines of one batch, column by column.
type Rows struct {
	Kernel kernel.Kernel

	// Set by Find.
	Ends       []uint32
	Delimiters int // in the whole text

	// Set by Decode. Of an odd row, only the start is known.
	Starts, KeyLens []uint32
	Values          []int64
	Odd             []uint32

	ends  []uint32 // Ends, after the end of a row before the first
	tails []uint64
	marks []uint64
}

// Find finds the rows of text, which ends in a newline and is padded.
func (r *Rows) Find(text []byte, delimiter byte) {
	if room := len(text) + 2*slack; len(r.ends) < room {
		room += room / 8
		r.ends, r.tails, r.Values = make([]uint32, room), make([]uint64, room), make([]int64, room)
		r.Starts, r.KeyLens, r.Odd = make([]uint32, room), make([]uint32, room), make([]uint32, room)
		r.ends[endsStart-1] = math.MaxUint32
	}
	r.find(text, delimiter)
	rows := len(r.Ends)
	r.Starts, r.KeyLens, r.Values = r.Starts[:rows], r.KeyLens[:rows], r.Values[:rows]
}

// endsStart keeps Ends on a cache line.
const endsStart = 16

func (r *Rows) findByMarks(text []byte, delimiter byte) {
	r.marks = scan.Mark(r.Kernel, r.marks, text, '\n', '\n')
	r.Ends = scan.Positions(r.Kernel, r.ends[endsStart:], r.marks)
	r.Delimiters = bytes.Count(text, []byte{delimiter})
}

func (r *Rows) decodePortable(text []byte, shape *Shape) {
	base := unsafe.Add(unsafe.Pointer(unsafe.SliceData(text)), -8)
	starts, keyLens, values := r.Starts[:len(r.Ends)], r.KeyLens[:len(r.Ends)], r.Values[:len(r.Ends)]
	r.Odd = r.Odd[:0]
	start := uint32(0)
	for row, end := range r.Ends {
		value, length, ok := shape.read(binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(base, end))[:]))
		if !ok {
			r.Odd = append(r.Odd, uint32(row))
		}
		starts[row], keyLens[row], values[row] = start, end-start-length-1, value
		start = end + 1
	}
}
