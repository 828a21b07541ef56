//go:build !purego

package table

import (
	"unsafe"

	"github.com/rowfold/rowfold/reader/split"
	"github.com/rowfold/rowfold/reader/split/kernel"
)

// batchState is what one vector pass leaves for the next.
type batchState struct {
	records      []record // in the order that the kernel likes, not by row
	hashes       []uint32
	long, missed []uint32 // lists of rows
}

func (t *Table) lookup(keys *split.Column, ids []uint32) {
	if t.kernel == kernel.Portable {
		t.lookupPortable(keys, ids)
		return
	}
	rows, b := len(ids), &t.batch
	b.records, b.hashes = split.Sized(b.records, rows), split.Sized(b.hashes, rows)
	b.long, b.missed = split.Sized(b.long, rows), split.Sized(b.missed, rows)

	// The last vector is filled out with empty keys.
	*(*[16]uint32)(keys.Starts[rows : rows+16]) = [16]uint32{}
	*(*[16]uint32)(keys.Lens[rows : rows+16]) = [16]uint32{}

	pack, match := packAVX2, matchAVX2
	if t.kernel == kernel.AVX512 {
		pack, match = packAVX512, matchAVX512
	}
	text, starts, lens := unsafe.SliceData(keys.Text), &keys.Starts[0], &keys.Lens[0]
	records := &t.records[0].low
	long := b.long[:pack(text, starts, lens, rows, &t.seed.words[0], &b.records[0].low, &b.hashes[0], &b.long[0])]
	missed := b.missed[:match(&b.records[0].low, &b.hashes[0], lens, rows, &t.index[0], t.mask, records, &ids[0], &b.missed[0])]

	for _, row := range missed {
		if int(row) < rows {
			key := shortRecord(unsafe.Add(unsafe.Pointer(text), keys.Starts[row]), keys.Lens[row])
			ids[row] = t.findShort(key, b.hashes[row])
		}
	}
	if len(long) > 0 {
		t.lookupLong(keys, long, ids)
	}
}

func (t *Table) lookupLong(keys *split.Column, rows, ids []uint32) {
	hashes, vectored := t.batch.hashes, t.kernel == kernel.AVX512
	if vectored {
		text, starts, lens := unsafe.SliceData(keys.Text), &keys.Starts[0], &keys.Lens[0]
		clear(rows[len(rows) : len(rows)+4]) // the last four are filled out with row 0
		hashLongAVX512(text, starts, lens, rows, &t.seed.words[0], &hashes[0])
		matchLongAVX512(text, starts, lens, rows, &hashes[0], &t.index[0], t.mask, &t.records[0].low, &t.arena[0], &ids[0])
	}
	for i, row := range rows {
		if !vectored || keys.Lens[row] > blockSize {
			key := keys.Cell(int(row))
			ids[row] = t.findLong(key, t.seed.long(key))
		} else if ids[row] == 0 {
			ids[row] = t.findLong(keys.Cell(int(row)), hashes[i])
		}
	}
}
