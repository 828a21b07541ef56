package table

import (
	"math/bits"

	"github.com/rowfold/rowfold/internal/batch"
)

// Long keys are sorted into piles by size, so that no loop branches on a length.
// A key is then covered by a fixed number of bytes from its start and as many
// before its end: its two halves, which may overlap.
const (
	pileTo32 = iota
	pileTo64
	pileTo128
	otherPile // short keys, and those over a block
	pileCount
)

// halfOf returns the size of the halves of a long key that fits in a block.
func halfOf(length int) int { return max(1<<bits.Len(uint(length-1))/2, maxShort+1) }

// lookUpPiles finds the ids of the listed rows, and returns how many had short keys.
func (t *Table) lookUpPiles(keys *batch.Column, rows, ids []uint32) (short int) {
	if len(rows) == 0 {
		return 0
	}
	b := &t.batch
	for pile := range b.piles {
		b.piles[pile] = batch.Sized(b.piles[pile], len(rows))
	}
	t.sortIntoPiles(keys.Lens, rows)
	for pile, rows := range b.piles[:otherPile] {
		if len(rows) > 0 {
			t.lookUpPile(keys, pile, rows, ids)
		}
	}
	for _, row := range b.piles[otherPile] {
		if keys.Lens[row] > maxShort {
			key := keys.Cell(int(row))
			ids[row] = t.findLong(key, t.seed.long(key))
			continue
		}
		key := recordOf(keys, row)
		ids[row] = t.findShort(key, t.seed.short(key))
		short++
	}
	return short
}

// sortIntoPilesPortable shares the rows among the piles, which each have room for all.
func (b *batchState) sortIntoPilesPortable(lens, rows []uint32) {
	var sizes [pileCount]int
	for _, row := range rows {
		pile := pileOf[min(lens[row], blockSize+1)] % pileCount
		b.piles[pile][sizes[pile]] = row
		sizes[pile]++
	}
	for pile, size := range sizes {
		b.piles[pile] = b.piles[pile][:size]
	}
}

// pileOf gives the pile for each length. The last entry stands for all greater ones.
var pileOf = func() (piles [blockSize + 2]uint8) {
	for n := range piles {
		piles[n] = otherPile
		if maxShort < n && n <= blockSize {
			piles[n] = uint8(bits.Len(uint(halfOf(n) / 32)))
		}
	}
	return piles
}()

// lookUpEach finds long keys one by one. It is the portable form of lookUpPile.
func (t *Table) lookUpEach(keys *batch.Column, rows, ids []uint32) {
	hashes := t.batch.hashes[:len(rows)]
	for i, row := range rows {
		hashes[i] = t.seed.long(keys.Cell(int(row)))
	}
	for i, row := range rows {
		ids[row] = t.findLong(keys.Cell(int(row)), hashes[i])
	}
}
