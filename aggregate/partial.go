package aggregate

import (
	"sync"
	"sync/atomic"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/column"
	"github.com/rowfold/rowfold/internal/stat"
	"github.com/rowfold/rowfold/internal/table"
	"github.com/rowfold/rowfold/internal/tally"
	"github.com/rowfold/rowfold/internal/wire"
)

// A Partial is the state of a query over some of its input. Partials merge to
// the same result in any order, however the input was shared out.
type Partial struct {
	plan    *Plan
	options Options
	parts   []*part
	size    atomic.Int64
	merges  atomic.Uint32

	mutex sync.Mutex // guards notes while merging
	notes notes
}

// A part holds the groups whose hashes start alike.
type part struct {
	keys    *table.Table
	tallies []tally.Tally
	notes   *notes // the Partial's
	size    int64  // when last measured

	mutex       sync.Mutex // held to merge
	pending     [][]byte   // blocks that wait to be merged
	pendingSize int
	source      wire.Source // of the pending blocks

	// Scratch space.
	batch   column.Texts
	merging batch.Column
	lengths []int64
	ids     []uint32
}

// NewPartial returns a Partial of no rows.
func (p *Plan) NewPartial(o Options) (*Partial, error) {
	o, err := o.resolve()
	if err != nil {
		return nil, err
	}
	return p.newPartial(o), nil
}

func (p *Plan) newPartial(o Options) *Partial {
	partial := &Partial{plan: p, options: o, notes: newNotes(p)}
	density := table.Roomy
	if o.Partitions > 1 {
		density = table.Compact
	}
	for range max(o.Partitions, 1) {
		in := &part{keys: table.New(o.Kernel, o.Seed, density), notes: &partial.notes}
		for _, n := range p.tallies {
			in.tallies = append(in.tallies, n.NewTally(stat.Settings{Kernel: o.Kernel, Seed: o.Seed, Density: density}))
		}
		partial.parts = append(partial.parts, in)
	}
	return partial
}

// Plan returns the plan that p is a state of.
func (p *Partial) Plan() *Plan { return p.plan }

// Combine adds another Partial of the same query to p, which must have one partition.
func (p *Partial) Combine(other *Partial) error {
	if err := p.plan.CheckSame(other.plan); err != nil {
		return err
	}
	return p.Merge(other.Encode(nil))
}

func (p *Partial) reset() {
	for _, in := range p.parts {
		in.reset()
		in.pending, in.pendingSize = nil, 0
	}
	p.notes.reset()
}

func (in *part) reset() {
	in.keys.Reset()
	for _, t := range in.tallies {
		t.Reset()
	}
}

// measure updates p's size with a part's, and holds it to the limit.
func (p *Partial) measure(in *part) error {
	size := int64(in.keys.Size() + in.pendingSize)
	for _, t := range in.tallies {
		size += int64(t.Size())
	}
	total := p.size.Add(size - in.size)
	in.size = size
	if p.options.Memory > 0 && total > p.options.Memory {
		return ErrMemory
	}
	return nil
}

// group returns the group of each row, reusing ids. With nil keys, all rows are
// in the group of the empty key.
func (in *part) group(keys *batch.Column, rows int, ids []uint32) []uint32 {
	if keys == nil {
		id := in.add(nil)
		ids = batch.Sized(ids, rows)
		for row := range ids {
			ids[row] = id
		}
		return ids
	}
	ids = in.keys.Lookup(keys, ids)
	in.growTallies()
	return ids
}

func (in *part) growTallies() {
	for _, t := range in.tallies {
		t.Grow(in.keys.Len() + 1)
	}
}

// add returns the group of one key.
func (in *part) add(key []byte) uint32 {
	in.batch.Start(1)
	in.batch.Buffer = append(in.batch.Buffer, key...)
	in.batch.EndCell()
	in.ids = in.group(in.batch.Column(), 1, in.ids)
	return in.ids[0]
}

func (in *part) totals(i int) *tally.Totals { return in.tallies[i].(*tally.Totals) }
