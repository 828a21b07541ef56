//go:build !purego

package pairs

import (
	"bytes"
	"unsafe"

	"github.com/rowfold/rowfold/internal/kernel"
)

func (r *Rows) find(text []byte, delimiter byte) {
	if r.Kernel == kernel.Portable {
		r.findPortable(text, delimiter)
		return
	}
	find := findAVX2
	if r.Kernel == kernel.AVX512 && kernel.HasVBMI {
		find = findAVX512
	}
	rows, delimiters := find(&text[0], len(text), uint64(delimiter)*everyByte, &r.ends[endsStart], &r.tails[0])

	// The last block ran on into the padding.
	beyond := unsafe.Slice(&text[0], (len(text)+63)&^63)[len(text):]
	r.Ends = r.ends[endsStart:][:rows-bytes.Count(beyond, []byte{'\n'})]
	r.Delimiters = delimiters - bytes.Count(beyond, []byte{delimiter})
}

type decodeKernel func(tails *uint64, ends *uint32, rows int, shape *uint64, starts, keyLens *uint32, values *int64, odd *uint32) int

func (r *Rows) decodeTenths(text []byte, shape *Shape) {
	switch r.Kernel {
	case kernel.AVX512:
		r.decodeWith(decodeTenthsAVX512, shape)
	case kernel.AVX2:
		r.decodeWith(decodeTenthsAVX2, shape)
	default:
		r.decodeTenthsPortable(text, shape)
	}
}

func (r *Rows) decode(text []byte, shape *Shape) {
	switch r.Kernel {
	case kernel.AVX512:
		r.decodeWith(decodeAVX512, shape)
	case kernel.AVX2:
		r.decodeWith(decodeAVX2, shape)
	default:
		r.decodePortable(text, shape)
	}
}

func (r *Rows) decodeWith(decode decodeKernel, shape *Shape) {
	rows, odd := len(r.Ends), r.Odd[:1]
	odd = odd[:decode(&r.tails[0], &r.Ends[0], rows, &shape.delimiter, &r.Starts[0], &r.KeyLens[0], &r.Values[0], &odd[0])]
	for len(odd) > 0 && int(odd[len(odd)-1]) >= rows {
		odd = odd[:len(odd)-1]
	}
	r.Odd = odd
}
