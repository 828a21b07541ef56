package table

import (
	"math/bits"

	"github.com/rowfold/rowfold/internal/batch"
)

// Rows are sorted into piles by the size of their keys, so that no loop branches
// on a length. In the middle piles, a key is covered by a fixed number of bytes
// from its start and as many before its end: its two halves, which may overlap.
const (
	shortPile = iota
	pileTo32
	pileTo64
	pileTo128
	hugePile
	pileCount
)

var halfOf = [pileCount]int{pileTo32: 16, pileTo64: 32, pileTo128: 64}

// pileOf gives the pile for each length. The last entry stands for all greater ones.
var pileOf = func() (piles [blockSize + 2]uint8) {
	for n := maxShort + 1; n < len(piles); n++ {
		piles[n] = uint8(max(bits.Len(uint(n-1))-4, pileTo32))
	}
	return piles
}()

// lookUpPiles finds the ids of the listed rows, and returns how many had short keys.
func (t *Table) lookUpPiles(keys *batch.Column, rows, ids []uint32) (short int) {
	if len(rows) == 0 {
		return 0
	}
	piles := t.batch.sortIntoPiles(keys.Lens, rows)
	for _, row := range piles[shortPile] {
		key := recordOf(keys, row)
		ids[row] = t.findShort(key, t.seed.short(key))
	}
	for pile := pileTo32; pile <= pileTo128; pile++ {
		if len(piles[pile]) > 0 {
			t.lookUpPile(keys, pile, piles[pile], ids)
		}
	}
	t.lookUpEach(keys, piles[hugePile], ids)
	return len(piles[shortPile])
}

// sortIntoPiles leaves room after each pile to fill out a vector.
func (b *batchState) sortIntoPiles(lens, rows []uint32) (piles [pileCount][]uint32) {
	stride := len(rows) + widestVector
	b.piles = batch.Sized(b.piles, pileCount*stride)
	all := b.piles
	var ends [8]int
	for pile := range piles {
		ends[pile] = pile * stride
	}
	for _, row := range rows {
		end := &ends[pileOf[min(lens[row], blockSize+1)]%8]
		all[*end] = row
		*end++
	}
	for pile := range piles {
		piles[pile] = all[pile*stride : ends[pile]]
	}
	return piles
}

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
