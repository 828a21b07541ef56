package table

import (
	"math/bits"
	"unsafe"

	"github.com/rowfold/rowfold/internal/batch"
)

// tileRows is how many rows go through the dense table at a time: few enough
// that they stay in the first cache from one pass to the next.
const tileRows = 512

// A tile is what packing leaves for matching. The assembly knows this layout.
type tile struct {
	records        [tileRows]record // in the order that the kernel likes
	homes, buckets [tileRows]uint32
}

// walkTiles packs each tile of keys and has it matched. The short keys that the
// dense table lacks are added to the list of long ones, to be found with them.
func (t *Table) walkTiles(keys *batch.Column, match func(first, rows int)) {
	all, b := len(keys.Lens), &t.batch
	for first := 0; first < all; first += tileRows {
		rows := min(tileRows, all-first)
		t.packTile(keys, first, rows)
		match(first, rows)
	}
	b.long = batch.RowsBelow(b.long, all)
	for _, row := range b.missed { // a kernel may list a whole vector for one wrong key
		if int(row) < all && keys.Lens[row] <= maxShort {
			b.long = append(b.long, row)
		}
	}
}

// packTilePortable fills the tile from so many rows, and lists the long keys.
func (t *Table) packTilePortable(keys *batch.Column, first, rows int) {
	text, starts, lens := unsafe.Pointer(unsafe.SliceData(keys.Text)), keys.Starts[first:][:rows], keys.Lens[first:][:rows]
	packRecords(t.dense.tile.records[:rows], text, starts, lens)
	t.dense.tile.hash(rows, t.dense.hash.secret, t.dense.hash.homeMask, t.dense.hash.bucketShift)
	t.batch.listLong(first, lens)
}

// hash is a function of its own, like the other portable loops, so that it has all the registers.
//
//go:noinline
func (t *tile) hash(rows int, secret [2]uint64, homeMask, bucketShift uint32) {
	for i, key := range t.records[:rows] {
		high, low := bits.Mul64(key.low^secret[0], key.high^secret[1])
		mixed := uint32((high ^ low) >> 16)
		t.homes[i], t.buckets[i] = mixed&homeMask, mixed>>(bucketShift&31)
	}
}

// numberTilePortable sets the ids of the tile's rows, and lists the unknown keys.
func (t *Table) numberTilePortable(first int, ids []uint32) {
	d := &t.dense
	tile, slots, pilots := d.tile, d.slots, d.pilots
	for i, key := range tile.records[:len(ids)] {
		at := (tile.homes[i] ^ pilots[tile.buckets[i]]) / wordsPerSlot
		ids[i] = d.ids[at]
		if slots[at].key != key {
			t.batch.missed = append(t.batch.missed, uint32(first+i))
		}
	}
}

// foldTilePortable adds the tile's values to their slots, and lists the unknown keys.
func (t *Table) foldTilePortable(first int, values []int64) {
	for i := t.dense.foldKnown(0, values); i < len(values); i = t.dense.foldKnown(i+1, values) {
		t.batch.missed = append(t.batch.missed, uint32(first+i))
	}
}

// foldKnown folds the rows from one on, and stops at the first unknown key.
func (d *dense) foldKnown(from int, values []int64) (stop int) {
	tile, slots, pilots := d.tile, d.slots, d.pilots
	records := tile.records[:len(values)]
	for i := uint(from); i < uint(len(records)); i++ {
		s := &slots[(tile.homes[i]^pilots[tile.buckets[i]])/wordsPerSlot]
		if s.key != records[i] {
			return int(i)
		}
		s.cell.Add(values[i])
	}
	return len(values)
}
