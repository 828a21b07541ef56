package merge

import (
	"errors"
	"fmt"
	"slices"

	"github.com/rowfold/rowfold/aggregate"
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
	s.Shards = nil
	for i, in := range s.Inputs {
		s.Inputs[i] = Input{Name: in.Name, ID: in.ID}
	}
	return nil
}

// An Origin tells what a result was made from.
type Origin struct {
	Inputs []Input `json:"inputs"`
	Shards []Shard `json:"shards,omitempty"`
}

// An Input is a file or stream that was read.
type Input struct {
	Name string `json:"name"`

	// ID is the same when the same file is read again unchanged.
	ID string `json:"id"`

	// Place, from 0, and Digest are of an input that was read in shards. They are
	// the same for a copy of the file on another machine.
	Place  int    `json:"place,omitempty"`
	Digest string `json:"digest,omitempty"`
}

// ErrTwice reports a result, or a part of one, that has been merged already.
var ErrTwice = errors.New("would be counted twice")

// A Merger unites saved results. The zero value is ready to use.
type Merger struct {
	// Memory is the most bytes that the groups may take. Zero is no limit.
	Memory int64

	merged  Saved
	ids     map[string]use // by input
	digests map[int]string // of the shards' inputs, by place
	shards  map[int]string // the result that each shard came in
}

// A use tells which result an input came in.
type use struct {
	result   string
	inShards bool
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
		m.ids, m.digests, m.shards = map[string]use{}, map[int]string{}, map[int]string{}
		if m.merged.Partial, err = plan.NewPartial(aggregate.Options{Memory: m.Memory}); err != nil {
			return err
		}
	}
	if err := m.merged.Partial.Plan().CheckSame(plan); err != nil {
		return err
	}
	if err := m.addShards(name, h.Shards); err != nil {
		return err
	}
	if err := m.addInputs(name, h.Inputs); err != nil {
		return err
	}
	return m.merged.Partial.Merge(groups)
}

func (m *Merger) addInputs(name string, inputs []Input) error {
	for _, in := range inputs {
		// Only shards may share an input.
		if earlier, seen := m.ids[in.ID]; seen && (in.Digest == "" || !earlier.inShards) {
			return fmt.Errorf("%s is already in %s, and %w", in.Name, earlier.result, ErrTwice)
		}
	}
	for _, in := range inputs {
		m.ids[in.ID] = use{name, in.Digest != ""}
		if in.Digest != "" {
			digest, seen := m.digests[in.Place]
			if seen && digest != in.Digest {
				return fmt.Errorf("%w: its %s has other contents than the other shards read", ErrOtherInputs, in.Name)
			} else if m.digests[in.Place] = in.Digest; seen {
				continue
			}
		}
		m.merged.Inputs = append(m.merged.Inputs, in)
	}
	return nil
}

func (m *Merger) addShards(name string, shards []Shard) error {
	for _, shard := range shards {
		if len(m.merged.Shards) > 0 {
			if err := shard.checkSameRun(m.merged.Shards[0]); err != nil {
				return err
			}
		}
		if earlier, seen := m.shards[shard.Index]; seen {
			return fmt.Errorf("shard %d/%d is repeated: it is already in %s, and %w", shard.Index, shard.Count, earlier, ErrTwice)
		}
		m.shards[shard.Index] = name
		m.merged.Shards = append(m.merged.Shards, shard)
	}
	return nil
}

// Saved returns all that was added, which must be something. Whether any shards
// among it are complete is for [Saved.Complete] to say.
func (m *Merger) Saved() *Saved {
	slices.SortFunc(m.merged.Shards, func(a, b Shard) int { return a.Index - b.Index })
	return &m.merged
}
