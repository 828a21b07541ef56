package table

import (
	"slices"
	"unsafe"

	"github.com/rowfold/rowfold/internal/batch"
)

// batchState is what one pass over a batch leaves for the next.
type batchState struct {
	records []record // in the order that the kernel likes, which need not be by row
	hashes  []uint32

	// The rows that the first pass leaves: short keys that it did not find, and long ones.
	missed, long []uint32
	longEighths  int // how many eighths of the last batch had long keys

	piles [pileCount][]uint32 // those rows, by the size of their keys
	ids   []uint32            // by row, for Fold
}

// widestVector is the most rows that a kernel takes at once.
const widestVector = 16

// Lookup returns the id of each cell of keys, reusing ids, and adds the new ones.
func (t *Table) Lookup(keys *batch.Column, ids []uint32) []uint32 {
	rows, b := len(keys.Lens), &t.batch
	if ids = batch.Sized(ids[:0], rows); rows == 0 {
		return ids
	}
	if t.unchecked {
		t.appendAll(keys, ids)
		return ids
	}
	t.startBatch(keys)
	switch {
	case b.mostlyLong():
		b.long = b.long[:rows]
		for row := range b.long {
			b.long[row] = uint32(row)
		}
	case t.dense.ready:
		t.walkTiles(keys, func(first, rows int) { t.numberTile(first, ids[first:first+rows]) })
	default:
		t.lookUpShort(keys, ids)
	}
	t.finishBatch(keys, ids)
	return ids
}

// startBatch empties the lists, and fills out the last vector of keys with long ones.
func (t *Table) startBatch(keys *batch.Column) {
	rows, b := len(keys.Lens), &t.batch
	t.makeRoom(rows)
	t.lookups += int64(rows)
	b.hashes, b.long, b.missed = batch.Sized(b.hashes, rows), batch.Sized(b.long, rows)[:0], batch.Sized(b.missed, rows)[:0]
	starts, lens := (*[widestVector]uint32)(keys.Starts[rows:][:widestVector]), (*[widestVector]uint32)(keys.Lens[rows:][:widestVector])
	*starts, *lens = [widestVector]uint32{}, fillerLens
}

var fillerLens = [widestVector]uint32(slices.Repeat([]uint32{maxShort + 1}, widestVector))

// finishBatch finds the ids of the rows in the list of long ones, which may hold short ones too.
func (t *Table) finishBatch(keys *batch.Column, ids []uint32) {
	rows, b := len(keys.Lens), &t.batch
	short := t.lookUpPiles(keys, b.long, ids)
	if !b.mostlyLong() {
		t.reviewDense(rows, short)
	}
	b.longEighths = 8 * (len(b.long) - short) / rows
}

// mostlyLong says whether packing the batch's keys would likely be a waste.
func (b *batchState) mostlyLong() bool { return b.longEighths >= 7 }

// lookUpShort finds the short keys through the index, and lists the long ones.
func (t *Table) lookUpShort(keys *batch.Column, ids []uint32) {
	b := &t.batch
	b.records = batch.Sized(b.records, len(ids))
	t.tryFirstSlots(keys, ids)
	b.long = batch.RowsBelow(b.long, len(ids))
	text, starts, lens, hashes := unsafe.Pointer(unsafe.SliceData(keys.Text)), keys.Starts[:len(ids)], keys.Lens[:len(ids)], b.hashes[:len(ids)]
	for _, row := range b.missed {
		key, hash := packKey(unsafe.Add(text, starts[row]), lens[row]), hashes[row]
		if slot := hash & t.mask; t.index[slot] == 0 { // as for most new keys, which are thus spared a call
			ids[row] = t.insert(slot, key, hash)
		} else {
			ids[row] = t.findShort(key, hash)
		}
	}
}

func recordOf(keys *batch.Column, row uint32) record {
	return packKey(unsafe.Add(unsafe.Pointer(unsafe.SliceData(keys.Text)), keys.Starts[row]), keys.Lens[row])
}

// tryFirstSlotsPortable makes each key's record and hash, and gives each row the
// id in its first slot. It lists the long keys, and the short ones that differ
// from the key with that id.
func (t *Table) tryFirstSlotsPortable(keys *batch.Column, ids []uint32) {
	b, text := &t.batch, unsafe.Pointer(unsafe.SliceData(keys.Text))
	starts, lens, records, hashes := keys.Starts[:len(ids)], keys.Lens[:len(ids)], b.records[:len(ids)], b.hashes[:len(ids)]
	packRecords(records, text, starts, lens)
	for row, r := range records {
		hashes[row] = t.seed.short(r)
	}
	b.listLong(0, lens)
	index, stored, mask := t.index, t.records, t.mask
	for row, hash := range hashes {
		ids[row] = index[hash&mask] & mask
	}
	for row, id := range ids {
		if stored[id] != records[row] && lens[row] <= maxShort {
			b.missed = append(b.missed, uint32(row))
		}
	}
}

//go:noinline
func packRecords(records []record, text unsafe.Pointer, starts, lens []uint32) {
	starts, lens = starts[:len(records)], lens[:len(records)]
	for row := range records {
		records[row] = packKey(unsafe.Add(text, starts[row]), lens[row])
	}
}

// listLong lists the long keys among the rows from first on, without a branch.
func (b *batchState) listLong(first int, lens []uint32) {
	list, count := b.long[:cap(b.long)], len(b.long)
	for i, n := range lens {
		list[count] = uint32(first + i)
		count += int((maxShort - uint64(n)) >> 63)
	}
	b.long = list[:count]
}
