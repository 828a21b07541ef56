package merge

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"sort"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/internal/partial"
	"github.com/rowfold/rowfold/internal/saved"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/internal/wire"
	"github.com/rowfold/rowfold/merge/internal/union"
)

// ErrTwice matches the error of a result whose input, or some of it, has been merged already.
var ErrTwice = saved.ErrTwice

// A Merger unites results of one query into exactly what one run over all their
// inputs would give. The zero value is ready to use. After an error it is of no further use.
type Merger struct {
	Memory  int64  // bytes that the groups may take before they go to disk; zero is no limit
	TempDir string // where they then go; the default is the system's
	opaque[partial.Tuning]

	total  *aggregate.Partial // nil until something is added
	groups *union.Union       // total's

	origins       originIndex
	firstOfShards int64                   // how many inputs came before those of the shards
	ranged        map[source.Input]*parts // the inputs that are coming range by range
}

// opaque hides what only the other stages may use of a type.
type opaque[T any] = handle.Of[T]

// parts are the ranges of one input that have been added.
type parts struct {
	place  int64
	ranges []*partial.Part // in order
}

// Add merges a Partial, and leaves it as it is. The ranges of an input may come in any order.
func (m *Merger) Add(p *aggregate.Partial) error {
	if err := m.start(p.Plan()); err != nil {
		return err
	}
	next, total := handle.Get(p), handle.Get(m.total)
	place, err := m.placePart(next)
	if err != nil {
		return err
	}
	total.Unrecorded = total.Unrecorded || next.Unrecorded
	for _, note := range next.Notes {
		if !slices.Contains(total.Notes, note) {
			total.Notes = append(total.Notes, note)
		}
	}
	return m.groups.AddAt(next.ToKeep(), place)
}

// placePart is place for a state that may be of one range.
func (m *Merger) placePart(next *partial.State) (int64, error) {
	const name = "an earlier result"
	part := next.Part
	if part == nil {
		return m.place(name, next.Origin)
	}
	known := m.ranged[part.Input]
	if known == nil {
		place, err := m.place(name, next.Origin)
		m.ranged[part.Input] = &parts{place, []*partial.Part{part}}
		return place, err
	}
	at := sort.Search(len(known.ranges), func(i int) bool { return known.ranges[i].End > part.Start })
	if at < len(known.ranges) && known.ranges[at].Start < part.End {
		return 0, fmt.Errorf("%s: bytes %d to %d %w", part.Input.About().Name, part.Start, part.End, ErrTwice)
	}
	known.ranges = slices.Insert(known.ranges, at, part)
	return known.place, nil
}

// place records the origin of the named result, and returns the place of its first input. Its
// inputs come after those of the results before it, but the shards of a run share theirs.
func (m *Merger) place(name string, next saved.Origin) (int64, error) {
	merged, first := &handle.Get(m.total).Origin, m.groups.Inputs()
	if len(merged.Shards) == 0 {
		m.firstOfShards = first
	} else if len(next.Shards) > 0 {
		first = m.firstOfShards
	}
	return first, m.origins.add(merged, name, next)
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
	m.total, m.ranged = plan.NewPartial(), map[source.Input]*parts{}
	handle.Get(m.total).Groups = m.groups
	return nil
}

// Read merges what --save or [aggregate.Partial.WriteTo] wrote, a piece at a time. The name is for messages.
func (m *Merger) Read(name string, file io.Reader) error {
	err := saved.Read(file, func(h saved.Header[aggregate.Recipe], body io.Reader) error { return m.read(name, h, body) })
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func (m *Merger) read(name string, h saved.Header[aggregate.Recipe], body io.Reader) error {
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
		m.Close()
		m.total = nil
		if err := m.start(plan); err != nil {
			return err
		}
		handle.Get(m.total).Origin = origin
	}
	if err := m.start(plan); err != nil {
		return err
	}
	first, err := m.place(name, h.Origin)
	if err != nil {
		return err
	}
	return m.groups.Load(body, wire.Provenance{Version: h.Version, FirstInput: first})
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

// Partial returns all that was merged. It fails if that is nothing, or only some shards of a run.
func (m *Merger) Partial() (*aggregate.Partial, error) {
	total := m.Subtotal()
	if total == nil {
		return nil, errors.New("no result has been merged")
	}
	origin := &handle.Get(total).Origin
	if err := checkShards(origin.Shards); err != nil {
		return nil, err
	}
	forgetShards(origin)
	return total, nil
}

// Subtotal returns what has been merged so far, or nil, even if shards are missing.
// It can be saved for another Merger to go on with.
func (m *Merger) Subtotal() *aggregate.Partial {
	if m.total != nil {
		slices.SortFunc(handle.Get(m.total).Shards, func(a, b saved.ShardRange) int { return a.Index - b.Index })
	}
	return m.total
}

// Close gives back any space on disk that the merged groups take.
func (m *Merger) Close() {
	if m.total != nil {
		m.total.Close()
	}
}
