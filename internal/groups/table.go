// Package groups holds a query's groups with their tallies, and encodes them as the
// blocks that replies, spilled partitions and saved results are all made of.
//
// The members of each distinct are kept apart from their groups, in a lane of their
// own, so that those of one large group spread over all the partitions. Lane 0 is
// the groups. In any other, a key is a group's key and a member, and has no tallies.
package groups

import (
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/column"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/stat"
	"github.com/rowfold/rowfold/internal/table"
	"github.com/rowfold/rowfold/internal/tally"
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

	needs    []stat.Need
	settings stat.Settings

	// Scratch space.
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
	for _, n := range l.Needs {
		t := n.NewTally(settings)
		main.Tallies = append(main.Tallies, t)
		if n.HasMembers() {
			sets := t.(*tally.Sets)
			tables = append(tables, &Table{Lane: len(tables), Keys: sets.Members, Sets: sets})
		}
	}
	main.Grow()
	return tables
}

// Len is the number of groups.
func (t *Table) Len() int { return t.Keys.Len() }

// Rows is how many rows a group has, or zero if no tally counts them all.
func (t *Table) Rows(group uint32) int64 {
	for i, n := range t.needs {
		if counts, ok := t.Tallies[i].(*tally.Counts); ok && len(n.Args) == 0 && n.Filter == nil {
			return counts.Of(group)
		}
	}
	return 0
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
	for _, each := range t.Tallies {
		each.Reset()
	}
	t.Grow()
}

// Renew replaces a collector with an empty one, which frees its memory.
func (t *Table) Renew(place int) {
	t.Tallies[place] = t.needs[place].NewTally(t.settings)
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

// CountMembers adds a run of another table's members to the sizes of their sets,
// which are among t's tallies. The other table must hold each member once, for good.
func (t *Table) CountMembers(sets *tally.Sets, members *Table, from, to uint32) {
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
