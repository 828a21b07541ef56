package merge

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/rowfold/rowfold/internal/saved"
)

// errOtherInputs reports shards that were not cut from the same files.
var errOtherInputs = errors.New("it is a shard of different inputs")

func checkSameRun(s, other saved.ShardRange) error {
	switch {
	case s.Run != other.Run:
		return fmt.Errorf("%w: their names, sizes or order differ", errOtherInputs)
	case s.Count != other.Count:
		return fmt.Errorf("it is one of %d shards, and the others are of %d", s.Count, other.Count)
	}
	return nil
}

// checkShards returns nil if the shards, which are in order and of one run, are
// none at all or cover its inputs exactly. Otherwise it tells of missing shards,
// or else of the first that must be redone (*saved.RedoError) or that met a bad row.
func checkShards(shards []saved.ShardRange) error {
	if len(shards) == 0 {
		return nil
	}
	if count := shards[0].Count; len(shards) != count {
		return fmt.Errorf("missing shard %s of %d", listMissing(shards, count), count)
	}
	var end int64
	for _, shard := range shards {
		if shard.Start != end {
			return &saved.RedoError{Shard: shard, Start: end}
		}
		if shard.Held != nil {
			return shard.Held
		}
		end = shard.End
	}
	return nil
}

// listMissing writes the gaps among the shards as a job array would, such as 2, 5-9.
func listMissing(shards []saved.ShardRange, count int) string {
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
