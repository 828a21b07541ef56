package fold

import (
	"github.com/rowfold/rowfold/aggregate/internal/cell"
	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/aggregate/internal/eval"
	"github.com/rowfold/rowfold/aggregate/internal/stat"
	"github.com/rowfold/rowfold/aggregate/internal/tally"
	"github.com/rowfold/rowfold/internal/batch"
)

// A narrowFold joins the group and fold stages, for a query that keeps no more than
// one column's totals and a count of rows. The table then adds each number to a
// narrow cell beside its key, and those cells reach the tallies when it is flushed.
type narrowFold struct {
	numbers eval.Numbers
	totals  *tally.Totals
	counts  *tally.Counts // nil if rows are not counted
	read    *stat.Reading // of the totals

	scale int // of the numbers in the narrow cells

	// The rows of a batch that the table left.
	rest   column.Numbers
	groups []uint32
}

// newNarrowFold returns nil for a query that needs more than narrow cells keep.
func newNarrowFold(k *sink, needs []stat.Need) *narrowFold {
	p := k.pipe
	var f narrowFold
	for i, n := range needs {
		totals, isTotals := k.into.tallies[i].(*tally.Totals)
		counts, isCounts := k.into.tallies[i].(*tally.Counts)
		switch {
		case isTotals && f.totals == nil && n.Filter == nil && !n.ReadsTimes(&p.Program) && !eval.IsQuotient(n.Args[0]):
			f.totals, f.read, f.numbers = totals, &k.into.census.read[i], p.Numbers(n.Args[0])
		case isCounts && f.counts == nil && n.Filter == nil && len(n.Args) == 0:
			f.counts = counts
		default:
			return nil
		}
	}
	if k.key == nil || f.totals == nil {
		return nil
	}
	return &f
}

// fold groups and folds a batch that has no bad rows, and says whether it could.
func (f *narrowFold) fold(in *tables, keys *batch.Column) bool {
	n := f.numbers()
	if *f.read != stat.ReadNumbers || !n.Regular || !in.keys.CanFold(len(n.Ints), n.Bound) {
		return false
	}
	if n.Scale != f.scale {
		in.keys.Flush()
		f.scale = n.Scale
	}
	rows, ids := in.keys.Fold(keys, n.Ints, n.Bound, f)
	in.growTallies()

	f.rest.Start(len(rows))
	f.rest.Scale, f.rest.Bound, f.rest.Places = n.Scale, n.Bound, n.Places
	f.groups = batch.Sized(f.groups, len(rows))
	pickRows(f.groups, ids, rows)
	pickRows(f.rest.Ints, n.Ints, rows)
	f.totals.Add(f.groups, &f.rest)
	if f.counts != nil {
		f.counts.Add(f.groups)
	}
	return true
}

// pickRows is a function of its own so that its loop has all the registers.
//
//go:noinline
func pickRows[T uint32 | int64](to, from []T, rows []uint32) {
	to = to[:len(rows)]
	for i, row := range rows {
		to[i] = from[row]
	}
}

// AddCell is part of table.Sink.
func (f *narrowFold) AddCell(group uint32, c cell.Cell) {
	f.totals.AddCell(group, c, f.scale)
	if f.counts != nil {
		f.counts.AddMany(group, c.Count)
	}
}
