//go:build !purego

package pairs

import "github.com/rowfold/rowfold/reader/split/kernel"

func (r *Rows) find(text []byte, delimiter byte) {
	if r.Kernel != kernel.AVX512 {
		r.findByMarks(text, delimiter)
		return
	}
	var rows int
	rows, r.Delimiters = findAVX512(text, uint64(delimiter)*everyByte, &r.ends[endsStart], &r.tails[0])
	r.Ends = r.ends[endsStart:][:rows]
}

// Decode reads the rows that Find found.
func (r *Rows) Decode(text []byte, shape *Shape) {
	rows, odd := len(r.Ends), r.Odd[:1]
	switch r.Kernel {
	case kernel.AVX512:
		odd = odd[:decodeAVX512(&r.tails[0], &r.Ends[0], rows, &shape.delimiter, &r.Starts[0], &r.KeyLens[0], &r.Values[0], &odd[0])]
	case kernel.AVX2:
		clear(r.Ends[rows : rows+8]) // the last vector loads from these too
		odd = odd[:decodeAVX2(&text[0], &r.Ends[0], rows, &shape.delimiter, &r.Starts[0], &r.KeyLens[0], &r.Values[0], &odd[0])]
	default:
		r.decodePortable(text, shape)
		return
	}
	for len(odd) > 0 && int(odd[len(odd)-1]) >= rows {
		odd = odd[:len(odd)-1]
	}
	r.Odd = odd
}
