package scan

import (
	"bytes"
	"math/bits"
	"slices"

	"github.com/rowfold/rowfold/internal/kernel"
)

// A Table holds the bitmaps of delimited text, which vector kernels make in one pass.
type Table struct {
	Cuts    []uint64 // delimiters and newlines, whether or not within quotes
	Details []Detail // one for each word of Cuts

	listed   []uint32 // the positions of Cuts, if they were listed in passing
	newlines int      // how many of those are newlines
	scratch  []uint64

	//nolint:unused // Only the x86 kernels have a short cut for plain text.
	unplain [16]byte // the spaces and the quotes, by their low four bits
	//nolint:unused // Likewise.
	rest int // batches to go before text is next tried as plain
}

// A Detail says more of 64 bytes. Quotes and Spaces are set only under Edges.Quoted.
type Detail struct {
	Newlines, Quotes uint64
	Spaces           uint64 // tabs and carriage returns too, but not the delimiter
}

// Edges says what there may be at the edges of cells. A false one is certain.
type Edges struct {
	Padded   bool // spaces that start a cell, or come before a delimiter
	Trailing bool // spaces before a newline
	Quoted   bool // a quote that starts a cell, but for spaces

	NoApostrophes bool // the text has none at all; this one is certain only if it is true
}

// Mark fills t from text, which must not be empty. Bits past the end are zero.
// It may read up to 63 bytes after text.
func (t *Table) Mark(k kernel.Kernel, text []byte, delimiter byte) Edges {
	words := (len(text) + 63) / 64
	t.Cuts, t.Details = slices.Grow(t.Cuts[:0], words)[:words], slices.Grow(t.Details[:0], words)[:words]
	t.listed, t.newlines = t.listed[:0], 0
	edges := t.mark(k, text, delimiter)
	within, last := lastWord(text), &t.Details[words-1]
	t.Cuts[words-1] &= within
	*last = Detail{last.Newlines & within, last.Quotes & within, last.Spaces & within}
	return edges
}

// Newlines counts the newlines among marks, which are Cuts or some of them.
func (t *Table) Newlines(marks []uint64) (count int) {
	if len(t.listed) > 0 && &marks[0] == &t.Cuts[0] {
		return t.newlines
	}
	for w, detail := range t.Details[:len(marks)] {
		count += bits.OnesCount64(marks[w] & detail.Newlines)
	}
	return count
}

// Positions is like the function, for Cuts as Mark left them. It takes dst for its own.
func (t *Table) Positions(k kernel.Kernel, dst []uint32) []uint32 {
	if len(t.listed) == 0 {
		return Positions(k, dst, t.Cuts)
	}
	dst, t.listed = t.listed, dst[:0]
	return dst
}

// markPortable searches for a byte before marking it, as a search is far cheaper.
func (t *Table) markPortable(text []byte, delimiter byte) Edges {
	has := func(c byte) bool { return c != delimiter && bytes.IndexByte(text, c) >= 0 }
	marks := func(c byte) []uint64 {
		t.scratch = Mark(kernel.Portable, t.scratch, text, c, c)
		return t.scratch
	}
	markPortable(t.Cuts, &text[0], delimiter, delimiter)
	for w, newlines := range marks('\n') {
		t.Cuts[w] |= newlines
		t.Details[w] = Detail{Newlines: newlines}
	}
	edges := Edges{Quoted: has('"')}
	if edges.Quoted {
		for w, quotes := range marks('"') {
			t.Details[w].Quotes = quotes
		}
	}
	for _, space := range []byte(" \t\r") {
		if !has(space) {
			continue
		}
		edges.Padded, edges.Trailing = true, true
		if edges.Quoted {
			for w, spaces := range marks(space) {
				t.Details[w].Spaces |= spaces
			}
		}
	}
	return edges
}

// SpanRows is how many rows past the last Spans may read and write.
const SpanRows = 7

// Spans sets starts[i] and lens[i] to what lies between the positions
// cuts[i*stride] and cuts[i*stride+1]. All three need capacity for SpanRows more rows.
func Spans(k kernel.Kernel, starts, lens, cuts []uint32, stride int) {
	if len(starts) > 0 {
		rows := len(starts) + SpanRows
		_, _, _ = starts[:rows], lens[:rows], cuts[:(rows-1)*stride+2]
		spans(k, starts, lens, cuts, stride)
	}
}

func spansPortable(starts, lens, cuts []uint32, stride int) {
	lens = lens[:len(starts)]
	for i := range starts {
		around := cuts[i*stride:][:2]
		starts[i], lens[i] = around[0]+1, around[1]-around[0]-1
	}
}
