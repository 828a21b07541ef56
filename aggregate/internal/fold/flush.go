package fold

import (
	"github.com/rowfold/rowfold/aggregate/internal/groups"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/fault"
)

// A Folder may encode its groups early, and go on with empty tables. A group is then
// in several blocks, which are united later like those of different Folders.

// checkBatch refuses a batch whose cells are too long to be copied.
func (f *Folder) checkBatch(b *batch.Batch) error {
	in := f.tables
	for i := 0; in.outgrows(len(b.Text)) && i < len(b.Columns); i++ {
		if c := &b.Columns[i]; c.Decoded == nil && in.outgrows(textSize(c)) {
			return fault.ErrMemory
		}
	}
	return nil
}

// flushIfDue is called after each batch, with about how many rows the whole text has.
func (f *Folder) flushIfDue(textRows int64) error {
	const mostValues = 64 << 20 // a group's values go in one block, which any machine must be able to merge
	in := f.tables
	size, values := 0, 0
	for _, lane := range in.lanes {
		f.flushIfKeysAreUnique(lane, textRows)
		all, kept := lane.Size()
		size, values = size+all, values+kept
	}
	if in.tooLarge || in.outgrows(2*len(f.flushed)) {
		return fault.ErrMemory
	}
	if !in.outgrows(2*size) && values <= mostValues {
		return nil
	}
	for _, lane := range in.lanes {
		f.flush(lane)
	}
	// Emptied tables keep their memory, so they are replaced.
	f.tables = f.spec.newTables(f.options, f.census)
	file := f.pipe.File
	if err := f.compile(); err != nil {
		return err
	}
	f.pipe.File = file
	return nil
}

// flushIfKeysAreUnique empties a table that is about to outgrow the cache, if so few
// of its keys have come twice that even all the text's rows would hardly share them.
func (f *Folder) flushIfKeysAreUnique(lane *groups.Table, textRows int64) {
	const cachedGroups, leastPerBlock = 16 << 10, 32
	partitions := int64(f.options.Partitions)
	keys, rows := int64(lane.Len()), f.census.rows.Used-f.flushedAt[lane.Lane]
	// Among n rows of k even keys, about n*n/2k are repeats.
	if keys >= max(cachedGroups, leastPerBlock*partitions) && partitions > 1 && (rows-keys)*textRows*3/2 <= rows*rows {
		f.flush(lane)
	}
}

func (f *Folder) flush(lane *groups.Table) {
	lane.Keys.Flush()
	f.flushed, f.flushedAt[lane.Lane] = f.encoder.Append(f.flushed, lane), f.census.rows.Used
	lane.Reset()
}
