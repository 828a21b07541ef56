package union

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/rowfold/rowfold/internal/engine"
)

// A ShardRange tells which share of a run's inputs a result covers. Its offsets
// count the bytes of all the inputs, end to end.
type ShardRange struct {
	Index int    `json:"index"` // from 1
	Count int    `json:"count"`
	Run   string `json:"run"` // a digest of the inputs' names and sizes

	Start int64 `json:"start"` // of its first record; a guess, if cells may hold newlines
	End   int64 `json:"end"`   // of its last record

	// Held is a bad row that ended the shard early, but that a wrong Start may have caused.
	Held *engine.RowError `json:"held,omitempty"`

	// Command made the shard, if a command did.
	Command []string `json:"command,omitempty"`
}

// HeldRow returns the bad row that ended one of the result's shards early, if any did.
func (o *Origin) HeldRow() error {
	for _, shard := range o.Shards {
		if shard.Held != nil {
			return shard.Held
		}
	}
	return nil
}

// ErrOtherInputs reports shards that were not cut from the same files.
var ErrOtherInputs = errors.New("it is a shard of different inputs")

func (s ShardRange) checkSameRun(other ShardRange) error {
	switch {
	case s.Run != other.Run:
		return fmt.Errorf("%w: their names, sizes or order differ", ErrOtherInputs)
	case s.Count != other.Count:
		return fmt.Errorf("it is one of %d shards, and the others are of %d", s.Count, other.Count)
	}
	return nil
}

// A RedoError reports a shard that guessed its first record wrongly.
type RedoError struct {
	Shard ShardRange
	Start int64 // the true one
}

func (e *RedoError) Error() string {
	return fmt.Sprintf("shard %d/%d started inside a record, at byte %d, and must be redone from byte %d",
		e.Shard.Index, e.Shard.Count, e.Shard.Start, e.Start)
}

// CheckShards returns nil if the shards, which are in order and of one run, are
// none at all or cover its inputs exactly. Otherwise it tells of missing shards,
// or else of the first that must be redone (*RedoError) or that met a bad row.
func CheckShards(shards []ShardRange) error {
	if len(shards) == 0 {
		return nil
	}
	if count := shards[0].Count; len(shards) != count {
		return fmt.Errorf("missing shard %s of %d", listMissing(shards, count), count)
	}
	var end int64
	for _, shard := range shards {
		if shard.Start != end {
			return &RedoError{shard, end}
		}
		if shard.Held != nil {
			return shard.Held
		}
		end = shard.End
	}
	return nil
}

// listMissing writes the gaps among the shards as a job array would, such as 2, 5-9.
func listMissing(shards []ShardRange, count int) string {
	var gaps []string
	next := 1
	note := func(present int) {
		if present == next+1 {
			gaps = append(gaps, strconv.Itoa(next))
		} else if present > next {
			gaps = append(gaps, fmt.Sprintf("%d-%d", next, present-1))
		}
		next = present + 1
	}
	for _, shard := range shards {
		note(shard.Index)
	}
	note(count + 1)
	return strings.Join(gaps, ", ")
}
