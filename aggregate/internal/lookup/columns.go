package lookup

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/aggregate/internal/table"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/value"
)

// A Column is the cells of one field, and what they show of how to read it.
type Column struct {
	Cells *batch.Column // the first is empty
	Of    []uint32      // by row, its place in Cells
	Seen  func() content.Set
}

// Column returns a column, which is cut from the text when it is first asked for.
func (t *Table) Column(place int) *Column {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.columns == nil {
		t.columns = map[int]*Column{}
	}
	if t.columns[place] == nil {
		t.columns[place] = t.cut(place)
	}
	return t.columns[place]
}

// cut keeps each distinct cell once, for as long as they are few. Most columns of a large
// table are so, and their text then stays in the cache.
func (t *Table) cut(place int) *Column {
	const mostShared = 16 << 10
	var cells column.Texts
	var points content.Set
	var ids []uint32
	k, _ := kernel.Auto.Resolve() // only a kernel that is named can be lacking
	distinct, of, kept := table.New(k, rand.Uint64(), table.Roomy), make([]uint32, 1, t.rows+1), uint32(0)
	addDistinct := func(room int) {
		cells.Start(1 + distinct.Len() + room)
		for cells.EndCell(); int(kept) < distinct.Len(); cells.EndCell() {
			kept++
			cells.Buffer = append(cells.Buffer, distinct.Key(kept)...)
		}
	}
	_ = t.scan([]int{place}, func(b *batch.Batch) error { // Index has found no fault
		from := &b.Columns[0]
		for row := 0; t.facts.TypedNumbers && points == 0 && row < b.Rows(); row++ {
			if !from.Quoted(row) && bytes.IndexByte(from.Cell(row), '.') >= 0 {
				points = content.Point
			}
		}
		if distinct.Len() < mostShared {
			ids = distinct.Lookup(from, ids)
			of = append(of, ids...)
			return nil
		}
		if kept == 0 {
			addDistinct(t.rows + 1 - len(of))
		}
		for row := range b.Rows() {
			cells.Copy(from, row)
			cells.EndCell()
			kept++
			of = append(of, kept)
		}
		return nil
	})
	if kept == 0 {
		addDistinct(0)
	}
	c := &Column{Cells: cells.Column(), Of: of}
	c.Seen = sync.OnceValue(func() content.Set { return t.survey(c.Cells, points) })
	return c
}

// survey adds to seen what the cells show.
func (t *Table) survey(cells *batch.Column, seen content.Set) content.Set {
	hasWhole := false
	for row := range cells.Lens {
		holds := content.Text
		if cell := cells.Cell(row); len(cell) <= len("false") || !value.IsWord(cell) || cell[len(cell)-1] <= ' ' {
			holds = content.OfValue(cell)
		}
		seen, hasWhole = seen|holds, hasWhole || holds == content.Numbers
	}
	delimiter := t.facts.RivalDelimiter
	if seen.Has(content.EitherMark) && seen.Mark() == 0 && delimiter != 0 && (delimiter == ';' && t.facts.Header != nil || hasWhole || t.hasCommaColumn()) {
		seen |= content.CommaNearby
	}
	return seen
}

// MayHaveCommas says whether the table is written as those with decimal commas are.
func (t *Table) MayHaveCommas() bool { return t.facts.RivalDelimiter != 0 }

// hasCommaColumn says whether the table has a column of numbers with decimal commas.
func (t *Table) hasCommaColumn() bool {
	places, seen := make([]int, len(t.fields)), make([]content.Set, len(t.fields))
	for i := range places {
		places[i] = i
	}
	_ = t.scan(places, func(b *batch.Batch) error { // Index has found no fault
		for i := range b.Columns {
			for row := range b.Rows() {
				seen[i] |= content.Of(b.Columns[i].Cell(row))
			}
		}
		return nil
	})
	return slices.ContainsFunc(seen, func(s content.Set) bool { return s.Typed() && s.Has(content.Comma) })
}
