package split

import (
	"bytes"
	"math/bits"

	"github.com/rowfold/rowfold/reader/split/internal/scan"
	"github.com/rowfold/rowfold/reader/split/kernel"
)

// tableMarks finds the delimiters and newlines that lie outside quotes.
type tableMarks struct {
	dialect
	kernel kernel.Kernel

	// The result. A record with wrong quotes has a delimiter marked on its
	// newline, which no good row can have.
	delimiters, newlines []uint64

	// plain says that every cell that starts with a quote ends at the next one.
	plain bool

	allDelimiters, allNewlines, quotes, spaces, returns []uint64
	record                                              tableRecord
}

// find marks the whole records of b.Text, at least as far as b.limit.
func (m *tableMarks) find(b *Batch) {
	text := b.Text
	m.plain = true
	m.newlines = m.mark(m.newlines, text, '\n')
	m.delimiters = m.mark(m.delimiters, text, m.delimiter)
	if bytes.IndexByte(text, '"') < 0 {
		return
	}

	m.quotes = m.mark(m.quotes, text, '"')
	m.spaces, m.returns = m.markRare(m.spaces, text, ' '), m.markRare(m.returns, text, '\r')
	m.allDelimiters, m.delimiters = m.delimiters, zeroed(m.allDelimiters, len(m.quotes))
	m.allNewlines, m.newlines = m.newlines, zeroed(m.allNewlines, len(m.quotes))
	for start := 0; start < b.limit; start = m.record.end + 1 {
		doubt, ok := m.pairQuotes(start, len(text))
		if ok {
			return
		}
		start = m.unmarkRecord(doubt)
		if start >= b.limit || !m.parse(&m.record, text, start, b.more) {
			return
		}
		m.markRecord(&m.record)
	}
}

func (m *tableMarks) mark(dst []uint64, text []byte, c byte) []uint64 {
	return scan.Mark(m.kernel, dst, text, c, c)
}

// markRare is mark for a byte that many files lack.
func (m *tableMarks) markRare(dst []uint64, text []byte, c byte) []uint64 {
	if m.kernel == kernel.Portable && bytes.IndexByte(text, c) < 0 {
		return zeroed(dst, len(m.quotes))
	}
	return m.mark(dst, text, c)
}

func zeroed(marks []uint64, words int) []uint64 {
	marks = Sized(marks, words)
	clear(marks)
	return marks
}

// pairQuotes marks from the record at start on, supposing that quotes open and
// close by turns. It stops at the first byte that puts this in doubt: an opening
// quote that does not start its cell, or text after a closing one.
func (m *tableMarks) pairQuotes(start, size int) (doubt int, ok bool) {
	var (
		words                     = len(m.quotes)
		spaces, returns           = m.spaces[:words], m.returns[:words]
		allDelimiters, delimiters = m.allDelimiters[:words], m.delimiters[:words]
		allNewlines, newlines     = m.allNewlines[:words], m.newlines[:words]

		keep       = ^uint64(0) << (start % 64)
		cellStarts = uint64(1) << (start % 64)

		inside, closed, doubled, loose uint64
	)
	if m.quoting == looseQuotes {
		loose = ^uint64(0)
	}
	for w := start / 64; w < words; w++ {
		quotes, delimiter, newline := m.quotes[w]&keep, allDelimiters[w]&keep, allNewlines[w]&keep
		keep = ^uint64(0)
		inside = runningParity(quotes) ^ uint64(int64(inside)>>63)
		delimiters[w] |= delimiter &^ inside
		newlines[w] |= newline &^ inside

		// Adding a bit to a run of spaces carries it to the byte after the run.
		space := (spaces[w] | returns[w]) &^ delimiter
		cellEnds, closing := (delimiter|newline)&^inside, quotes&^inside
		justClosed := closing<<1 | closed&1
		firstBytes, startCarry := bits.Add64(space, cellEnds<<1|cellStarts, 0)
		nextBytes, closeCarry := bits.Add64(space, justClosed&^quotes|closed>>1, 0)
		cellStarts, closed = cellEnds>>63|startCarry, closing>>63|closeCarry<<1

		doubled |= justClosed & quotes
		doubts := quotes&inside&^(firstBytes|justClosed) | nextBytes&^(space|cellEnds) | (delimiter|newline)&inside&loose
		if doubts != 0 {
			return 64*w + bits.TrailingZeros64(doubts), false
		}
	}
	m.plain = m.plain && doubled == 0
	return size - 1, int64(inside) >= 0
}

// runningParity sets each bit to the parity of the bits up to it.
func runningParity(x uint64) uint64 {
	x ^= x << 1
	x ^= x << 2
	x ^= x << 4
	x ^= x << 8
	x ^= x << 16
	return x ^ x<<32
}

// unmarkRecord clears the marks from the record that holds doubt on, and returns
// where it starts.
func (m *tableMarks) unmarkRecord(doubt int) (start int) {
	m.plain = false
	w := doubt / 64
	m.newlines[w] &= 1<<(doubt%64) - 1
	for ; w > 0 && m.newlines[w] == 0; w-- {
		m.delimiters[w] = 0
	}
	used := bits.Len64(m.newlines[w])
	m.delimiters[w] &= 1<<used - 1
	return 64*w + used
}

func (m *tableMarks) markRecord(r *tableRecord) {
	for _, at := range r.delimiters {
		m.delimiters[at/64] |= 1 << (at % 64)
	}
	m.newlines[r.end/64] |= 1 << (r.end % 64)
	if r.fault != "" {
		m.delimiters[r.end/64] |= 1 << (r.end % 64)
	}
}
