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

// walkTiles packs each tile of keys and has it matched. It leaves the rows that
// the dense table has no answer for in the list of long ones.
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
	out, hash := t.dense.tile, &t.dense.hash
	for i := range out.records[:rows] {
		out.records[i] = packKey(unsafe.Add(text, starts[i]), lens[i])
	}
	for i, key := range out.records[:rows] {
		high, low := bits.Mul64(key.low^hash.secret[0], key.high^hash.secret[1])
		mixed := uint32((high ^ low) * 0x9e3779b97f4a7c15 >> 32)
		out.homes[i], out.buckets[i] = mixed&hash.homeMask, mixed>>(hash.bucketShift&31)
	}
	t.batch.listLong(first, lens)
}

// slotOf returns where the key in a row of the tile is, if the table has it.
func (d *dense) slotOf(row int) uint32 {
	return (d.tile.homes[row] ^ d.pilots[d.tile.buckets[row]]) / wordsPerSlot
}

// numberTilePortable sets the ids of the tile's rows, and lists the unknown keys.
func (t *Table) numberTilePortable(first int, ids []uint32) {
	d := &t.dense
	for i := range ids {
		at := d.slotOf(i)
		ids[i] = d.ids[at]
		if d.slots[at].key != d.tile.records[i] {
			t.batch.missed = append(t.batch.missed, uint32(first+i))
		}
	}
}

// foldTilePortable adds the tile's values to their slots, and lists the unknown keys.
func (t *Table) foldTilePortable(first int, values []int64) {
	d := &t.dense
	for i, v := range values {
		if s := &d.slots[d.slotOf(i)]; s.key == d.tile.records[i] {
			s.cell.Add(v)
		} else {
			t.batch.missed = append(t.batch.missed, uint32(first+i))
		}
	}
}
