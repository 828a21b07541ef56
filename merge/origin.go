package merge

import (
	"errors"
	"fmt"
)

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

// forgetShards makes the origin of a complete set of shards that of a whole result.
func (o *Origin) forgetShards() {
	o.Shards = nil
	for i := range o.Inputs {
		o.Inputs[i].Place, o.Inputs[i].Digest = 0, ""
	}
}

// An originIndex knows which result each input and shard came in. The zero value is empty.
type originIndex struct {
	ids     map[string]use // by input
	digests map[int]string // of the shards' inputs, by place
	shards  map[int]string // the result that each shard came in
}

// A use tells which result an input came in.
type use struct {
	result   string
	inShards bool
}

// add extends merged by the origin of the named result, unless that would count something twice.
func (x *originIndex) add(merged *Origin, name string, next Origin) error {
	if x.ids == nil {
		x.ids, x.digests, x.shards = map[string]use{}, map[int]string{}, map[int]string{}
	}
	if err := x.addShards(merged, name, next.Shards); err != nil {
		return err
	}
	return x.addInputs(merged, name, next.Inputs)
}

func (x *originIndex) addInputs(merged *Origin, name string, inputs []Input) error {
	for _, in := range inputs {
		// Only shards may share an input.
		if earlier, seen := x.ids[in.ID]; seen && (in.Digest == "" || !earlier.inShards) {
			return fmt.Errorf("%s is already in %s, and %w", in.Name, earlier.result, ErrTwice)
		}
	}
	for _, in := range inputs {
		x.ids[in.ID] = use{name, in.Digest != ""}
		if in.Digest != "" {
			digest, seen := x.digests[in.Place]
			if seen && digest != in.Digest {
				return fmt.Errorf("%w: its %s has other contents than the other shards read", ErrOtherInputs, in.Name)
			} else if x.digests[in.Place] = in.Digest; seen {
				continue
			}
		}
		merged.Inputs = append(merged.Inputs, in)
	}
	return nil
}

func (x *originIndex) addShards(merged *Origin, name string, shards []Shard) error {
	for _, shard := range shards {
		if len(merged.Shards) > 0 {
			if err := shard.checkSameRun(merged.Shards[0]); err != nil {
				return err
			}
		}
		if earlier, seen := x.shards[shard.Index]; seen {
			return fmt.Errorf("shard %d/%d is repeated: it is already in %s, and %w", shard.Index, shard.Count, earlier, ErrTwice)
		}
		x.shards[shard.Index] = name
		merged.Shards = append(merged.Shards, shard)
	}
	return nil
}
