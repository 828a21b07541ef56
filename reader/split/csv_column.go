package split

import (
	"bytes"
	"unsafe"
)

// What may have to be stripped from the edge of a cell.
const (
	spaceEdge = 1 << iota
	quoteEdge
)

// readColumn fills col with the cells at one index of every row.
func (c *csvSplitter) readColumn(b *Batch, col *Column, index int) {
	col.Resize(b.Rows())
	col.Found = index >= 0
	if index < 0 || b.Rows() == 0 {
		clear(col.Starts)
		clear(col.Lens)
		return
	}
	edges := c.readSpans(b, col, index)
	if edges&spaceEdge != 0 {
		edges = c.trimSpaces(col)
	}
	switch {
	case edges&quoteEdge == 0:
	case c.plain:
		stripQuotes(col)
	default:
		unquoteCells(col)
	}
}

// readSpans fills col with cells as they were written, and returns the kinds of
// byte seen at their edges. An empty cell shows the bytes around it.
func (c *csvSplitter) readSpans(b *Batch, col *Column, index int) (edges uint8) {
	starts := col.Starts
	lens, firstCuts := col.Lens[:len(starts)], c.firstCuts[:len(starts)]
	text, kinds := unsafe.Pointer(&b.Text[0]), &c.edges
	set := func(row int, start, end uint32) {
		starts[row], lens[row] = start, end-start
		edges |= kinds[*(*byte)(unsafe.Add(text, start))] | kinds[*(*byte)(unsafe.Add(text, int(end)-1))]
	}
	switch last := c.width - 1; {
	case last == 0:
		for row, end := range b.Ends[:len(starts)] {
			set(row, b.Starts[row], end)
		}
	case index == 0:
		for row, start := range b.Starts[:len(starts)] {
			set(row, start, c.cuts[firstCuts[row]])
		}
	case index == last:
		cuts := c.cuts[index-1:]
		for row, end := range b.Ends[:len(starts)] {
			set(row, cuts[firstCuts[row]]+1, end)
		}
	default:
		cuts := unsafe.Pointer(&c.cuts[index-1])
		for row, first := range firstCuts {
			around := (*[2]uint32)(unsafe.Add(cuts, 4*uintptr(first)))
			set(row, around[0]+1, around[1])
		}
	}
	return edges
}

// trimSpaces returns the kinds of byte that the trimmed cells start with.
func (c *csvSplitter) trimSpaces(col *Column) (edges uint8) {
	text, kinds, starts := col.Text, &c.edges, col.Starts
	lens := col.Lens[:len(starts)]
	for row, start := range starts {
		end := start + lens[row]
		for kinds[text[start]] == spaceEdge { // the delimiter or newline stops it
			start++
		}
		for start < end && kinds[text[end-1]] == spaceEdge {
			end--
		}
		starts[row], lens[row] = start, end-start
		edges |= kinds[text[start]]
	}
	return edges
}

// stripQuotes handles cells that either are bare or have just their two quotes.
// It has no branch, since writers quote only the cells that need it.
func stripQuotes(col *Column) {
	text, starts := col.Text, col.Starts
	lens := col.Lens[:len(starts)]
	for row, start := range starts {
		var quoted uint32
		if text[start] == '"' {
			quoted = 1
		}
		starts[row], lens[row] = start+quoted, lens[row]-2*quoted
	}
}

// unquoteCells handles any cells. It copies the column only if it must.
func unquoteCells(col *Column) {
	for row, start := range col.Starts {
		if col.Text[start] == '"' && !simplyQuoted(col.Cell(row)) {
			col.Rewrite(func(dst []byte, row int) []byte { return appendCell(dst, col.Cell(row)) })
			return
		}
	}
	stripQuotes(col)
}

// simplyQuoted says whether the next quote of a cell that starts with one ends it.
func simplyQuoted(cell []byte) bool {
	return len(cell) > 1 && bytes.IndexByte(cell[1:], '"') == len(cell)-2
}
