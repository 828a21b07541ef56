//go:build !purego

package table

import (
	"unsafe"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/kernel"
)

func (t *Table) tryFirstSlots(keys *batch.Column, ids []uint32) {
	pack, match := packAVX2, matchAVX2
	switch t.kernel {
	case kernel.Portable:
		t.pack(keys)
		t.match(keys.Lens, ids)
		return
	case kernel.AVX512:
		pack, match = packAVX512, matchAVX512
	}

	// The last vector is filled out with empty keys.
	rows, b := len(ids), &t.batch
	clear(keys.Starts[rows : rows+16])
	clear(keys.Lens[rows : rows+16])
	text, starts, lens := unsafe.SliceData(keys.Text), &keys.Starts[0], &keys.Lens[0]
	seed, stored := &t.seed.words[0], &t.records[0].low

	b.long = b.long[:pack(text, starts, lens, rows, seed, &b.records[0].low, &b.hashes[0], &b.long[0])]
	if t.kernel == kernel.AVX512 && len(b.long) > 0 {
		first := b.long[0]
		*(*[3]uint32)(b.long[len(b.long):][:3]) = [3]uint32{first, first, first} // to fill out the last four
		hashLongAVX512(text, starts, lens, b.long, seed, &b.hashes[0])
		b.hashedUpTo = blockSize
	}
	b.missed = b.missed[:match(&b.records[0].low, &b.hashes[0], lens, rows, &t.index[0], t.mask, stored, &ids[0], &b.missed[0])]
	for len(b.missed) > 0 && int(b.missed[len(b.missed)-1]) >= rows {
		b.missed = b.missed[:len(b.missed)-1]
	}
	if b.hashedUpTo > 0 {
		b.long = b.long[:matchLongAVX512(text, starts, lens, b.long, stored, unsafe.SliceData(t.arena), &ids[0])]
	}
}
