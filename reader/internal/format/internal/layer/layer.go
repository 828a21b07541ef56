// Package layer holds the splitters that are built on other splitters: wrappers round
// a log, records that go on over several lines, and JSON that is held in a cell.
//
// A layer gives each splitter below it a batch of its own, and lends the caller
// the columns that come of that. So no splitter writes to another's slices.
package layer

import (
	"bytes"

	"github.com/rowfold/rowfold/internal/batch"
)

// A Splitter cuts records of one format.
type Splitter interface {
	// Split fills b from b.Text, and returns how many bytes it used: all of
	// them, unless its records may hold newlines; then it heeds b.Limit, and
	// leaves a record that is still open if b.More. The batch is as [Load] leaves it.
	Split(b *batch.Batch) int
}

// Load readies a batch to have all of text split.
func Load(b *batch.Batch, text []byte) {
	b.Text, b.Limit, b.More = text, len(text), false
	b.Bad, b.Repeats, b.Prose, b.Passed, b.Filtered, b.NoCommas = b.Bad[:0], b.Repeats[:0], 0, 0, 0, false
	b.NoControls = false
	for i := range b.Columns {
		c := &b.Columns[i]
		c.Text, c.Found, c.Decoded = text, false, nil
	}
}

// A stage is a splitter and the batch that it fills.
type stage struct {
	batch.Batch
	splitter Splitter
}

func newStage(s Splitter, columns int) *stage {
	return &stage{batch.Batch{Columns: make([]batch.Column, columns)}, s}
}

// splitLike splits the text of b as b itself would be split.
func (s *stage) splitLike(b *batch.Batch) int {
	Load(&s.Batch, b.Text)
	s.Offset, s.Limit, s.More, s.Context = b.Offset, b.Limit, b.More, b.Context
	return s.splitter.Split(&s.Batch)
}

// lendTo makes b a view of the stage's batch.
func (s *stage) lendTo(b *batch.Batch) {
	columns := b.Columns
	*b = s.Batch
	b.Columns = columns
	for i := range columns {
		lend(&columns[i], &s.Columns[i])
	}
}

func lend(to, from *batch.Column) {
	to.Text, to.Starts, to.Lens, to.Found, to.Decoded = from.Text, from.Starts, from.Lens, from.Found, from.Decoded
}

// A buffer gathers pieces of text into lines, for a stage to split.
type buffer struct {
	padded []byte
	starts []uint32 // of each line
}

var padding [batch.Pad]byte

func (b *buffer) reset() { b.padded, b.starts = append(b.padded[:0], padding[:]...), b.starts[:0] }

func (b *buffer) startLine() { b.starts = append(b.starts, uint32(len(b.padded)-batch.Pad)) }

func (b *buffer) write(text []byte) { b.padded = append(b.padded, text...) }

func (b *buffer) endLine() { b.padded = append(b.padded, '\n') }

// flattenLine makes a space of each newline in the line that has been started.
func (b *buffer) flattenLine() {
	line := b.padded[batch.Pad+b.starts[len(b.starts)-1]:]
	for i := bytes.IndexByte(line, '\n'); i >= 0; i = bytes.IndexByte(line, '\n') {
		line[i], line = ' ', line[i+1:]
	}
}

// split has a stage split the lines, and appends to rows which line each of its rows is.
func (b *buffer) split(s *stage, rows []uint32) []uint32 {
	b.padded = append(b.padded, padding[:]...)
	Load(&s.Batch, b.padded[batch.Pad:len(b.padded)-batch.Pad])
	if len(b.starts) == 0 {
		s.Starts, s.Ends = s.Starts[:0], s.Ends[:0]
		for i := range s.Columns {
			s.Columns[i].Resize(0)
		}
		return rows
	}
	s.splitter.Split(&s.Batch)
	line := uint32(0)
	for _, start := range s.Starts {
		for int(line)+1 < len(b.starts) && b.starts[line+1] <= start {
			line++
		}
		rows = append(rows, line)
	}
	return rows
}

// compose fills dst with a copy of the cell that pick gives for each row. A cell
// that was in quotes is still known to have been.
func compose(dst *batch.Column, rows int, pick func(row int) (*batch.Column, int)) {
	dst.Resize(rows)
	dst.RewriteQuoted(func(text []byte, row int) []byte {
		from, at := pick(row)
		return from.AppendQuoted(text, at)
	})
}

// WholeRecords makes each cell of dst the whole of its row.
func WholeRecords(dst *batch.Column, b *batch.Batch) {
	dst.Resize(b.Rows())
	dst.Text, dst.Found = b.Text, true
	for row, start := range b.Starts {
		end := b.Ends[row]
		for end > start && b.Text[end-1] == '\r' {
			end--
		}
		dst.SetSpan(row, start, end)
	}
}
