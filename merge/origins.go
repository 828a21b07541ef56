package merge

import (
	"fmt"
	"maps"

	"github.com/rowfold/rowfold/internal/identity"
	"github.com/rowfold/rowfold/internal/saved"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/internal/wire"
)

// forgetShards makes the origin of a complete set of shards that of a whole result.
func forgetShards(o *saved.Origin) {
	o.Shards, o.FirstOfShards = nil, 0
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
	saved.CountedInput
	result string
	index  int // in the merged list, if it has Ranges
}

// add extends merged by the origin of the named result, unless that would count something twice.
func (x *originIndex) add(merged *saved.Origin, name string, next saved.Origin, to wire.Provenance) error {
	if x.ids == nil {
		x.ids, x.places, x.shards = map[string]*use{}, map[int]int{}, map[int]string{}
	}
	if err := x.addShards(merged, name, next.Shards); err != nil {
		return err
	}
	merged.Window, merged.Live = merged.Window.Narrower(next.Window), merged.Live.Join(next.Live)
	if merged.Logs == nil && len(next.Logs) > 0 {
		merged.Logs = map[string]int64{}
	}
	for path, since := range next.Logs {
		merged.Logs[path] = max(merged.Logs[path], since)
	}
	if merged.Headers == nil && len(next.Headers) > 0 {
		merged.Headers = map[string]*source.Header{}
	}
	maps.Copy(merged.Headers, next.Headers)
	return x.addInputs(merged, name, next.Inputs, to)
}

func (x *originIndex) addInputs(merged *saved.Origin, name string, inputs []saved.CountedInput, to wire.Provenance) error {
	for _, in := range inputs {
		if x.rangesOf(in) != nil {
			continue
		}
		earlier := x.find(in)
		switch {
		case earlier == nil:
		case earlier.Name == in.Name:
			return fmt.Errorf("%s is already in %s, and %w", in.Name, earlier.result, saved.ErrTwice)
		default:
			return fmt.Errorf("%s is already in %s, as %s, and %w", in.Name, earlier.result, earlier.Name, saved.ErrTwice)
		}
	}
	var texts []*use
	for _, in := range inputs {
		if x.rangesOf(in) != nil {
			if err := x.addRanges(merged, in); err != nil {
				return fmt.Errorf("%s: %w", in.Name, err)
			}
			continue
		}
		if in.Ranges != nil {
			in.Ranges = &saved.Ranges{Place: to.Place(in.Ranges.Place), Spans: in.Ranges.Spans}
		}
		x.ids[in.ID] = &use{in, name, len(merged.Inputs)}
		if in.Content != nil && in.Content.HasRows() {
			texts = append(texts, x.ids[in.ID])
		}
		i, seen := x.places[in.Place]
		switch {
		case in.Digest == "":
			merged.Inputs = append(merged.Inputs, in)
		case !seen:
			x.places[in.Place], merged.Inputs = len(merged.Inputs), append(merged.Inputs, in)
		case merged.Inputs[i].Digest != in.Digest:
			return fmt.Errorf("%w: its %s has other contents than the other shards read", errOtherInputs, in.Name)
		case in.Content != nil: // only the shard that holds an input's start records it
			merged.Inputs[i].Content = in.Content
		}
	}
	x.texts.AddAll(texts, func(u *use) identity.Fingerprint { return u.Content.Fingerprint })
	return nil
}

// rangesOf returns the ranges that have been merged of an input that is coming range by range, or nil.
func (x *originIndex) rangesOf(in saved.CountedInput) *saved.Ranges {
	if earlier := x.ids[in.ID]; earlier != nil && in.Ranges != nil {
		return earlier.Ranges
	}
	return nil
}

// addRanges adds more ranges of such an input. With the last, it is an input like any other.
func (x *originIndex) addRanges(merged *saved.Origin, in saved.CountedInput) error {
	known := x.ids[in.ID]
	all, err := known.Ranges.Plus(in.Ranges)
	if err != nil {
		return err
	}
	if known.Ranges = all; in.Ranges.HasEnd() && in.Content != nil {
		known.Content = in.Content
	}
	merged.Inputs[known.index] = known.CountedInput
	return nil
}

// find returns an earlier use of some of an input's rows, or nil. Only shards may share an input.
func (x *originIndex) find(in saved.CountedInput) *use {
	bothShards := func(earlier *use) bool { return in.Digest != "" && earlier.Digest != "" }
	isObject := source.IsObject(in.Name)
	if isObject && in.Ranges == nil && in.Content != nil && !in.Content.HasRows() { // empty ones of one base name have one ID
		return nil
	}
	if earlier := x.ids[in.ID]; earlier != nil && !bothShards(earlier) && (!onDisk(in) || !onDisk(earlier.CountedInput)) {
		return earlier
	}
	if in.Content == nil || !in.Content.HasRows() {
		return nil
	}
	for earlier := range x.texts.StartingAlike(in.Content.Fingerprint) {
		grew := isObject && in.Name == earlier.Name && in.Content.Agrees(earlier.Content.Fingerprint)
		if !bothShards(earlier) && (grew || in.Content.Overlaps(earlier.Content)) {
			return earlier
		}
	}
	return nil
}

// onDisk says whether Content can tell the input from another with the same name, size and time.
func onDisk(in saved.CountedInput) bool { return in.Content != nil && in.Content.Inode != 0 }

func (x *originIndex) addShards(merged *saved.Origin, name string, shards []saved.ShardRange) error {
	for _, shard := range shards {
		if len(merged.Shards) > 0 {
			if err := checkSameRun(shard, merged.Shards[0]); err != nil {
				return err
			}
		}
		if earlier, seen := x.shards[shard.Index]; seen {
			return fmt.Errorf("shard %d/%d is repeated: it is already in %s, and %w", shard.Index, shard.Count, earlier, saved.ErrTwice)
		}
		x.shards[shard.Index] = name
		merged.Shards = append(merged.Shards, shard)
	}
	return nil
}
