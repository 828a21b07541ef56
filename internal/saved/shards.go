package saved

import (
	"fmt"

	"github.com/rowfold/rowfold/internal/fault"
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
	Held *fault.RowError `json:"held,omitempty"`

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

// A RedoError reports a shard that guessed its first record wrongly.
type RedoError struct {
	Shard ShardRange
	Start int64 // the true one
}

func (e *RedoError) Error() string {
	return fmt.Sprintf("shard %d/%d started inside a record, at byte %d, and must be redone from byte %d",
		e.Shard.Index, e.Shard.Count, e.Shard.Start, e.Start)
}
