package union

import (
	"errors"
	"fmt"
	"maps"

	"github.com/rowfold/rowfold/internal/identity"
)

// An Origin tells what a result was made from.
type Origin struct {
	Inputs []CountedInput `json:"inputs"`
	Shards []ShardRange   `json:"shards,omitempty"`

	// Unrecorded says that the inputs were not noted, so the result must not be saved.
	Unrecorded bool `json:"-"`

	// Logs has the path of each file that is resumed by name, and when it or its
	// rotated files were last changed before it was first read, in Unix nanoseconds.
	// Rotated files from after that time are read too.
	Logs map[string]int64 `json:"logs,omitempty"`

	// Headers has the latest header of each log that is a table, by its path.
	Headers map[string]*Header `json:"headers,omitempty"`

	// Window is set once a window has left rows out of the result.
	Window *Window `json:"window,omitempty"`

	// Merged marks a result that `rowfold merge` saved, which a later merge may replace.
	Merged bool `json:"merged,omitempty"`
}

// A Header names the columns of a table.
type Header struct {
	Names     []string `json:"names"`
	Delimiter byte     `json:"delimiter"`
}

// A CountedInput is a file or stream that was read.
type CountedInput struct {
	Name string `json:"name"`

	// ID is the same when the same file is read again unchanged. It is all that
	// version 1 of the saved format knows an input by.
	ID string `json:"id"`

	// Reading says in a few words how it was read.
	Reading string `json:"reading,omitempty"`

	// Content knows the input again after it has grown, or been renamed, copied or compressed.
	Content *identity.Record `json:"content,omitempty"`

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
	ids    map[string]*use // by input
	texts  identity.Index[*use]
	places map[int]int    // where each of the shards' inputs is in the merged list
	shards map[int]string // the result that each shard came in
}

// A use tells which result an input came in.
type use struct {
	CountedInput
	result string
}

// add extends merged by the origin of the named result, unless that would count something twice.
func (x *originIndex) add(merged *Origin, name string, next Origin) error {
	if x.ids == nil {
		x.ids, x.places, x.shards = map[string]*use{}, map[int]int{}, map[int]string{}
	}
	if err := x.addShards(merged, name, next.Shards); err != nil {
		return err
	}
	merged.Window = merged.Window.narrower(next.Window)
	if merged.Logs == nil && len(next.Logs) > 0 {
		merged.Logs = map[string]int64{}
	}
	for path, since := range next.Logs {
		merged.Logs[path] = max(merged.Logs[path], since)
	}
	if merged.Headers == nil && len(next.Headers) > 0 {
		merged.Headers = map[string]*Header{}
	}
	maps.Copy(merged.Headers, next.Headers)
	return x.addInputs(merged, name, next.Inputs)
}

func (x *originIndex) addInputs(merged *Origin, name string, inputs []CountedInput) error {
	for _, in := range inputs {
		earlier := x.find(in)
		switch {
		case earlier == nil:
		case earlier.Name == in.Name:
			return fmt.Errorf("%s is already in %s, and %w", in.Name, earlier.result, ErrTwice)
		default:
			return fmt.Errorf("%s is already in %s, as %s, and %w", in.Name, earlier.result, earlier.Name, ErrTwice)
		}
	}
	for _, in := range inputs {
		x.ids[in.ID] = &use{in, name}
		if in.Content != nil && in.Content.HasRows() {
			x.texts.Add(in.Content.Fingerprint, x.ids[in.ID])
		}
		i, seen := x.places[in.Place]
		switch {
		case in.Digest == "":
			merged.Inputs = append(merged.Inputs, in)
		case !seen:
			x.places[in.Place], merged.Inputs = len(merged.Inputs), append(merged.Inputs, in)
		case merged.Inputs[i].Digest != in.Digest:
			return fmt.Errorf("%w: its %s has other contents than the other shards read", ErrOtherInputs, in.Name)
		case in.Content != nil: // only the shard that holds an input's start records it
			merged.Inputs[i].Content = in.Content
		}
	}
	return nil
}

// find returns an earlier use of some of an input's rows, or nil. Only shards may share an input.
func (x *originIndex) find(in CountedInput) *use {
	bothShards := func(earlier *use) bool { return in.Digest != "" && earlier.Digest != "" }
	if earlier := x.ids[in.ID]; earlier != nil && !bothShards(earlier) && (!in.onDisk() || !earlier.onDisk()) {
		return earlier
	}
	if in.Content == nil || !in.Content.HasRows() {
		return nil
	}
	for earlier := range x.texts.StartingAlike(in.Content.Fingerprint) {
		if !bothShards(earlier) && in.Content.Overlaps(earlier.Content) {
			return earlier
		}
	}
	return nil
}

// onDisk says whether Content can tell the input from another with the same name, size and time.
func (in CountedInput) onDisk() bool { return in.Content != nil && in.Content.Inode != 0 }

func (x *originIndex) addShards(merged *Origin, name string, shards []ShardRange) error {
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
