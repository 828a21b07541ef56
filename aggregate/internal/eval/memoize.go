package eval

import (
	"github.com/rowfold/rowfold/aggregate/internal/table"
	"github.com/rowfold/rowfold/internal/batch"
)

const (
	maxCached       = 8 << 20 // bytes of cells, after which the cache is emptied
	cooldownBatches = 4096    // batches to skip the cache after a low hit rate
)

// memoize applies a slow function to a column, once for each distinct cell.
// Logs repeat their paths and agents, and a look-up costs a fiftieth of a regexp.
func memoize[T any](p *Program, source Texts, apply func(cell []byte) T) func() (*batch.Column, []T) {
	var (
		seen            = table.New(p.Kernel, p.Seed, table.Roomy)
		answers         = make([]T, 1) // by id in seen
		ids             []uint32
		out             []T
		lookups, stored int
		cooldown        int
	)
	return func() (*batch.Column, []T) {
		cells := source()
		out = batch.Sized(out, p.rows)
		if cooldown > 0 {
			cooldown--
			for row := range out {
				out[row] = apply(cells.Cell(row))
			}
			return cells, out
		}
		ids = seen.Lookup(cells, ids)
		for len(answers) <= seen.Len() {
			cell := seen.Key(uint32(len(answers)))
			answers, stored = append(answers, apply(cell)), stored+len(cell)+32
		}
		for row, id := range ids {
			out[row] = answers[id]
		}
		if lookups += len(ids); stored > maxCached {
			if seen.Len() > lookups*3/4 {
				cooldown = cooldownBatches
			}
			seen.Reset()
			answers, lookups, stored = answers[:1], 0, 0
		}
		return cells, out
	}
}
