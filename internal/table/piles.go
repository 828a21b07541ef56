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
	pileCount
)

// halfOf returns the size of the halves of a long key that fits in a block.
func halfOf(length int) int { return max(1<<bits.Len(uint(length-1))/2, maxShort+1) }

// lookUpPiles finds the ids of the listed rows, and returns how many had short keys.
func (t *Table) lookUpPiles(keys *batch.Column, rows, ids []uint32) (short int) {
	b := &t.batch
	b.pile, b.unsorted = batch.Sized(b.pile, len(rows)), batch.Sized(b.unsorted, len(rows))
	least, most := uint32(maxShort+1), uint32(32)
	for pile := 0; pile < pileCount && len(rows) > 0; pile++ {
		picked := sieve(keys.Lens, rows, least, most, b.pile, b.unsorted)
		if picked > 0 {
			t.lookUpPile(keys, pile, b.pile[:picked], ids)
		}
		rows, least, most = b.unsorted[:len(rows)-picked], most+1, 2*most
	}
	for _, row := range rows {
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

// sieve copies the rows with lengths from least to most into pile, and counts them.
// The others go to rest, which may be rows itself. It has no branch to mispredict.
//
//go:noinline
func sieve(lens, rows []uint32, least, most uint32, pile, rest []uint32) (picked int) {
	for i, row := range rows {
		pile[picked], rest[i-picked] = row, row
		picked += int((uint64(lens[row]-least) - uint64(most-least+1)) >> 63)
	}
	return picked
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
