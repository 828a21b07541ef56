package table

import (
	"unsafe"

	"github.com/rowfold/rowfold/internal/batch"
)

// batchState is what one pass over a batch leaves for the next.
type batchState struct {
	records []record // in the order that the kernel likes, which need not be by row
	hashes  []uint32

	// Lists of the rows that are left to be probed one by one.
	missed, long []uint32
	hashedUpTo   int // long keys of up to this length have their hashes
}

// Lookup returns the id of each cell of keys, reusing ids, and adds the new ones.
func (t *Table) Lookup(keys *batch.Column, ids []uint32) []uint32 {
	rows, b := len(keys.Lens), &t.batch
	if ids = batch.Sized(ids[:0], rows); rows == 0 {
		return ids
	}
	t.makeRoom(rows)
	b.records, b.hashes = batch.Sized(b.records, rows), batch.Sized(b.hashes, rows)
	b.long, b.missed, b.hashedUpTo = batch.Sized(b.long, rows), batch.Sized(b.missed, rows), 0
	t.tryFirstSlots(keys, ids)

	text := unsafe.Pointer(unsafe.SliceData(keys.Text))
	for _, row := range b.missed {
		ids[row] = t.findShort(shortRecord(unsafe.Add(text, keys.Starts[row]), keys.Lens[row]), b.hashes[row])
	}
	for _, row := range b.long {
		key, hash := keys.Cell(int(row)), b.hashes[row]
		switch {
		case len(key) <= b.hashedUpTo:
		case len(key) <= maxMedium:
			hash = t.seed.medium(unsafe.Pointer(&key[0]), len(key))
		default:
			hash = t.seed.long(key)
		}
		ids[row] = t.findLong(key, hash)
	}
	return ids
}

// pack makes each key's record and hash, and lists the rows whose keys are long.
func (t *Table) pack(keys *batch.Column) {
	b, text := &t.batch, unsafe.Pointer(unsafe.SliceData(keys.Text))
	starts, records := keys.Starts[:len(keys.Lens)], b.records[:len(keys.Lens)]
	b.long = b.long[:0]
	for row, n := range keys.Lens {
		records[row] = shortRecord(unsafe.Add(text, starts[row]), n)
		if n > maxShort {
			records[row], b.long = record{}, append(b.long, uint32(row))
		}
	}
	hashes := b.hashes[:len(records)]
	for row, r := range records {
		hashes[row] = t.seed.short(r)
	}
}

// match gives each row the id in its first slot, and lists the short keys that
// differ from the one stored there.
func (t *Table) match(lens, ids []uint32) {
	b, index, stored, mask := &t.batch, t.index, t.records, t.mask
	records, hashes := b.records[:len(ids)], b.hashes[:len(ids)]
	b.missed = b.missed[:0]
	for row, hash := range hashes {
		id := index[hash&mask] & mask
		if ids[row] = id; stored[id] != records[row] && lens[row] <= maxShort {
			b.missed = append(b.missed, uint32(row))
		}
	}
}
