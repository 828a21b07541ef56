//go:build !purego

package table

import (
	"math/bits"
	"unsafe"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/kernel"
)

// end returns where the next element of a list goes.
func end(list []uint32) *uint32 { return &list[:len(list)+1][len(list)] }

// setBits lists the places of each byte's set bits, a byte for each, lowest first.
var setBits = func() (places [256]uint64) {
	for b := 1; b < len(places); b++ {
		places[b] = places[b&(b-1)]<<8 | uint64(bits.TrailingZeros(uint(b)))
	}
	return places
}()

// pack makes the records of so many rows from first on, and lists the long keys.
func (b *batchState) pack(keys *batch.Column, first, rows int, records *record) {
	listed := packNEON(unsafe.SliceData(keys.Text), &keys.Starts[first], &keys.Lens[first], first, rows, records, end(b.long), &setBits)
	b.long = b.long[:len(b.long)+listed]
}

func (t *Table) tryFirstSlots(keys *batch.Column, ids []uint32) {
	if t.kernel != kernel.NEON {
		t.tryFirstSlotsPortable(keys, ids)
		return
	}
	b := &t.batch
	b.pack(keys, 0, len(ids), &b.records[0])
	hashNEON(&b.records[0], len(ids), &t.seed, &b.hashes[0])
	b.missed = b.missed[:matchNEON(t, &b.records[0], &b.hashes[0], ids, end(b.missed))]
}

func (t *Table) lookUpPile(keys *batch.Column, pile int, rows, ids []uint32) {
	if t.kernel != kernel.NEON {
		t.lookUpEach(keys, rows, ids)
		return
	}
	b, half := &t.batch, (maxShort+1)<<pile
	missed := matchLongNEON(t, unsafe.SliceData(keys.Text), &keys.Starts[0], &keys.Lens[0], rows, half, &b.hashes[0], &ids[0], end(b.missed[:0]))
	for _, row := range b.missed[:missed] {
		ids[row] = t.findLong(keys.Cell(int(row)), b.hashes[row])
	}
}

func (t *Table) packTile(keys *batch.Column, first, rows int) {
	if t.kernel != kernel.NEON {
		t.packTilePortable(keys, first, rows)
		return
	}
	d := &t.dense
	t.batch.pack(keys, first, rows, &d.tile.records[0])
	hashTileNEON(d.tile, rows, &d.hash)
}

func (t *Table) numberTile(first int, ids []uint32) {
	if t.kernel != kernel.NEON {
		t.numberTilePortable(first, ids)
		return
	}
	b := &t.batch
	b.missed = b.missed[:len(b.missed)+numberTileNEON(&t.dense, first, ids, end(b.missed))]
}

func (t *Table) foldTile(first int, values []int64) {
	if t.kernel != kernel.NEON {
		t.foldTilePortable(first, values)
		return
	}
	b := &t.batch
	b.missed = b.missed[:len(b.missed)+foldTileNEON(&t.dense, first, values, end(b.missed))]
}

// The assembly must be given at least one row, and runs on to the end of its last
// vector. A function that lists rows returns how many it listed.

// packNEON makes the keys' records, and lists the long ones.
//
//go:noescape
func packNEON(text *byte, starts, lens *uint32, first, rows int, records *record, long *uint32, setBits *[256]uint64) int

// hashNEON does the work of seed.short.
//
//go:noescape
func hashNEON(records *record, rows int, s *seed, hashes *uint32)

// matchNEON gives each row the id in its first slot, and lists the short keys that
// differ from the one stored there.
//
//go:noescape
func matchNEON(t *Table, records *record, hashes *uint32, ids []uint32, missed *uint32) int

// matchLongNEON does the same for the listed rows, whose keys have halves of this
// size. It sets the hashes of the rows that it misses.
//
//go:noescape
func matchLongNEON(t *Table, text *byte, starts, lens *uint32, rows []uint32, half int, hashes, ids, missed *uint32) int

// hashTileNEON sets the homes and buckets of a tile's records.
//
//go:noescape
func hashTileNEON(t *tile, rows int, hash *denseHash)

// numberTileNEON does the work of numberTilePortable, but lists four rows for a wrong key.
//
//go:noescape
func numberTileNEON(d *dense, first int, ids []uint32, missed *uint32) int

// foldTileNEON does the work of foldTilePortable, but lists four rows for a wrong key,
// and folds none of them.
//
//go:noescape
func foldTileNEON(d *dense, first int, values []int64, missed *uint32) int
