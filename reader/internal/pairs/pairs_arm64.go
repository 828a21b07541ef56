//go:build !purego

package pairs

import (
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/scan"
)

func (r *Rows) find(text []byte, from, to int, delimiter byte) {
	marks := r.marks[:(to-from)/64]
	if r.Kernel == kernel.NEON && len(marks) > 0 {
		r.Delimiters += markNEON(marks, &text[from], delimiter)
		r.Ends = scan.AppendPositions(r.Kernel, r.Ends, marks, uint32(from))
		from += 64 * len(marks)
	}
	if from < to {
		r.findPortable(text, from, to, delimiter)
	}
}

func (r *Rows) decodeTenths(text []byte, stop int, shape *Shape) {
	if r.Kernel != kernel.NEON {
		r.decodeTenthsPortable(text, stop, shape)
		return
	}
	r.decodeVectors(text, stop, shape, decodeTenthsNEON)
}

func (r *Rows) decodeAny(text []byte, stop int, shape *Shape) {
	if r.Kernel != kernel.NEON {
		r.decodePortable(text, stop, shape)
		return
	}
	r.decodeVectors(text, stop, shape, decodeAnyNEON)
}

// A decodeKernel reads the rows from first up to stop, and on to the end of its
// last vector. Its pointers are to the first of them, and it reads ends[-1].
type decodeKernel func(text *byte, ends *uint32, first, stop int, shape *Shape, starts, keyLens *uint32, values *int64, odd *uint32) (odds, longest int)

func (r *Rows) decodeVectors(text []byte, stop int, shape *Shape, decode decodeKernel) {
	// The last vector is filled out with a good row, most likely, so that it is not listed.
	first, filler := r.done, r.Ends[stop:][:-stop&(rowsAtOnce-1)]
	for i := range filler {
		filler[i] = r.Ends[first]
	}
	odd := &r.Odd[:len(r.Odd)+1][len(r.Odd)]
	odds, longest := decode(&text[0], &r.Ends[first], first, stop, shape, &r.Starts[first], &r.KeyLens[first], &r.Values[first], odd)
	r.Odd, r.longest = batch.RowsBelow(r.Odd[:len(r.Odd)+odds], stop), max(r.longest, longest)
}

// markNEON marks the newlines and counts the delimiters. It counts in bytes, so marks
// must have from 1 to 255 words.
//
//go:noescape
func markNEON(marks []uint64, text *byte, delimiter byte) (delimiters int)

// decodeTenthsNEON is the decodeKernel that does the work of decodeTenthsPortable.
//
//go:noescape
func decodeTenthsNEON(text *byte, ends *uint32, first, stop int, shape *Shape, starts, keyLens *uint32, values *int64, odd *uint32) (odds, longest int)

// decodeAnyNEON is the decodeKernel that does the work of decodePortable.
//
//go:noescape
func decodeAnyNEON(text *byte, ends *uint32, first, stop int, shape *Shape, starts, keyLens *uint32, values *int64, odd *uint32) (odds, longest int)
