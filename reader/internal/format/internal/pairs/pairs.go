// Package pairs splits the key;value rows of the billion-row challenge.
package pairs

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/scan"
	"github.com/rowfold/rowfold/internal/token"
	"github.com/rowfold/rowfold/reader/internal/format/internal/csv"
	kernels "github.com/rowfold/rowfold/reader/internal/pairs"
)

// Splitter cuts key;value rows. Where the values are only wanted as
// numbers, and most share a shape, it decodes them in the same pass.
type Splitter struct {
	header  *csv.Header
	columns []int // which each field is: keyColumn, valueColumn or neither
	numeric bool
	mark    byte // of the values

	dropsMarks bool // each row is checked for a byte order mark

	rows                   kernels.Rows
	shape                  kernels.Shape
	valueStarts, valueLens []uint32
	failures               int      // how many batches in a row had no common shape
	cooldownBatches        int      // how many to read without the fast path, before it is tried again
	dropped                []uint32 // blank and bad rows
	decoded                batch.Decoded

	marks      []uint64
	delimiters []uint32
	nowhere    []uint32 // all zero
}

const (
	keyColumn, valueColumn = 0, 1

	delimiter = ';'
)

// New returns a splitter for fields, whose columns are given. The header, if
// there is one, must not end with a digit.
func New(fields []field.Field, columns []int, top csv.Top, k kernel.Kernel) *Splitter {
	p := &Splitter{columns: columns, header: csv.NewHeader(top), numeric: true, mark: '.', rows: kernels.Rows{Kernel: k}}
	for i, f := range fields {
		if columns[i] == valueColumn {
			// Decoded values are rescaled in place, so two fields cannot share them.
			p.numeric = p.numeric && f.Numeric && slices.Index(columns, valueColumn) == i
			p.mark = cmp.Or(f.Mark, p.mark)
		}
		p.dropsMarks = p.dropsMarks || columns[i] != valueColumn && !f.Key
	}
	p.learnShape([]byte("0.0"))
	return p
}

func (p *Splitter) learnShape(row []byte) {
	p.shape = kernels.ShapeOf(row, delimiter, p.mark)
}

// Split cuts all of a batch.
func (p *Splitter) Split(b *batch.Batch) int {
	r := &p.rows
	p.dropped = p.dropped[:0]
	decoded := p.numeric && p.decode(b)
	if !decoded && !p.cutShort(b) {
		p.cutAll(b)
	}
	p.closeGaps()
	if p.dropsMarks {
		p.dropMarks(b.Text)
	}

	b.Starts, b.Ends = r.Starts, r.Ends
	for i, column := range p.columns {
		c := &b.Columns[i]
		switch column {
		case keyColumn:
			c.Starts, c.Lens, c.Found = r.Starts, r.KeyLens, true
		case valueColumn:
			c.Starts, c.Lens, c.Found = p.valueStarts, p.valueLens, true
			if decoded {
				p.decoded = batch.Decoded{Values: r.Values, Scale: p.shape.Scale, Bound: r.Bound, Odd: r.Odd}
				c.Decoded = &p.decoded
			}
		default:
			p.nowhere = batch.Sized(p.nowhere, len(r.Ends))
			c.Starts, c.Lens = p.nowhere, p.nowhere
		}
	}
	return len(b.Text)
}

// read finds the rows, and decodes those of this shape unless it is nil.
func (p *Splitter) read(b *batch.Batch, shape *kernels.Shape) {
	p.rows.Read(b.Text, delimiter, shape)
	rows := len(p.rows.Ends)
	p.valueStarts, p.valueLens = batch.Sized(p.valueStarts, rows), batch.Sized(p.valueLens, rows)
}

// decode tries the fast path, and says whether it served.
func (p *Splitter) decode(b *batch.Batch) bool {
	if p.cooldownBatches > 0 {
		p.cooldownBatches--
		return false
	}
	r := &p.rows
	p.read(b, &p.shape)
	if len(r.Odd) > len(r.Ends)/8 {
		// If the values have no one shape, trying for it only wastes time.
		const longestCooldown = 64
		p.learnShape(p.row(b, r.Odd[len(r.Odd)/2]))
		p.cooldownBatches, p.failures = min(p.failures, longestCooldown), p.failures+1
		return false
	}
	p.failures = 0
	return p.cutOdd(b)
}

