package split

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/pairs"
	"github.com/rowfold/rowfold/internal/scan"
)

// pairSplitter cuts key;value rows. Where the values are only wanted as
// numbers, and most share a shape, it decodes them in the same pass.
type pairSplitter struct {
	layout  Layout
	columns []int // which each field is: keyColumn, valueColumn or neither
	numeric bool

	rows                   pairs.Rows
	shape                  pairs.Shape
	valueStarts, valueLens []uint32
	failures, rest         int      // batches running that had no shape, and to go before the next try
	dropped                []uint32 // blank and bad rows
	decoded                batch.Decoded

	marks      []uint64
	delimiters []uint32
	nowhere    []uint32 // all zero
}

const keyColumn, valueColumn = 0, 1

func newPairs(layout Layout, fields []field.Field, k kernel.Kernel) (splitter, error) {
	p := &pairSplitter{layout: layout, numeric: true, rows: pairs.Rows{Kernel: k}}
	for _, f := range fields {
		column, err := layout.Column(f)
		if err != nil {
			return nil, err
		}
		// Decoded values are rescaled in place, so two fields cannot share them.
		p.numeric = p.numeric && (column != valueColumn || f.Numeric && !slices.Contains(p.columns, valueColumn))
		p.columns = append(p.columns, column)
	}
	p.learnShape([]byte("0.0"))
	return p, nil
}

func (p *pairSplitter) learnShape(row []byte) {
	p.shape = pairs.ShapeOf(row, p.layout.Delimiter, byte(cmp.Or(p.layout.Mark, Point)))
}

func (p *pairSplitter) split(b *batch.Batch) int {
	r := &p.rows
	r.Find(b.Text, p.layout.Delimiter)
	p.valueStarts, p.valueLens = batch.Sized(p.valueStarts, len(r.Ends)), batch.Sized(p.valueLens, len(r.Ends))
	p.dropped = p.dropped[:0]
	decoded := p.numeric && p.decode(b)
	if !decoded && !p.cutShort(b) {
		p.cutAll(b)
	}
	p.closeGaps()

	b.Starts, b.Ends = r.Starts, r.Ends
	for i, column := range p.columns {
		c := &b.Columns[i]
		switch column {
		case keyColumn:
			c.Starts, c.Lens, c.Found = r.Starts, r.KeyLens, true
		case valueColumn:
			c.Starts, c.Lens, c.Found = p.valueStarts, p.valueLens, true
			if decoded {
				p.decoded = batch.Decoded{Values: r.Values, Scale: p.shape.Scale, Bound: pairs.Bound, Odd: r.Odd}
				c.Decoded = &p.decoded
			}
		default:
			p.nowhere = batch.Sized(p.nowhere, len(r.Ends))
			c.Starts, c.Lens = p.nowhere, p.nowhere
		}
	}
	return len(b.Text)
}

// decode tries the fast path, and says whether it served.
func (p *pairSplitter) decode(b *batch.Batch) bool {
	if p.rest > 0 {
		p.rest--
		return false
	}
	r := &p.rows
	r.Decode(b.Text, &p.shape)
	if len(r.Odd) > len(r.Ends)/8 {
		// If the values have no one shape, trying for it only wastes time.
		const mostRest = 64
		p.learnShape(p.row(b, r.Odd[len(r.Odd)/2]))
		p.rest, p.failures = min(p.failures, mostRest), p.failures+1
		return false
	}
	p.failures = 0
	return p.cutOdd(b)
}

// cutShort serves numbers that fit in a tail but share no shape. A vector
// kernel finds their keys, and what it makes of the values is ignored.
func (p *pairSplitter) cutShort(b *batch.Batch) bool {
	r, header := &p.rows, p.layout.HeaderLine
	shape, fits := pairs.LooseShapeOf(b.Text[:r.Ends[0]], p.layout.Delimiter)
	if !fits || r.Kernel == kernel.Portable || header != "" && isDecimalDigit(header[len(header)-1]) {
		return false
	}
	if r.Decode(b.Text, &shape); len(r.Odd) > len(r.Ends)/8 {
		return false
	}
	n, ending := len(r.Ends), shape.Ending()
	starts, keyLens, valueStarts, valueLens := r.Starts[:n], r.KeyLens[:n], p.valueStarts[:n], p.valueLens[:n]
	for row, end := range r.Ends {
		start := starts[row] + keyLens[row] + 1
		valueStarts[row], valueLens[row] = start, end-ending-start
	}
	return p.cutOdd(b)
}

