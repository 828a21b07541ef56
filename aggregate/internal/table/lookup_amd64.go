//go:build !purego

package table

import (
	"unsafe"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/kernel"
)

// end returns where the next element of a list goes.
func end(list []uint32) *uint32 { return &list[:len(list)+1][len(list)] }

func (t *Table) tryFirstSlots(keys *batch.Column, ids []uint32) {
	pack, match := packAVX2, matchAVX2
	switch t.kernel {
	case kernel.Portable:
		t.tryFirstSlotsPortable(keys, ids)
		return
	case kernel.AVX512:
		pack, match = packAVX512, matchAVX512
	}
	rows, b := len(ids), &t.batch
	text, starts, lens, records := unsafe.SliceData(keys.Text), &keys.Starts[0], &keys.Lens[0], &b.records[0].low
	b.long = b.long[:pack(text, starts, lens, rows, &t.seed.words[0], records, &b.hashes[0], end(b.long))]
	b.missed = b.missed[:match(records, &b.hashes[0], lens, rows, &t.index[0], t.mask, &t.records[0].low, &ids[0], end(b.missed))]
}

func (t *Table) sortIntoPiles(lens, rows []uint32) {
	b, filler := &t.batch, uint32(len(lens))
	if t.kernel == kernel.Portable {
		b.sortIntoPilesPortable(lens, rows)
		return
	}
	*(*[7]uint32)(rows[len(rows):][:7]) = [7]uint32{filler, filler, filler, filler, filler, filler, filler}
	var sizes [pileCount]int
	sortIntoPilesAVX2(&lens[0], rows, &b.piles, &sizes)
	for pile, size := range sizes {
		b.piles[pile] = batch.RowsBelow(b.piles[pile][:size], len(lens))
	}
}

// Wider vectors would add little to these, as they take one key at a time.
var (
	pileHashers  = [pileCount]func(*byte, *uint32, *uint32, []uint32, *uint64, *uint32){hashTo32AVX2, hashTo64AVX2, hashTo128AVX2}
	pileMatchers = [pileCount]func(*byte, *uint32, *uint32, []uint32, *uint32, *uint32, uint32, *uint64, *byte, *uint32, *uint32) int{
		matchTo32AVX2, matchTo64AVX2, matchTo128AVX2,
	}
)

func (t *Table) lookUpPile(keys *batch.Column, pile int, rows, ids []uint32) {
	if t.kernel == kernel.Portable {
		t.lookUpEach(keys, rows, ids)
		return
	}
	b, first := &t.batch, rows[0]
	*(*[3]uint32)(rows[len(rows):][:3]) = [3]uint32{first, first, first} // to fill out the last four
	text, starts, lens, hashes := unsafe.SliceData(keys.Text), &keys.Starts[0], &keys.Lens[0], &b.hashes[0]
	pileHashers[pile](text, starts, lens, rows, &t.seed.words[0], hashes)
	missed := pileMatchers[pile](text, starts, lens, rows, hashes, &t.index[0], t.mask, &t.records[0].low, unsafe.SliceData(t.arena), &ids[0], end(b.missed[:0]))
	for _, i := range b.missed[:missed] {
		ids[rows[i]] = t.findLong(keys.Cell(int(rows[i])), b.hashes[i])
	}
}

func (t *Table) packTile(keys *batch.Column, first, rows int) {
	b, listed := &t.batch, 0
	text, starts, lens := unsafe.SliceData(keys.Text), &keys.Starts[first], &keys.Lens[first]
	hash, tile := &t.dense.hash.secret[0], &t.dense.tile.records[0].low
	switch t.kernel {
	case kernel.AVX512:
		listed = packTileAVX512(text, starts, lens, first, rows, hash, tile, end(b.long))
	case kernel.AVX2:
		listed = packTileAVX2(text, starts, lens, first, rows, hash, tile, end(b.long))
	default:
		t.packTilePortable(keys, first, rows)
	}
	b.long = b.long[:len(b.long)+listed]
}

func (t *Table) numberTile(first int, ids []uint32) {
	if t.kernel == kernel.Portable {
		t.numberTilePortable(first, ids)
		return
	}
	b, d := &t.batch, &t.dense
	number := choose(t, numberFewAVX2, numberManyAVX2, numberFewAVX512, numberManyAVX512)
	listed := number(&d.tile.records[0].low, first, len(ids), &d.slots[0].key.low, &d.pilots[0], end(b.missed), &d.ids[0], &ids[0])
	b.missed = b.missed[:len(b.missed)+listed]
}

func (t *Table) foldTile(first int, values []int64) {
	if t.kernel == kernel.Portable {
		t.foldTilePortable(first, values)
		return
	}
	b, d := &t.batch, &t.dense
	fold := choose(t, foldFewAVX2, foldManyAVX2, foldFewAVX512, foldManyAVX512)
	listed := fold(&d.tile.records[0].low, first, len(values), &d.slots[0].key.low, &d.pilots[0], end(b.missed), &values[0])
	b.missed = b.missed[:len(b.missed)+listed]
}

// choose returns the variant of a kernel that suits the table.
func choose[F any](t *Table, fewAVX2, manyAVX2, fewAVX512, manyAVX512 F) F {
	few, many := fewAVX2, manyAVX2
	if t.kernel == kernel.AVX512 {
		few, many = fewAVX512, manyAVX512
	}
	if len(t.dense.pilots) == fewBuckets {
		return few
	}
	return many
}
