// Package union unites partial results by partition, within a budget of memory.
package union

import (
	"cmp"
	"errors"
	"sync"

	"github.com/rowfold/rowfold/internal/blocks"
	"github.com/rowfold/rowfold/internal/partial"
	"github.com/rowfold/rowfold/internal/wire"
	"github.com/rowfold/rowfold/merge/internal/partition"
	"github.com/rowfold/rowfold/merge/internal/shape"
	"github.com/rowfold/rowfold/merge/internal/template"
)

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
	for partitions < blocks.MaxPartitions && inputSize/int64(partitions)*tablePerByte > table {
		partitions *= 2
	}
	return partitions
}

// A Union is a [partial.Union]. Groups that do not fit in memory wait on disk. It
// can be finished or saved again and again as it grows.
type Union struct {
	*shared
	plan    partial.Plan
	census  partial.Census
	queries []*query
}

// shared is what a Union has in common with those of its single queries.
type shared struct {
	options partial.Options
	budget  partition.Budget // of each query

	whole sync.RWMutex // held for reading while something is partly merged

	mutex  sync.Mutex
	inputs int64 // above the place of every input so far
}

// A query is the groups of one query of the run.
type query struct {
	plan  partial.Plan
	store *partition.Store
}

// New returns a Union of no rows. Each query has an equal share of the memory.
func New(plan partial.Plan, o partial.Options, limits Limits) (*Union, error) {
	o, err := o.Resolve()
	if err != nil {
		return nil, err
	}
	plans := plan.Queries()
	budget := partition.NewBudget(limits.Memory/int64(len(plans)), limits.TempDir)
	u := &Union{shared: &shared{options: o, budget: budget}, plan: plan, census: plan.NewCensus()}
	for _, each := range plans {
		u.queries = append(u.queries, &query{each, u.newStore(each)})
	}
	return u, nil
}

// Of returns a plan's groups as a Union, which is a new one unless they are one already.
func Of(plan partial.Plan, groups partial.Groups) (*Union, error) {
	if u, ok := groups.(*Union); ok {
		return u, nil
	}
	var encoded []byte
	_ = groups.Encode(func(piece []byte) error { // they are in memory
		encoded = append(encoded, piece...)
		return nil
	})
	prelude := blocks.ReadPrelude(wire.NewReader(encoded))
	u, err := New(plan, partial.Options{Partitions: prelude.Partitions, Seed: prelude.Seed}, Limits{})
	if err != nil {
		return nil, err
	}
	return u, u.Merge(encoded)
}

// Only is part of [partial.Groups].
func (u *Union) Only(i int) partial.Groups {
	return &Union{u.shared, u.queries[i].plan, u.census.Only(i), u.queries[i : i+1]}
}

// Census is part of [partial.Groups].
func (u *Union) Census() partial.Census { return u.census }

// Options is part of [partial.Union].
func (u *Union) Options() partial.Options { return u.options }

// Encode is part of [partial.Groups]. It unites and writes a partition at a time.
func (u *Union) Encode(write func([]byte) error) error {
	s := u.snapshot()
	if err := write(append(blocks.Prelude{Partitions: 1, Inputs: s.inputs}.Append(nil), s.census...)); err != nil {
		return err
	}
	for i, groups := range s.queries {
		if i > 0 {
			if err := write(blocks.AppendDivider(nil)); err != nil {
				return err
			}
		}
		if err := groups.Encode(write); err != nil {
			return err
		}
	}
	return nil
}

func (u *Union) newStore(query partial.Plan) *partition.Store {
	layout := partition.Layout{Plan: query.Result(), Kernel: u.options.Kernel, Seed: u.options.Seed}
	return partition.NewStore(layout, u.options.Partitions, u.budget)
}

// Spilled is how many bytes u, and the results that were finished from it, have written to disk.
func (u *Union) Spilled() int64 { return u.budget.Space.Written() }

// Close gives back u's space on disk. Results that were finished from it stay valid.
func (u *Union) Close() {
	u.whole.Lock()
	defer u.whole.Unlock()
	for _, q := range u.queries {
		q.store.Close()
	}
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
	if u.census.Merge(r); r.Err() != nil {
		return r.Err()
	}
	parts, err := blocks.ByQuery(r.Rest(), len(u.queries))
	if err == nil && len(parts) == 1 {
		return u.queries[0].store.Take(parts[0])
	}
	for i := 0; i < len(parts) && err == nil; i++ {
		err = u.queries[i].store.Add(parts[i]) // to keep a part would keep all the others in memory
	}
	return err
}

// countInputs raises the count of inputs to at least n, and returns it.
func (u *Union) countInputs(n int64) int64 {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	u.inputs = max(u.inputs, n)
	return u.inputs
}

// Inputs is how many places the inputs so far take up.
func (u *Union) Inputs() int64 { return u.countInputs(0) }

// Add is part of [partial.Union].
func (u *Union) Add(other partial.Groups) error {
	return u.AddAt(other, wire.Provenance{Version: wire.Version, FirstInput: u.Inputs()})
}

// AddAt is Add for groups whose inputs have those places among u's.
func (u *Union) AddAt(other partial.Groups, places wire.Provenance) error {
	from, err := Of(u.plan, other)
	if err != nil {
		return err
	}
	s := from.snapshot()
	u.whole.Lock()
	defer u.whole.Unlock()
	u.countInputs(places.Place(s.inputs))
	u.census.Merge(wire.NewReader(s.census))
	for i := 0; i < len(u.queries) && err == nil; i++ {
		err = s.queries[i].AddTo(u.queries[i].store, places)
	}
	return err
}

// A snapshot is a Union at one time.
type snapshot struct {
	*partition.Snapshot // of the first query

	queries []*partition.Snapshot
	inputs  int64
	census  []byte
	read    blocks.Readings
}

func (u *Union) snapshot() snapshot {
	u.whole.Lock()
	defer u.whole.Unlock()
	var queries []*partition.Snapshot
	for _, q := range u.queries {
		queries = append(queries, q.store.Snapshot())
	}
	return snapshot{queries[0], queries, u.countInputs(0), u.census.Append(nil), u.census.Readings()}
}

// Finish shapes and sorts the groups, and leaves them as they are.
func (u *Union) Finish(o shape.Options, windowed bool) (*shape.Rows, error) {
	s := u.snapshot()
	groups, release, err := template.Regroup(s.Snapshot)
	defer release()
	if err != nil {
		return nil, err
	}
	return shape.Shape(groups, s.read, s.inputs <= 1, windowed, o)
}

// Compact is part of [partial.Union]. Blocks on disk are never united where they lie, so a
// Union that is given the same keys again and again needs this. Nothing may be finishing or saving u meanwhile.
func (u *Union) Compact() (err error) {
	u.whole.Lock()
	defer u.whole.Unlock()
	for i := 0; i < len(u.queries) && err == nil; i++ {
		q := u.queries[i]
		old := q.store
		q.store = u.newStore(q.plan)
		w := q.store.NewWriter()
		err = old.Snapshot().Encode(func(encoded []byte) (err error) {
			for r := wire.NewReader(encoded); r.Len() > 0 && err == nil; {
				err = w.Add(blocks.ReadBlock(r), wire.Provenance{Version: wire.Version}, nil)
			}
			return err
		})
		err = cmp.Or(err, w.Flush())
		old.Close()
	}
	return err
}
