package merge

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/internal/partial"
	"github.com/rowfold/rowfold/internal/saved"
	"github.com/rowfold/rowfold/merge/internal/union"
)

// ErrTwice matches the error of a result whose input, or some of it, has been merged already.
var ErrTwice = saved.ErrTwice

// A Merger unites results of one query into exactly what one run over all their
// inputs would give. The zero value is ready to use. It is for one goroutine. After an
// error it has no result, and gives that error again.
//
// Inputs are in the order in which they first come, which matters to first, last, arg_min and arg_max.
type Merger struct {
	Memory  int64  // bytes that the groups may take before they go to disk; zero is no limit
	TempDir string // where they then go; the default is the system's
	opaque[partial.Tuning]

	total  *aggregate.Partial // nil until something is added
	groups *union.Union       // total's

	origins    originIndex
	pastShards bool  // some other input has come after a shard's
	err        error // the first that there was
}

// opaque hides what only the other stages may use of a type.
type opaque[T any] = handle.Of[T]

// Add merges a Partial, and leaves it as it is. The ranges of an input may come in any
// order, singly or merged already. Text that would be counted twice gives [ErrTwice].
func (m *Merger) Add(p *aggregate.Partial) error {
	if m.err == nil {
		m.err = m.add(p)
	}
	return m.err
}

func (m *Merger) add(p *aggregate.Partial) error {
	next := handle.Get(p)
	if err := next.Check(); err != nil {
		return err
	}
	if err := m.start(p.Plan()); err != nil {
		return err
	}
	total := handle.Get(m.total)
	if next.Unrecorded && m.total.Rows().Read > 0 || total.Unrecorded && p.Rows().Read > 0 {
		return saved.ErrUnrecorded
	}
	places, err := m.place("an earlier result", next.Origin)
	if err != nil {
		return err
	}
	total.Unrecorded, total.Incomplete = total.Unrecorded || next.Unrecorded, total.Incomplete || next.Incomplete
	for _, note := range next.Notes {
		if !slices.Contains(total.Notes, note) {
			total.Notes = append(total.Notes, note)
		}
	}
	return m.groups.AddAt(next.ToKeep(), places)
}

// start readies the Merger for its first plan, and refuses any later one that differs.
func (m *Merger) start(plan *aggregate.Plan) (err error) {
	if m.total != nil {
		return handle.Get(m.total.Plan()).CheckSame(handle.Get(plan))
	}
	limits, tuning := union.Limits{Memory: m.Memory, TempDir: m.TempDir}, handle.Get(m)
	options := partial.Options{Kernel: tuning.Kernel}
	if !tuning.Small {
		options.Partitions = limits.Partitions(tuning.InputSize)
	}
	if m.groups, err = union.New(handle.Get(plan), options, limits); err != nil {
		return err
	}
	m.total = plan.NewPartial()
	handle.Get(m.total).Groups = m.groups
	return nil
}

// Read merges what --save or [aggregate.Partial.WriteTo] wrote, a piece at a time. The name is for messages.
func (m *Merger) Read(name string, file io.Reader) error {
	if m.err != nil {
		return m.err
	}
	err := saved.Read(file, func(h saved.Header[aggregate.Recipe], body io.Reader) error { return m.read(name, h, body) })
	if err != nil {
		m.err = fmt.Errorf("%s: %w", name, err)
	}
	return m.err
}

func (m *Merger) read(name string, h saved.Header[aggregate.Recipe], body io.Reader) error {
	if m.total != nil && handle.Get(m.total).Unrecorded {
		return saved.ErrUnrecorded
	}
	h.Recipe.Saved = true
	plan, err := h.Recipe.Compile()
	if err != nil {
		return fmt.Errorf("its query cannot be run here: %s", err.Error()) // the file is at fault, not a query
	}
	if m.total != nil && differInTimeField(plan, m.total.Plan()) {
		if m.total.Rows().Read > 0 || len(handle.Get(m.total).Shards) > 0 {
			return m.readEmpty(name, h, plan, body)
		}
		origin := handle.Get(m.total).Origin
		m.total.Close()
		m.total = nil
		if err := m.start(plan); err != nil {
			return err
		}
		handle.Get(m.total).Origin = origin
	}
	if err := m.start(plan); err != nil {
		return err
	}
	places, err := m.place(name, h.Origin)
	if err != nil {
		return err
	}
	places.Version = h.Version
	return m.groups.Load(body, places)
}

// differInTimeField says whether two plans differ in nothing but the field that
// Since and Until test. An input with no rows cannot show which that is.
func differInTimeField(p, other *aggregate.Plan) bool {
	recipe := p.Recipe()
	if recipe.Time == other.Recipe().Time {
		return false
	}
	recipe.Time, recipe.Saved = other.Recipe().Time, true
	alike, err := recipe.Compile()
	return err == nil && handle.Get(alike).CheckSame(handle.Get(other)) == nil
}

// readEmpty takes a result whose period tests another field, if it had no rows to find the field in.
func (m *Merger) readEmpty(name string, h saved.Header[aggregate.Recipe], plan *aggregate.Plan, body io.Reader) error {
	alone := Merger{Memory: m.Memory, TempDir: m.TempDir}
	defer alone.Close()
	if err := alone.read(name, h, body); err != nil {
		return err
	}
	if alone.total.Rows().Read > 0 {
		return m.start(plan)
	}
	_, err := m.place(name, h.Origin)
	return err
}

// Partial returns all that was merged. It fails if that is nothing, or only some shards of
// a run, or only some ranges of an input. The Partial is the Merger's own: it grows with
// whatever is merged later, and to close one is to close both.
func (m *Merger) Partial() (*aggregate.Partial, error) {
	total := m.Subtotal()
	if total == nil {
		return nil, cmp.Or(m.err, errors.New("no result has been merged"))
	}
	origin := &handle.Get(total).Origin
	if err := cmp.Or(checkShards(origin.Shards), origin.CheckRanges()); err != nil {
		return nil, err
	}
	forgetShards(origin)
	return total, nil
}

// Subtotal is Partial for what has been merged so far, even if shards or ranges are missing.
// Another Merger can go on with it, saved or not. It is nil if there is nothing, or was an error.
func (m *Merger) Subtotal() *aggregate.Partial {
	if m.total == nil || m.err != nil {
		return nil
	}
	slices.SortFunc(handle.Get(m.total).Shards, func(a, b saved.ShardRange) int { return a.Index - b.Index })
	return m.total
}

// Close gives back any space on disk that the merged groups take.
func (m *Merger) Close() {
	if m.total != nil {
		m.total.Close()
	}
}
