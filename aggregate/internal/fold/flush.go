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
	in := f.tables[0]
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
	size, values, flushed := 0, 0, 0
	for _, in := range f.tables {
		for _, lane := range in.lanes {
			f.flushIfKeysAreUnique(in, lane, textRows)
			all, kept := lane.Size()
			size, values = size+all, values+kept
		}
		if flushed += len(in.flushed); in.tooLarge || in.outgrows(2*flushed) {
			return fault.ErrMemory
		}
	}
	if !f.tables[0].outgrows(2*size) && values <= mostValues {
		return nil
	}
	for i, in := range f.tables {
		for _, lane := range in.lanes {
			f.flush(in, lane)
		}
		// Emptied tables keep their memory, so they are replaced.
		f.tables[i] = in.spec.newTables(f.options, in.census)
		f.tables[i].flushed, f.tables[i].flushedAt = in.flushed, in.flushedAt
	}
	return f.compile()
}

// flushIfKeysAreUnique empties a table that is about to outgrow the cache, if so few
// of its keys have come twice that even all the text's rows would hardly share them.
func (f *Folder) flushIfKeysAreUnique(in *tables, lane *groups.Table, textRows int64) {
	const cachedGroups, leastPerBlock = 16 << 10, 32
	partitions := int64(f.options.Partitions)
	keys, rows := int64(lane.Len()), in.census.rows.Used-in.flushedAt[lane.Lane]
	// Among n rows of k even keys, about n*n/2k are repeats.
	if keys >= max(cachedGroups, leastPerBlock*partitions) && partitions > 1 && (rows-keys)*textRows*3/2 <= rows*rows {
		f.flush(in, lane)
	}
}

func (f *Folder) flush(in *tables, lane *groups.Table) {
	lane.Keys.Flush()
	in.flushed, in.flushedAt[lane.Lane] = f.encoder.Append(in.flushed, lane), in.census.rows.Used
	lane.Reset()
}
