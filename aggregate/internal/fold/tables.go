package fold

import (
	"github.com/rowfold/rowfold/aggregate/internal/groups"
	"github.com/rowfold/rowfold/aggregate/internal/table"
	"github.com/rowfold/rowfold/aggregate/internal/tally"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/partial"
)

// tables are what one query folds into.
type tables struct {
	spec    *Spec
	lanes   []*groups.Table
	keys    *table.Table  // of lane 0
	tallies []tally.Tally // likewise
	census  *Census

	flushed   []byte // blocks of groups that have left the tables
	unchecked []int  // by lane: how many more flushes may pass before keys are looked up again

	memory   int64 // for all that the Folder holds; zero is no limit
	tooLarge bool  // some batch was not folded, as it alone would not fit
}

func (s *Spec) newTables(o partial.Options, census *Census) *tables {
	lanes := s.Result.Layout(o.Kernel, o.Seed).NewTables(table.Roomy)
	return &tables{spec: s, unchecked: make([]int, len(lanes)), lanes: lanes, keys: lanes[0].Keys, tallies: lanes[0].Tallies, census: census, memory: o.Memory}
}

// group returns the group of each row, reusing ids. With nil keys, all rows are
// in the group of the empty key.
func (in *tables) group(keys *batch.Column, rows int, ids []uint32) []uint32 {
	const tallySize = 32 // about the most bytes that one takes for a new group
	main := in.lanes[0]
	if keys == nil {
		id := main.Add(nil)
		ids = batch.Sized(ids, rows)
		for row := range ids {
			ids[row] = id
		}
		return ids
	}
	// A key is copied several times on its way to the result.
	if !in.outgrows(8*len(keys.Text)) || !in.outgrows(8*textSize(keys)) {
		ids = main.Keys.Lookup(keys, ids)
		if !in.outgrows(main.Len() * len(in.tallies) * tallySize) {
			main.Grow()
			return ids
		}
	}
	in.tooLarge, ids = true, batch.Sized(ids, rows)
	clear(ids)
	return ids
}

func (in *tables) growTallies() { in.lanes[0].Grow() }

func (in *tables) outgrows(size int) bool { return in.memory > 0 && int64(size) > in.memory }

// textSize is how many bytes a column's cells have.
func textSize(c *batch.Column) (size int) {
	for _, length := range c.Lens {
		size += int(length)
	}
	return size
}
