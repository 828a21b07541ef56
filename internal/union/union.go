// Package union unites partial results by partition, within a budget of memory, and
// saves them in files that can be united later.
package union

import (
	"errors"
	"math/rand/v2"
	"sync"

	"github.com/rowfold/rowfold/internal/blocks"
	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/detect"
	"github.com/rowfold/rowfold/internal/engine"
	"github.com/rowfold/rowfold/internal/partition"
	"github.com/rowfold/rowfold/internal/wire"
)

// A Partial is the state of a query over some of its input: an [*engine.Partial],
// which one Folder made, or a [*Union] of many.
type Partial interface {
	Plan() *engine.Plan
	Rows() engine.Rows
	CheckFields() error
	CheckReading() error
	Notes() []string
}

// Limits say how much memory a result may take, and where the rest goes. None changes a result.
type Limits struct {
	Memory  int64  // in bytes; zero is no limit
	TempDir string // the default is the system's
}

// Partitions returns how many suit an input of this size, which is zero if it is not known.
// More make for smaller blocks, but spare partitions from being split when nearly every row is a group.
func (l Limits) Partitions(inputSize int64) int {
	const usual, tablePerByte = 256, 5
	partitions, table := usual, partition.NewBudget(l.Memory, l.TempDir).Table
	for partitions < engine.MaxPartitions && inputSize/int64(partitions)*tablePerByte > table {
		partitions *= 2
	}
	return partitions
}

// A Union unites partial results, to the same state in any order and however the
// input was shared out. Groups that do not fit in memory wait on disk. It is safe
// for concurrent use, and can be finished or saved again and again as it grows.
type Union struct {
	notes   *engine.Partial // with no groups
	options engine.Options
	budget  partition.Budget

	whole sync.RWMutex // held for reading while something is partly merged
	store *partition.Store

	mutex  sync.Mutex
	inputs int64 // above the place of every input so far
}

// NewUnion returns a Union of no rows. It can merge what Folders with the same
// Seed and Partitions encode.
func NewUnion(plan *engine.Plan, o engine.Options, limits Limits) (*Union, error) {
	notes, err := plan.NewPartial(o)
	if err != nil {
		return nil, err
	}
	o.Kernel, _ = o.Kernel.Resolve() // it has been checked
	if o.Partitions = max(o.Partitions, 1); o.Seed == 0 {
		o.Seed = rand.Uint64()
	}
	u := &Union{notes: notes, options: o, budget: partition.NewBudget(limits.Memory, limits.TempDir)}
	u.store = u.newStore()
	return u, nil
}

func (u *Union) newStore() *partition.Store {
	layout := partition.Layout{Plan: u.Plan().Result(), Kernel: u.options.Kernel, Seed: u.options.Seed}
	return partition.NewStore(layout, u.options.Partitions, u.budget)
}

// unionOf returns p as a Union.
func unionOf(p Partial) (*Union, error) {
	switch p := p.(type) {
	case *Union:
		return p, nil
	case *engine.Partial:
		encoded := p.Encode(nil)
		prelude := blocks.ReadPrelude(wire.NewReader(encoded))
		u, err := NewUnion(p.Plan(), engine.Options{Partitions: prelude.Partitions, Seed: prelude.Seed}, Limits{})
		if err != nil {
			return nil, err
		}
		return u, u.Merge(encoded)
	}
	return nil, errors.New("a partial result must come from package aggregate or from this one")
}

// Plan returns the plan that u is a state of.
func (u *Union) Plan() *engine.Plan { return u.notes.Plan() }

// Rows counts the rows behind u.
func (u *Union) Rows() engine.Rows { return u.notes.Rows() }

// Note is [engine.Partial.Note].
func (u *Union) Note(s detect.Reading) { u.notes.Note(s) }

// Notes is as for [engine.Partial].
func (u *Union) Notes() []string { return u.notes.Notes() }

// CheckFields is [engine.Partial.CheckFields].
func (u *Union) CheckFields() error { return u.notes.CheckFields() }

// Evidence is [engine.Partial.Evidence].
func (u *Union) Evidence() []content.Set { return u.notes.Evidence() }

// CheckReading is [engine.Partial.CheckReading].
func (u *Union) CheckReading() error { return u.notes.CheckReading() }

// Spilled is how many bytes u, and the results that were finished from it, have written to disk.
func (u *Union) Spilled() int64 { return u.budget.Space.Written() }

// Close gives back u's space on disk. Results that were finished from it stay valid.
func (u *Union) Close() {
	u.whole.Lock()
	defer u.whole.Unlock()
	u.store.Close()
}

// Merge adds what a Folder encoded, which the caller must then leave alone. After an
// error u is of no further use.
func (u *Union) Merge(encoded []byte) error {
	r := wire.NewReader(encoded)
	prelude := blocks.ReadPrelude(r)
	if prelude.Partitions != u.options.Partitions || prelude.Partitions > 1 && prelude.Seed != u.options.Seed {
		return errors.New("the partial result was encoded for another seed or number of partitions")
	}
	u.whole.RLock()
	defer u.whole.RUnlock()
	u.countInputs(prelude.Inputs)
	if u.notes.MergeNotes(r); r.Err() != nil {
		return r.Err()
	}
	return u.store.Take(r.Rest())
}

// countInputs raises the count of inputs to at least n, and returns it.
func (u *Union) countInputs(n int64) int64 {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	u.inputs = max(u.inputs, n)
	return u.inputs
}

// Add adds another Partial of the same query, whose inputs come after u's.
func (u *Union) Add(other Partial) error {
	if err := u.Plan().CheckSame(other.Plan()); err != nil {
		return err
	}
	from, err := unionOf(other)
	if err != nil {
		return err
	}
	s := from.snapshot()
	u.whole.Lock()
	defer u.whole.Unlock()
	first := u.countInputs(0)
	u.countInputs(first + s.inputs)
	u.notes.MergeNotes(wire.NewReader(s.notes))
	return s.CopyTo(u.store, first, nil)
}

// A snapshot is a Union at one time.
type snapshot struct {
	*partition.Snapshot
	inputs int64
	notes  []byte
	read   blocks.Readings
}

func (u *Union) snapshot() snapshot {
	u.whole.Lock()
	defer u.whole.Unlock()
	return snapshot{u.store.Snapshot(), u.countInputs(0), u.notes.AppendNotes(nil), u.notes.Readings()}
}
