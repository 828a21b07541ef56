package partition

import (
	"errors"
	"math/rand/v2"

	"github.com/rowfold/rowfold/internal/blocks"
	"github.com/rowfold/rowfold/internal/wire"
)

// A uniter merges one partition at a time. Each core has its own, with its tables and buffers.
type uniter struct {
	layout Layout
	budget Budget

	tables        []blocks.Table // by lane
	read, encoded []byte

	tooLarge int // the size of the last whole partition that had to be split, or zero
}

// inStore describes the blocks in a store: they are in the current format, and their inputs need no renumbering.
var inStore = wire.Provenance{Version: wire.Version}

// table returns an empty table.
func (u *uniter) table(lane int) blocks.Table {
	if u.tables == nil {
		layout := u.layout
		layout.Seed = rand.Uint64() // under the store's seed, a partition's hashes all start alike
		u.tables = layout.newTables()
	}
	u.tables[lane].Reset()
	return u.tables[lane]
}

// compact encodes a partition's groups anew, each once if they fit in a table.
func (u *uniter) compact(lane int, c contents, emit func(encoded []byte, entries int) error) error {
	t := u.table(lane)
	flush := func() error {
		u.encoded = t.AppendBlocks(u.encoded[:0], 1)
		return emit(u.encoded, t.Len())
	}
	err := c.each(&u.read, func(b blocks.Block) error {
		err := t.Merge(b, inStore, nil)
		if size, values := t.Size(); err == nil && isTooLarge(size, values, u.budget) {
			err = flush()
			u.tables = nil
			t = u.table(lane)
		}
		return err
	})
	if err != nil {
		return err
	}
	return flush()
}

var errTooMany = errors.New("too many groups for one table")

// unite shows visit a partition's groups, complete, in one table or in several.
// The depth is how often they have been split already.
func (u *uniter) unite(lane int, c contents, depth int, visit func(blocks.Table) error) error {
	const fewGroups, manyGroups, deepest = 4, 4096, 6
	if depth == 0 && u.tooLarge > 0 && c.bytes() > u.tooLarge-u.tooLarge/8 { // partitions are much alike
		return u.split(lane, c, depth, visit)
	}
	t := u.table(lane)
	overflow := overflow{uniter: u, table: t}
	defer overflow.close()
	oversized := false
	err := c.each(&u.read, func(b blocks.Block) error {
		if err := t.Merge(b, inStore, nil); err != nil {
			return err
		}
		size, values := t.Size()
		if int64(size) <= u.budget.Table {
			return nil
		}
		oversized = true
		switch {
		case int64(values) > u.budget.Table/2 && (t.Len() < manyGroups || depth == deepest):
			return overflow.drain()
		case t.Len() > fewGroups && depth < deepest:
			return errTooMany
		}
		return nil
	})
	if oversized {
		u.tables = nil
	}
	if errors.Is(err, errTooMany) {
		overflow.close()
		if depth == 0 {
			u.tooLarge = c.bytes()
		}
		return u.split(lane, c, depth, visit)
	}
	if err == nil {
		err = overflow.conclude()
	}
	if err != nil {
		return err
	}
	return visit(t)
}

// split deals a partition into smaller ones by another hash, and unites each.
func (u *uniter) split(lane int, c contents, depth int, visit func(blocks.Table) error) error {
	const pieces = 32
	layout, budget := u.layout, u.budget
	layout.Seed, budget.Cores, budget.Blocks = rand.Uint64(), 1, budget.Table/4
	store := NewStore(layout, pieces, budget)
	defer store.Close()
	w := store.NewWriter()
	if err := c.each(&u.read, func(b blocks.Block) error { return w.Add(b, inStore, nil) }); err != nil {
		return err
	}
	if err := w.Flush(); err != nil {
		return err
	}
	for _, piece := range store.Snapshot().lane(lane) {
		if err := u.unite(lane, piece, depth+1, visit); err != nil {
			return err
		}
	}
	return nil
}
