package saved

import (
	"cmp"
	"errors"
	"time"

	"github.com/rowfold/rowfold/internal/identity"
	"github.com/rowfold/rowfold/internal/source"
)

// An Origin tells what a result was made from.
type Origin struct {
	Inputs []CountedInput `json:"inputs"`
	Shards []ShardRange   `json:"shards,omitempty"`

	// FirstOfShards is the place of the first input of the shards' run, from 0.
	FirstOfShards int64 `json:"firstOfShards,omitempty"`

	// Unrecorded says that the inputs were not noted, and Incomplete that some of their ranges were given up.
	Unrecorded, Incomplete bool `json:"-"`

	// Live is set in a state.
	Live *Live `json:"live,omitempty"`

	// Logs and Headers are only read, from states of version 2. Logs has the path of each
	// file that was resumed by name, and Headers the latest header of each that is a table.
	Logs    map[string]int64          `json:"logs,omitempty"`
	Headers map[string]*source.Header `json:"headers,omitempty"`

	// Window is set once a window has left rows out of the result.
	Window *Window `json:"window,omitempty"`

	// Merged marks a result that `rowfold merge` saved, which a later merge may replace.
	Merged bool `json:"merged,omitempty"`
}

// CheckRecorded returns an error unless the origin tells all that a later merge or run must know.
func (o *Origin) CheckRecorded() error {
	switch {
	case o.Unrecorded:
		return ErrUnrecorded
	case o.Incomplete:
		return errors.New("the run gave up part of its input, and nothing later could tell that it is incomplete")
	}
	return nil
}

// ErrUnrecorded reports a result that cannot be put together with any other.
var ErrUnrecorded = errors.New("the job was marked Unsaved, so merging could not tell if its inputs came twice")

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

	// Ranges is set if the result has only some of the input. Content may then be of more or less than that.
	Ranges *Ranges `json:"ranges,omitempty"`

	// Tracking is set in a state.
	Tracking *Tracking `json:"tracking,omitempty"`

	// Place, from 0, and Digest are of an input that was read in shards. They are
	// the same for a copy of the file on another machine.
	Place  int    `json:"place,omitempty"`
	Digest string `json:"digest,omitempty"`
}

// ErrTwice reports a result, or a part of one, that has been merged already.
var ErrTwice = errors.New("would be counted twice")

// A Window tells which time buckets of a result still have all their rows.
type Window struct {
	Start  time.Time     `json:"start"`  // those that start earlier do not
	Length time.Duration `json:"length"` // a longer window would reach back to them
}

// Narrower returns what holds for two results together. Nil is no window.
func (w *Window) Narrower(other *Window) *Window {
	if w == nil || other == nil {
		return cmp.Or(w, other)
	}
	both := Window{Start: w.Start, Length: min(w.Length, other.Length)}
	if other.Start.After(w.Start) {
		both.Start = other.Start
	}
	return &both
}
