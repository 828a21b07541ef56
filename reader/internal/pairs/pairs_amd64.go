//go:build !purego

package pairs

import (
	"bytes"
	"unsafe"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/scan"
)

// wide says whether to use AVX-512, whose way of finding rows permutes bytes.
func (r *Rows) wide() bool { return r.Kernel == kernel.AVX512 && kernel.HasVBMI }

func (r *Rows) find(text []byte, from, to int, delimiter byte) {
	rows, delimiters := len(r.Ends), uint64(delimiter)*everyByte
	switch {
	case r.Kernel == kernel.Portable:
		r.findPortable(text, from, to, delimiter)
		return
	case r.wide():
		if r.tails == nil {
			r.tails = make([]uint64, tileSize+slack)
		}
		found, counted := findAVX512(&text[0], from, to, delimiters, &r.Ends[:rows+1][rows], &r.tails[rows-r.done])
		r.Ends, r.Delimiters = r.Ends[:rows+found], r.Delimiters+counted
	default:
		marks := r.marks[:(to-from+63)/64]
		r.Delimiters += markAVX2(marks, &text[from], delimiters)
		r.Ends = scan.AppendPositions(r.Kernel, r.Ends, marks, uint32(from))
	}
	if over := -to & 63; over > 0 { // the last block ran on into the padding
		beyond := unsafe.Slice(&text[0], to+over)[to:]
		r.Ends = r.Ends[:len(r.Ends)-bytes.Count(beyond, []byte{'\n'})]
		r.Delimiters -= bytes.Count(beyond, []byte{delimiter})
	}
}

func (r *Rows) decodeTenths(text []byte, stop int, shape *Shape) {
	if r.Kernel == kernel.Portable {
		r.decodeTenthsPortable(text, stop, shape)
		return
	}
	r.decodeVectors(text, stop, shape, decodeTenthsAVX2, decodeTenthsAVX512)
}

func (r *Rows) decodeAny(text []byte, stop int, shape *Shape) {
	if r.Kernel == kernel.Portable {
		r.decodePortable(text, stop, shape)
		return
	}
	r.decodeVectors(text, stop, shape, decodeAVX2, decodeAVX512)
}

type decodeKernel[Source any] func(from *Source, ends *uint32, first, rows int, shape *uint64, starts, keyLens *uint32, values *int64, odd *uint32) (odds, longest int)

func (r *Rows) decodeVectors(text []byte, stop int, shape *Shape, narrow decodeKernel[byte], wide decodeKernel[uint64]) {
	first, rows, filler := r.done, stop-r.done, -stop&(rowsAtOnce-1)
	ends, starts, keyLens, values, odd := &r.Ends[first], &r.Starts[first], &r.KeyLens[first], &r.Values[first], &r.Odd[:len(r.Odd)+1][len(r.Odd)]

	// The last vectors are filled out with a good row, most likely, so that they are not listed.
	var odds, longest int
	if r.wide() {
		fill(r.tails[rows:][:filler], r.tails[0])
		odds, longest = wide(&r.tails[0], ends, first, rows, &shape.delimiter, starts, keyLens, values, odd)
	} else {
		fill(r.Ends[stop:][:filler], *ends)
		odds, longest = narrow(&text[0], ends, first, rows, &shape.delimiter, starts, keyLens, values, odd)
	}
	r.Odd, r.longest = batch.RowsBelow(r.Odd[:len(r.Odd)+odds], stop), max(r.longest, longest)
}

func fill[T uint32 | uint64](s []T, v T) {
	for i := range s {
		s[i] = v
	}
}