// cutShort serves numbers that fit in a tail but share no shape. A vector
// kernel finds their keys, and what it makes of the values is ignored.
func (p *Splitter) cutShort(b *batch.Batch) bool {
	r := &p.rows
	shape, fits := kernels.LooseShapeOf(b.Text[:bytes.IndexByte(b.Text, '\n')], delimiter)
	if !fits || r.Kernel == kernel.Portable {
		return false
	}
	p.read(b, &shape)
	if len(r.Odd) > len(r.Ends)/8 {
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
func (p *Splitter) cutOdd(b *batch.Batch) bool {
	r := &p.rows
	// Each decoded row has a delimiter. If the counts agree, none has two.
	delimiters := len(r.Ends) - len(r.Odd)
	for _, row := range r.Odd {
		delimiters += bytes.Count(p.row(b, row), []byte{delimiter})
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
func (p *Splitter) cutAll(b *batch.Batch) {
	r := &p.rows
	p.read(b, nil)
	p.marks = scan.Mark(r.Kernel, p.marks, b.Text, delimiter, delimiter)
	p.delimiters = append(scan.Positions(r.Kernel, p.delimiters, p.marks), ^uint32(0), ^uint32(0))

	start, next := uint32(0), p.delimiters
	for row, end := range r.Ends {
		r.Starts[row] = start
		stop := end
		if end > 0 && b.Text[end-1] == '\r' {
			stop--
		}
		// A value that ends in a digit is no name, is not blank, and has no second carriage return.
		if at := next[0]; at < end && next[1] > end && b.Text[stop-1]-'0' <= 9 {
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

func (p *Splitter) row(b *batch.Batch, row uint32) []byte {
	return b.Text[p.rows.Starts[row]:p.rows.Ends[row]]
}

// cut is the general parser, which alone decides what a row is.
func (p *Splitter) cut(b *batch.Batch, row uint32) {
	start := p.rows.Starts[row]
	line := bytes.TrimRight(p.row(b, row), "\r")
	at := bytes.IndexByte(line, delimiter)
	isHeader, cause := p.checkHeader(line)
	fatal, value := cause != "", line[at+1:]
	switch {
	case fatal, isHeader, isBlank(line):
	case at < 0:
		cause = fmt.Sprintf("no %q between key and value", delimiter)
	case bytes.IndexByte(value, delimiter) >= 0:
		cause = fmt.Sprintf("more than one %q", delimiter)
		if line[0] == '"' {
			cause += "; if that is a quoted cell, give --format csv"
		}
	default:
		p.rows.KeyLens[row], p.valueStarts[row], p.valueLens[row] = uint32(at), start+uint32(at)+1, uint32(len(value))
		return
	}
	p.dropped = append(p.dropped, row)
	if cause != "" {
		b.Bad = append(b.Bad, batch.BadRow{Start: start, End: p.rows.Ends[row], Cause: cause, Fatal: fatal})
	}
}

func (p *Splitter) checkHeader(line []byte) (same bool, cause string) {
	if p.header == nil || len(line) == 0 || token.IsDigit(line[len(line)-1]) {
		return false, ""
	}
	cells, _ := csv.Dialect{Delimiter: delimiter}.Cells(nil, line, 0)
	return p.header.Check(cells)
}

func (p *Splitter) dropMarks(text []byte) {
	const size = uint32(len(batch.ByteOrderMark))
	r := &p.rows
	for row, start := range r.Starts {
		if text[start] == batch.ByteOrderMark[0] && bytes.HasPrefix(text[start:], []byte(batch.ByteOrderMark)) {
			r.Starts[row], r.KeyLens[row] = start+size, r.KeyLens[row]-size
		}
	}
}

func isBlank(line []byte) bool {
	for _, c := range bytes.TrimPrefix(line, []byte(batch.ByteOrderMark)) {
		if c != ' ' && c != '\t' && c != delimiter {
			return false
		}
	}
	return true
}

// closeGaps removes the dropped rows from every column.
func (p *Splitter) closeGaps() {
	if len(p.dropped) == 0 {
		return
	}
	r := &p.rows
	r.Starts, r.Ends = batch.WithoutRows(r.Starts, p.dropped), batch.WithoutRows(r.Ends, p.dropped)
	r.KeyLens, r.Values = batch.WithoutRows(r.KeyLens, p.dropped), batch.WithoutRows(r.Values, p.dropped)
	p.valueStarts, p.valueLens = batch.WithoutRows(p.valueStarts, p.dropped), batch.WithoutRows(p.valueLens, p.dropped)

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
