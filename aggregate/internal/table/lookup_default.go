//go:build (!amd64 && !arm64) || purego

package table

import "github.com/rowfold/rowfold/internal/batch"

func (t *Table) tryFirstSlots(keys *batch.Column, ids []uint32) { t.tryFirstSlotsPortable(keys, ids) }

func (t *Table) lookUpPile(keys *batch.Column, _ int, rows, ids []uint32) {
	t.lookUpEach(keys, rows, ids)
}

func (t *Table) packTile(keys *batch.Column, first, rows int) { t.packTilePortable(keys, first, rows) }

func (t *Table) numberTile(first int, ids []uint32) { t.numberTilePortable(first, ids) }

func (t *Table) foldTile(first int, values []int64) { t.foldTilePortable(first, values) }