// cutOdd hands the rows that Decode left to the general parser, unless it finds
// that the others cannot be trusted.
func (p *pairSplitter) cutOdd(b *batch.Batch) bool {
	r := &p.rows
	// Each decoded row has a delimiter. If the counts agree, none has two.
	delimiters := len(r.Ends) - len(r.Odd)
	for _, row := range r.Odd {
		delimiters += bytes.Count(p.row(b, row), []byte{p.layout.Delimiter})
	}
	if delimiters != r.Delimiters {
		return false
	}
	for _, row := range r.Odd {
		p.cut(b, row)
	}
	return true
}

// cutAll finds every row's key and value, and decodes nothing.
func (p *pairSplitter) cutAll(b *batch.Batch) {
	r := &p.rows
	p.marks = scan.Mark(r.Kernel, p.marks, b.Text, p.layout.Delimiter, p.layout.Delimiter)
	p.delimiters = append(scan.Positions(r.Kernel, p.delimiters, p.marks), ^uint32(0), ^uint32(0))
	r.Odd = r.Odd[:0]

	start, next, headerLen := uint32(0), p.delimiters, uint32(len(p.layout.HeaderLine))
	for row, end := range r.Ends {
		r.Starts[row] = start
		stop := end
		if end > 0 && b.Text[end-1] == '\r' {
			stop--
		}
		// A value that ends in a digit is not blank, and has no second carriage return.
		if at := next[0]; at < end && next[1] > end && b.Text[stop-1]-'0' <= 9 && stop-start != headerLen {
			r.KeyLens[row], p.valueStarts[row], p.valueLens[row] = at-start, at+1, stop-at-1
			next = next[1:]
		} else {
			p.cut(b, uint32(row))
			for next[0] < end {
				next = next[1:]
			}
		}
		start = end + 1
	}
}

func (p *pairSplitter) row(b *batch.Batch, row uint32) []byte {
	return b.Text[p.rows.Starts[row]:p.rows.Ends[row]]
}

// cut is the general parser, which alone decides what a row is.
func (p *pairSplitter) cut(b *batch.Batch, row uint32) {
	delimiter, start := p.layout.Delimiter, p.rows.Starts[row]
	line := bytes.TrimRight(p.row(b, row), "\r")
	at := bytes.IndexByte(line, delimiter)
	var cause string
	switch {
	case isBlankPair(line, delimiter), p.layout.Header && string(headerLine(line)) == p.layout.HeaderLine:
	case at < 0:
		cause = fmt.Sprintf("no %q between key and value", delimiter)
	case bytes.IndexByte(line[at+1:], delimiter) >= 0:
		cause = fmt.Sprintf("more than one %q", delimiter)
	default:
		p.rows.KeyLens[row], p.valueStarts[row], p.valueLens[row] = uint32(at), start+uint32(at)+1, uint32(len(line)-at-1)
		return
	}
	p.dropped = append(p.dropped, row)
	if cause != "" {
		b.Bad = append(b.Bad, batch.BadRow{Start: start, End: p.rows.Ends[row], Cause: cause})
	}
}

func isBlankPair(line []byte, delimiter byte) bool {
	for _, c := range line {
		if c != ' ' && c != '\t' && c != delimiter {
			return false
		}
	}
	return true
}

// closeGaps removes the dropped rows from every column.
func (p *pairSplitter) closeGaps() {
	if len(p.dropped) == 0 {
		return
	}
	r := &p.rows
	r.Starts, r.Ends = withoutRows(r.Starts, p.dropped), withoutRows(r.Ends, p.dropped)
	r.KeyLens, r.Values = withoutRows(r.KeyLens, p.dropped), withoutRows(r.Values, p.dropped)
	p.valueStarts, p.valueLens = withoutRows(p.valueStarts, p.dropped), withoutRows(p.valueLens, p.dropped)

	odd, gone := r.Odd[:0], 0 // every dropped row was odd
	for _, row := range r.Odd {
		if gone < len(p.dropped) && row == p.dropped[gone] {
			gone++
		} else {
			odd = append(odd, row-uint32(gone))
		}
	}
	r.Odd = odd
}

// withoutRows deletes the listed rows, which are in order, from s.
func withoutRows[T uint32 | int64](s []T, rows []uint32) []T {
	kept := s[:rows[0]]
	for i, row := range rows {
		next := uint32(len(s))
		if i+1 < len(rows) {
			next = rows[i+1]
		}
		kept = append(kept, s[row+1:next]...)
	}
	return kept
}
