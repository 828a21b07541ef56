package table

import (
	"unsafe"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/grow"
)

// ResetUnchecked is Reset, but until the next one the table takes every key for a new one.
// That suits keys that hardly ever repeat and are soon passed on to be merged: a search
// would find nothing, and its index would take half of the cache.
func (t *Table) ResetUnchecked() {
	t.forget()
	t.unchecked = true
}

// Unchecked says whether the table may hold a key more than once.
func (t *Table) Unchecked() bool { return t.unchecked }

// appendAll gives each row a new id.
func (t *Table) appendAll(keys *batch.Column, ids []uint32) {
	first, rows := len(t.records), len(ids)
	t.records, t.hashes = grow.Room(t.records, rows)[:first+rows], grow.Room(t.hashes, rows)[:first+rows]
	records, hashes, lens := t.records[first:][:rows], t.hashes[first:][:rows], keys.Lens[:rows]
	packRecords(records, unsafe.Pointer(unsafe.SliceData(keys.Text)), keys.Starts, lens)
	var all uint32
	for row, r := range records {
		ids[row], hashes[row] = uint32(first+row), t.seed.short(r)
		all |= lens[row]
	}
	for row := 0; all > maxShort && row < rows; row++ {
		if lens[row] > maxShort {
			key := keys.Cell(row)
			records[row], hashes[row] = t.storeLong(key), t.seed.long(key)
		}
	}
}
