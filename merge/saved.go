package merge

import (
	"fmt"
	"slices"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/wire"
)

// Saved is a Partial with a record of what went into it, so that nothing is
// merged twice or left out.
type Saved struct {
	Partial *aggregate.Partial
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

// A Merger unites saved results. The zero value is ready to use.
type Merger struct {
	// Memory is the most bytes that the groups may take. Zero is no limit.
	Memory int64

	merged  Saved
	origins originIndex
}

// Add merges the bytes of a saved file. The name is for messages. After an
// error the Merger is of no further use.
func (m *Merger) Add(name string, file []byte) error {
	if err := m.add(name, file); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func (m *Merger) add(name string, file []byte) error {
	h, groups, err := parseFile(file)
	if err != nil {
		return err
	}
	plan, err := aggregate.Compile(h.Recipe.Query, h.Recipe.Names)
	if err != nil {
		return fmt.Errorf("its query cannot be run here: %s", err.Error()) // the file is at fault, not a query
	}
	if m.merged.Partial == nil {
		if m.merged.Partial, err = plan.NewPartial(aggregate.Options{Memory: m.Memory}); err != nil {
			return err
		}
	}
	if err := m.merged.Partial.Plan().CheckSame(plan); err != nil {
		return err
	}
	if err := m.origins.add(&m.merged.Origin, name, h.Origin); err != nil {
		return err
	}
	return m.merged.Partial.MergeFrom(groups, wire.Source{Version: h.version})
}

// Saved returns all that was added, which must be something. Whether any shards
// among it are complete is for [Saved.Complete] to say.
func (m *Merger) Saved() *Saved {
	slices.SortFunc(m.merged.Shards, func(a, b Shard) int { return a.Index - b.Index })
	return &m.merged
}
