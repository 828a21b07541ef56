package csv

import (
	"math/bits"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/scan"
)

// tableMarks finds the delimiters and newlines that lie outside quotes.
type tableMarks struct {
	Dialect
	kernel kernel.Kernel

	marks    []uint64 // the result
	newlines int      // how many of those are newlines
	edges    scan.Edges

	// plain says that every cell that starts with a quote ends at the next one.
	plain bool

	all      scan.Table
	unquoted []uint64
	digits   []uint64
	record   record
}

// find marks the whole records of b.Text, at least as far as b.Limit.
func (m *tableMarks) find(b *batch.Batch) {
	m.edges = m.all.Mark(m.kernel, b.Text, m.Delimiter)
	m.marks, m.plain = m.all.Cuts, true
	if m.edges.Quoted {
		m.unquoted = batch.Sized(m.unquoted, len(m.marks))
		m.marks = m.unquoted
		clear(m.marks)
		m.markUnquoted(b)
	}
	m.newlines = m.all.Newlines(m.marks)
}

// positions lists the marks, reusing dst.
func (m *tableMarks) positions(dst []uint32) []uint32 {
	if m.edges.Quoted {
		return scan.Positions(m.kernel, dst, m.marks)
	}
	return m.all.Positions(m.kernel, dst)
}

// hasQuotedDecimalComma looks at the commas within quotes and between digits, in the start of the text that was marked.
func (m *tableMarks) hasQuotedDecimalComma(text []byte) bool {
	m.digits = scan.Mark(m.kernel, m.digits, text, '0', '9')
	words := min(len(m.marks), len(m.digits))
	all, marks := m.all.Cuts[:words], m.marks[:words]
	for w, digits := range m.digits[:words] {
		for inside := all[w] &^ marks[w] & (digits<<1 | 1) & (digits>>1 | 1<<63); inside != 0; inside &= inside - 1 {
			if at := 64*w + bits.TrailingZeros64(inside); at < len(text) && content.IsQuotedDecimalComma(text, at) {
				return true
			}
		}
	}
	return false
}

// markUnquoted pairs quotes a word at a time, and has the general parser read
// each record on which that fails.
func (m *tableMarks) markUnquoted(b *batch.Batch) {
	for start := 0; start < b.Limit; start = m.record.end + 1 {
		doubt, ok := m.pairQuotes(start, len(b.Text))
		if ok {
			return
		}
		m.plain = false
		start = m.unmarkRecord(doubt)
		if start >= b.Limit || !m.parse(&m.record, b.Text, start, b.More) {
			return
		}
		m.markRecord(&m.record)
	}
}

// pairQuotes marks from the record at start on, supposing that quotes open and
// close by turns. It stops at the first byte that puts this in doubt: an opening
// quote that does not start its cell, text after a closing one or, under loose
// quoting, a cut between the two.
func (m *tableMarks) pairQuotes(start, size int) (doubt int, ok bool) {
	first := start / 64
	marks := m.marks[first:]
	all, details := m.all.Cuts[first:][:len(marks)], m.all.Details[first:][:len(marks)]
	all[0] &^= 1<<(start%64) - 1
	details[0].Quotes &^= 1<<(start%64) - 1

	loose, spaced := m.Quoting != StrictQuotes, m.edges.Padded || m.edges.Trailing
	var inside, closed, doubled, wanting uint64
	cellStarts := uint64(1) << (start % 64)
	for w := range marks {
		quotes := details[w].Quotes
		inside = scan.Parity(quotes) ^ uint64(int64(inside)>>63)
		cuts, closing := all[w]&^inside, quotes&^inside
		marks[w] |= cuts

		justClosed := closing<<1 | closed
		firstBytes, nextBytes := cuts<<1|cellStarts, justClosed&^quotes
		cellStarts, closed = cuts>>63, closing>>63
		if spaced {
			// Adding a bit to a run of spaces carries it to the byte after the run.
			spaces := details[w].Spaces
			var carry uint64
			firstBytes, carry = bits.Add64(spaces, firstBytes, 0)
			nextBytes, wanting = bits.Add64(spaces, nextBytes|wanting, 0)
			cellStarts, nextBytes = cellStarts|carry, nextBytes&^spaces
		}

		doubled |= justClosed & quotes
		doubts := quotes&inside&^(firstBytes|justClosed) | nextBytes&^cuts
		if loose {
			doubts |= all[w] & inside
		}
		if doubts != 0 {
			return 64*(first+w) + bits.TrailingZeros64(doubts), false
		}
	}
	m.plain = m.plain && doubled == 0
	return size - 1, int64(inside) >= 0
}

// unmarkRecord clears the marks from the record that holds doubt on, and returns
// where it starts.
func (m *tableMarks) unmarkRecord(doubt int) (start int) {
	w := doubt / 64
	m.marks[w] &= 1<<(doubt%64) - 1
	for ; w > 0 && m.marks[w]&m.all.Details[w].Newlines == 0; w-- {
		m.marks[w] = 0
	}
	kept := bits.Len64(m.marks[w] & m.all.Details[w].Newlines)
	m.marks[w] &= 1<<kept - 1
	return 64*w + kept
}

// markRecord gives a record with wrong quotes a wrong number of cells, which is
// what the next step looks out for.
func (m *tableMarks) markRecord(r *record) {
	mark := func(at int) { m.marks[at/64] |= 1 << (at % 64) }
	switch {
	case r.fault == "":
		for _, at := range r.delimiters {
			mark(int(at))
		}
	case m.Width == 1:
		mark(r.start)
	}
	mark(r.end)
}
