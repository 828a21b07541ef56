package fold

import (
	"github.com/rowfold/rowfold/aggregate/internal/groups"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/fault"
	"github.com/rowfold/rowfold/internal/grow"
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
		f.tables[i].flushed = in.flushed
	}
	return f.compile()
}

// flushIfKeysAreUnique empties a table that is about to outgrow the cache, if so few
// of its keys have come twice that even all the text's rows would hardly share them.
// The next few times that it fills up, it does not even look for repeats.
func (f *Folder) flushIfKeysAreUnique(in *tables, lane *groups.Table, textRows int64) {
	const cachedGroups, leastPerBlock, uncheckedFlushes = 32 << 10, 32, 15
	partitions := int64(f.options.Partitions)
	keys, rows, unchecked := int64(lane.Len()), lane.Keys.Lookups(), &in.unchecked[lane.Lane]
	switch {
	case partitions == 1 || keys < max(cachedGroups, leastPerBlock*partitions):
		return
	case lane.Keys.Unchecked():
		*unchecked--
	case (rows-keys)*textRows*3/2 <= rows*rows: // among n rows of k even keys, about n*n/2k are repeats
		*unchecked = uncheckedFlushes
	default:
		return
	}
	isFirst := len(in.flushed) == 0
	if f.flush(in, lane); isFirst { // growing by steps would touch twice the memory
		if expected := int64(len(in.flushed)) * min(textRows/max(keys, rows), 1<<10); !in.outgrows(int(4 * expected)) {
			in.flushed = grow.Room(in.flushed, int(expected))
		}
	}
	if *unchecked > 0 {
		lane.ResetUnchecked()
	} else {
		lane.Reset()
	}
}

// flushCells empties the narrow cells, which belong to the current pipelines, into the tallies.
func (f *Folder) flushCells() {
	for _, in := range f.tables {
		in.keys.Flush()
	}
}

// flush encodes a lane's groups. The caller must then forget them.
func (f *Folder) flush(in *tables, lane *groups.Table) {
	lane.Keys.Flush()
	in.flushed = f.encoder.Append(in.flushed, lane)
}

// WorthKeeping is part of [partial.Folder].
func (f *Folder) WorthKeeping(memory int64) bool {
	for _, in := range f.tables {
		if len(in.flushed) > 0 { // its keys hardly repeat, or have outgrown it once
			return false
		}
		for _, lane := range in.lanes {
			size, _ := lane.Size()
			memory -= int64(size)
		}
	}
	return memory > 0
}
