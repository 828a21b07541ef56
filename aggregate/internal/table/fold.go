package table

import (
	"github.com/rowfold/rowfold/aggregate/internal/cell"
	"github.com/rowfold/rowfold/internal/batch"
)

// A Sink takes the numbers that Fold has gathered for a key.
type Sink interface {
	AddCell(id uint32, c cell.Cell)
}

// CanFold says whether Fold would pay for so many values, none further from zero than bound.
func (t *Table) CanFold(rows int, bound int64) bool {
	const leastRowsPerSlot = 16 // between flushes
	const tooManyLong = 2       // eighths: they all go to one cell, where each waits for the last
	d := &t.dense
	return d.ready && t.batch.longEighths < tooManyLong && bound < cell.NarrowValue && rows < cell.NarrowCount &&
		bound*int64(max(rows, leastRowsPerSlot*len(d.slots))) < cell.NarrowSum
}

// Fold is Lookup for a caller that would only add each row's value to a cell of
// its key. Where the dense table has the key, the value goes to a narrow cell in
// the same cache line, and reaches the sink at the next Flush if not before.
// Fold returns the other rows, and ids by row in which theirs are set.
//
// CanFold must hold, and values must have batch.Slack. The sink must stay the
// same until Flush, which must come before the keys are encoded or reset.
func (t *Table) Fold(keys *batch.Column, values []int64, bound int64, sink Sink) (rows, ids []uint32) {
	d, b, count := &t.dense, &t.batch, int64(len(values))
	if d.rows+count >= cell.NarrowCount || d.weight+count*bound >= cell.NarrowSum {
		t.Flush()
	}
	d.sink, d.rows, d.weight = sink, d.rows+count, d.weight+count*bound

	b.ids = batch.Sized(b.ids, len(values))
	t.startBatch(keys)
	t.walkTiles(keys, func(first, rows int) { t.foldTile(first, values[first:first+rows]) })
	t.finishBatch(keys, b.ids)
	return b.long, b.ids
}

// Flush empties the narrow cells into the sink that Fold was given.
func (t *Table) Flush() {
	d := &t.dense
	if d.rows == 0 {
		return
	}
	for i, id := range d.ids {
		narrow := &d.slots[i].cell
		if c := narrow.Widen(); id != 0 && c.Count > 0 {
			d.sink.AddCell(id, c)
			*narrow = cell.EmptyNarrow
		}
	}
	d.sink, d.rows, d.weight = nil, 0, 0
}

// mustBeFlushed turns a mistake that would silently lose rows into a crash.
func (t *Table) mustBeFlushed() {
	if t.dense.rows > 0 {
		panic("table: Fold was not followed by Flush")
	}
}
