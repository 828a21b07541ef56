package csv

import (
	"bytes"
	"unsafe"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/scan"
)

// readColumn fills col with the cells at one index of every row.
func (c *Splitter) readColumn(b *batch.Batch, col *batch.Column, index int) {
	col.Resize(b.Rows())
	col.Found = index >= 0
	switch {
	case index < 0 || b.Rows() == 0:
		clear(col.Starts)
		clear(col.Lens)
		return
	case index == 0:
		copy(col.Starts, b.Starts)
		lens, cuts, width := col.Lens[:len(b.Starts)], c.cuts, c.Width
		for row, start := range b.Starts {
			lens[row] = cuts[row*width] - start
		}
	default:
		scan.Spans(c.kernel, col.Starts, col.Lens, c.cuts[index-1:], c.Width)
	}

	if c.edges.Padded || c.edges.Trailing && index == c.Width-1 {
		trimSpaces(col, &c.spaces)
	}
	switch {
	case !c.edges.Quoted:
	case c.plain:
		stripQuotes(col)
	default:
		unquoteCells(col)
	}
	if !c.edges.NoApostrophes {
		dropGuards(col)
	}
}

// dropGuards drops the apostrophes that keep a spreadsheet from running cells.
func dropGuards(col *batch.Column) {
	text, starts := unsafe.Pointer(unsafe.SliceData(col.Text)), col.Starts
	isApostrophe := func(start uint32) bool { return *(*byte)(unsafe.Add(text, start)) == '\'' }
	for len(starts) >= 4 && !isApostrophe(starts[0]) && !isApostrophe(starts[1]) && !isApostrophe(starts[2]) && !isApostrophe(starts[3]) {
		starts = starts[4:]
	}
	for row := len(col.Starts) - len(starts); row < len(col.Starts); row++ {
		if isApostrophe(col.Starts[row]) && content.IsGuarded(col.Cell(row)) {
			col.Starts[row]++
			col.Lens[row]--
		}
	}
}

func trimSpaces(col *batch.Column, spaces *[256]bool) {
	text, starts := col.Text, col.Starts
	lens := col.Lens[:len(starts)]
	for row, start := range starts {
		end := start + lens[row]
		for spaces[text[start]] { // the delimiter or newline stops it
			start++
		}
		for start < end && spaces[text[end-1]] {
			end--
		}
		starts[row], lens[row] = start, end-start
	}
}

// stripQuotes handles cells that either are bare or have just their two quotes.
// It has no branch, since writers quote only the cells that need it.
func stripQuotes(col *batch.Column) {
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
func unquoteCells(col *batch.Column) {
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
