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
	vectored := t.kernel == kernel.AVX512 && len(long) > 0
	if vectored {
		*(*[3]uint32)(long[len(long) : len(long)+3]) = [3]uint32{long[0], long[0], long[0]} // to fill out the last four
		hashLongAVX512(text, starts, lens, long, &t.seed.words[0], &b.hashes[0])
	}
	missed := b.missed[:match(&b.records[0].low, &b.hashes[0], lens, rows, &t.index[0], t.mask, records, &ids[0], &b.missed[0])]
	if vectored {
		matchLongAVX512(text, starts, lens, long, records, &t.arena[0], &ids[0])
		long = unmatched(long, keys.Lens, ids)
	}

	for _, row := range missed {
		if int(row) < rows {
			key := shortRecord(unsafe.Add(unsafe.Pointer(text), keys.Starts[row]), keys.Lens[row])
			ids[row] = t.findShort(key, b.hashes[row])
		}
	}
	for _, row := range long {
		key, hash := keys.Cell(int(row)), b.hashes[row]
		if !vectored || len(key) > blockSize {
			hash = t.seed.long(key)
		}
		ids[row] = t.findLong(key, hash)
	}
}

// unmatched shortens a list to the rows that matchLongAVX512 has not settled.
func unmatched(rows, lens, ids []uint32) []uint32 {
	n := 0
	for _, row := range rows {
		rows[n] = row
		n += int((uint64(ids[row]) - 1 | (blockSize - uint64(lens[row]))) >> 63)
	}
	return rows[:n]
}
