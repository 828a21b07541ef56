package partition

import (
	"github.com/rowfold/rowfold/internal/blocks"
	"github.com/rowfold/rowfold/internal/wire"
)

// A Writer deals groups into a store's partitions, from blocks that were encoded
// for others. It is for one goroutine.
type Writer struct {
	store  *Store
	tables []blocks.Table // by lane; nil while nothing has been added
	buffer []byte
}

// NewWriter returns a Writer that adds to s.
func (s *Store) NewWriter() *Writer { return &Writer{store: s} }

func (w *Writer) lanes() []blocks.Table {
	if w.tables == nil {
		w.tables = w.store.Layout.newTables()
	}
	return w.tables
}

// Add adds a block. The rewrite may be nil.
func (w *Writer) Add(b blocks.Block, source wire.Provenance, rewrite blocks.Rewrite) error {
	if b.Lane >= len(w.lanes()) {
		return wire.ErrDamaged
	}
	if err := w.tables[b.Lane].Merge(b, source, rewrite); err != nil {
		return err
	}
	return w.flushIfFull()
}

func (w *Writer) flushIfFull() error {
	const cachedGroups = 32 << 10
	count, size, values := 0, 0, 0
	for _, t := range w.tables {
		all, kept := t.Size()
		count, size, values = count+t.Len(), size+all, values+kept
	}
	if isTooLarge(size, values, w.store.Budget) {
		err := w.Flush()
		w.tables = nil
		return err
	}
	if count >= cachedGroups {
		return w.Flush()
	}
	return nil
}

// isTooLarge says whether a table must be encoded and let go. One group's values go
// in one block, so they are kept to what a machine with little memory can merge.
func isTooLarge(size, values int, budget Budget) bool {
	const mostValues = 32 << 20
	return int64(size) > budget.Table || values > mostValues
}

// Flush hands the store all that has been added.
func (w *Writer) Flush() error {
	w.buffer = w.buffer[:0]
	for _, t := range w.tables {
		w.buffer = t.AppendBlocks(w.buffer, w.store.Partitions)
		t.Reset()
	}
	return w.store.Add(w.buffer)
}
