// Package groups holds a query's groups with their tallies, in a table for each lane,
// and encodes and merges them as blocks. Package blocks tells of both.
package groups

import (
	"iter"

	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/aggregate/internal/stat"
	"github.com/rowfold/rowfold/aggregate/internal/table"
	"github.com/rowfold/rowfold/aggregate/internal/tally"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/blocks"
	"github.com/rowfold/rowfold/internal/kernel"
)

// A Layout is what tables are made from. Those with one Seed agree on partitions.
type Layout struct {
	Keys   int // cells in each key
	Needs  []stat.Need
	Kernel kernel.Kernel
	Seed   uint64
}

// Lanes is how many lanes there are.
func (l Layout) Lanes() int {
	lanes := 1
	for _, n := range l.Needs {
		if n.HasMembers() {
			lanes++
		}
	}
	return lanes
}

// A Table is the groups of one lane, numbered from 1.
type Table struct {
	Lane    int
	Keys    *table.Table
	Tallies []tally.Tally
	Sets    *tally.Sets // whose members these are, in a lane other than 0

	place    int // of Sets among the tallies of lane 0
	needs    []stat.Need
	settings stat.Settings

	// Scratch space.
	encoder         *Encoder
	text, rewritten column.Texts
	keys            batch.Column
	lengths         []int64
	ids, kept       []uint32
}

// NewTables returns an empty table for each lane.
func (l Layout) NewTables(density table.Density) []*Table {
	main := &Table{Keys: table.New(l.Kernel, l.Seed, density)}
	tables := []*Table{main}
	settings := stat.Settings{Kernel: l.Kernel, Seed: l.Seed, Density: density}
	if l.Keys > 0 {
		settings.Keys = main.Keys
	}
	main.needs, main.settings = l.Needs, settings
	for i, n := range l.Needs {
		t := n.NewTally(settings)
		main.Tallies = append(main.Tallies, t)
		if n.HasMembers() {
			sets := t.(*tally.Sets)
			tables = append(tables, &Table{Lane: len(tables), Keys: sets.Members, Sets: sets, place: i})
		}
	}
	main.Grow()
	return tables
}

// Len is the number of groups.
func (t *Table) Len() int { return t.Keys.Len() }

// RowCounts implements [blocks.Table].
func (t *Table) RowCounts() iter.Seq2[[]byte, int64] {
	rows := func(uint32) int64 { return 0 }
	for i, n := range t.needs {
		if counts, ok := t.Tallies[i].(*tally.Counts); ok && len(n.Args) == 0 && n.Filter == nil {
			rows = counts.Of
			break
		}
	}
	return func(yield func([]byte, int64) bool) {
		for group := uint32(1); int(group) <= t.Len() && yield(t.Keys.Key(group), rows(group)); {
			group++
		}
	}
}

// Grow makes room in the tallies for every key.
func (t *Table) Grow() {
	for _, each := range t.Tallies {
		each.Grow(t.Len() + 1)
	}
}

// Reset forgets every group, and keeps the memory.
func (t *Table) Reset() {
	t.Keys.Reset()
	t.resetTallies()
}

// ResetUnchecked is Reset, after which each row gets a group of its own. See [table.Table.ResetUnchecked].
func (t *Table) ResetUnchecked() {
	t.Keys.ResetUnchecked()
	t.resetTallies()
}

func (t *Table) resetTallies() {
	for _, each := range t.Tallies {
		each.Reset()
	}
	t.Grow()
}

// Size is the memory held, and how much of it is values that collectors keep.
func (t *Table) Size() (all, values int) {
	all = t.Keys.Size()
	for _, each := range t.Tallies {
		size := each.Size()
		all += size
		if _, ok := each.(tally.Collector); ok {
			values += size
		}
	}
	return all, values
}

// Add returns the group of one key.
func (t *Table) Add(key []byte) uint32 {
	t.text.Start(1)
	t.text.Buffer = append(t.text.Buffer, key...)
	t.text.EndCell()
	t.ids = t.Keys.Lookup(t.text.Column(), t.ids)
	t.Grow()
	return t.ids[0]
}

// CountMembers implements [blocks.Table].
func (t *Table) CountMembers(other blocks.Table, from, to uint32) {
	members := other.(*Table)
	sets := t.Tallies[members.place].(*tally.Sets)
	if sets.Keys == nil {
		sets.Sizes.AddMany(t.Add(nil), int64(to-from))
		return
	}
	t.text.Start(int(to - from))
	for id := from; id < to; id++ {
		key, _ := sets.SplitMember(members.Keys.Key(id))
		t.text.Buffer = append(t.text.Buffer, key...)
		t.text.EndCell()
	}
	t.ids = t.Keys.Lookup(t.text.Column(), t.ids)
	t.Grow()
	sets.Sizes.Add(t.ids)
}
