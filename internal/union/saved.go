package union

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/rowfold/rowfold/internal/engine"
	"github.com/rowfold/rowfold/internal/wire"
)

// Saved is a Partial with a record of what went into it, so that nothing is
// merged twice or left out.
type Saved struct {
	State Partial
	Origin
}

// Complete returns the error of [CheckShards], or else makes any shards into one
// whole result, which can be merged with those of other inputs.
func (s *Saved) Complete() error {
	if err := CheckShards(s.Shards); err != nil {
		return err
	}
	s.forgetShards()
	return nil
}

// Spilled is how many bytes the result has had to write to disk so far.
func (s *Saved) Spilled() int64 {
	if u, ok := s.State.(*Union); ok {
		return u.Spilled()
	}
	return 0
}

// Close gives back the space on disk that the groups take. Otherwise the garbage collector does.
func (s *Saved) Close() {
	if u, ok := s.State.(*Union); ok {
		u.Close()
	}
}

// A Merger unites saved results. The zero value is ready to use.
type Merger struct {
	// Memory and TempDir are as in [Limits].
	Memory  int64
	TempDir string

	union         *Union
	firstOfShards int64 // how many inputs came before those of the shards
	merged        Saved
	origins       originIndex
}

// Add is Read for a file that is in memory.
func (m *Merger) Add(name string, file []byte) error { return m.Read(name, bytes.NewReader(file)) }

// Read merges a saved file, a piece at a time. The name is for messages. After an
// error the Merger is of no further use.
func (m *Merger) Read(name string, file io.Reader) error {
	checked, err := openSaved(file)
	if err == nil {
		err = m.read(name, checked)
	}
	if err == nil {
		return nil
	}
	// Damage can look like any other fault, and only the end of the file tells.
	if checked != nil {
		if _, end := io.Copy(io.Discard, checked); errors.Is(end, ErrDamaged) {
			err = end
		}
	}
	return fmt.Errorf("%s: %w", name, err)
}

func (m *Merger) read(name string, file io.Reader) error {
	h, err := readHeader(file)
	if err != nil {
		return err
	}
	plan, err := engine.Compile(h.Recipe.Query, h.Recipe.Names)
	if err != nil {
		return fmt.Errorf("its query cannot be run here: %s", err.Error()) // the file is at fault, not a query
	}
	if m.union != nil && plan.DiffersInTimeField(m.union.Plan()) {
		if m.union.Rows().Read > 0 || len(m.merged.Shards) > 0 {
			return m.readEmpty(name, h, plan, file)
		}
		m.union.Close()
		m.union = nil
	}
	if m.union == nil {
		limits := Limits{m.Memory, m.TempDir}
		if m.union, err = NewUnion(plan, engine.Options{Partitions: limits.Partitions(0)}, limits); err != nil {
			return err
		}
		m.merged.State = m.union
	}
	// A result's inputs come after those of the results before it, but the shards of a run share theirs.
	source := wire.Provenance{Version: h.version, FirstInput: m.union.countInputs(0)}
	if len(m.merged.Shards) == 0 {
		m.firstOfShards = source.FirstInput
	} else if len(h.Shards) > 0 {
		source.FirstInput = m.firstOfShards
	}
	if err := m.merged.State.Plan().CheckSame(plan); err != nil {
		return err
	}
	if err := m.origins.add(&m.merged.Origin, name, h.Origin); err != nil {
		return err
	}
	return m.union.load(file, source)
}

// readEmpty takes a result whose period tests another field, if it had no rows to find the field in.
func (m *Merger) readEmpty(name string, h header, plan *engine.Plan, file io.Reader) error {
	alone, err := NewUnion(plan, engine.Options{}, Limits{m.Memory, m.TempDir})
	if err != nil {
		return err
	}
	defer alone.Close()
	if err := alone.load(file, wire.Provenance{Version: h.version}); err != nil {
		return err
	}
	if alone.Rows().Read > 0 {
		return m.union.Plan().CheckSame(plan)
	}
	return m.origins.add(&m.merged.Origin, name, h.Origin)
}

// Union returns the groups of all that was added, or nil if that is nothing.
func (m *Merger) Union() *Union { return m.union }

// Close gives back the space on disk that the merged groups take.
func (m *Merger) Close() {
	if m.union != nil {
		m.union.Close()
	}
}

// Saved returns all that was added, which must be something. Whether any shards
// among it are complete is for [Saved.Complete] to say.
func (m *Merger) Saved() *Saved {
	slices.SortFunc(m.merged.Shards, func(a, b ShardRange) int { return a.Index - b.Index })
	return &m.merged
}
