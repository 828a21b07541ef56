package split

import (
	"bytes"
	"errors"
	"slices"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/scan"
	"github.com/rowfold/rowfold/reader/split/internal/logtext"
)

var errNULRun = errors.New("NUL bytes, as left where logrotate's copytruncate cut a log that was still being written: " +
	`remove them with tr -d '\000'`)

// logLines is the part that the log splitters share. A log has one record on a
// line, so every line starts out as a row with all its cells missing. Fast
// paths fill in what they can, each other line goes to the format's general
// parser, and blank and bad lines are taken out at the end.
type logLines struct {
	kernel      kernel.Kernel
	marker      logtext.Marker // each splitter adds the bitmaps that it needs
	newlines    logtext.Bitmap
	backslashes logtext.Bitmap
	escapes     []uint32 // the backslashes that are not themselves escaped
	dropped     []int
}

// A lineParser is a format's general parser. It alone says what is wrong with a line.
type lineParser interface {
	// parseLine fills in a row's cells from its line, which is not blank and
	// has no NUL and no line ending.
	parseLine(b *batch.Batch, row int, line []byte) error
}

func (l *logLines) init(k kernel.Kernel) {
	l.kernel = k
	l.marker.Want(&l.newlines, '\n', '\n')
	l.marker.Want(&l.backslashes, '\\', '\\')
}

func (l *logLines) begin(b *batch.Batch) {
	l.marker.Mark(l.kernel, b.Text)
	l.listEscapes()
	l.dropped = l.dropped[:0]

	b.Ends = scan.Positions(l.kernel, b.Ends, l.newlines)
	starts, start := batch.Sized(b.Starts, b.Rows()), uint32(0)
	for row, end := range b.Ends {
		starts[row], start = start, end+1
	}
	b.Starts = starts
	for i := range b.Columns {
		c := &b.Columns[i]
		c.Resize(b.Rows())
		clear(c.Starts)
		clear(c.Lens)
	}
}

func (l *logLines) listEscapes() {
	l.escapes = l.escapes[:0]
	if l.backslashes.Empty() {
		return
	}
	all := scan.Positions(l.kernel, l.escapes, l.backslashes)
	escapes, free := all[:0], uint32(0)
	for _, at := range all {
		if at >= free {
			escapes, free = append(escapes, at), at+2
		}
	}
	l.escapes = escapes
}

// dropEscaped leaves marked only the quotes that no backslash escapes.
func (l *logLines) dropEscaped(quotes logtext.Bitmap) {
	for _, at := range l.escapes {
		quotes.Clear(at + 1)
	}
}

// redo hands a row to the general parser. Rows must come in order.
func (l *logLines) redo(b *batch.Batch, row int, parser lineParser) {
	for i := range b.Columns {
		b.Columns[i].SetSpan(row, 0, 0)
	}
	line := bytes.TrimRight(b.Text[b.Starts[row]:b.Ends[row]], "\r")
	var err error
	switch {
	case isBlankLine(line):
		l.dropped = append(l.dropped, row)
	case bytes.IndexByte(line, 0) >= 0:
		err = errNULRun
	default:
		err = parser.parseLine(b, row, line)
	}
	if err != nil {
		l.dropped = append(l.dropped, row)
		b.Bad = append(b.Bad, batch.BadRow{Start: b.Starts[row], End: b.Ends[row], Cause: err.Error()})
	}
}

func isBlankLine(line []byte) bool {
	return len(line) == 0 || line[0] <= ' ' && len(bytes.TrimLeft(line, " \t\r")) == 0
}

// finish takes out the blank and bad lines, and notes which fields were found.
func (l *logLines) finish(b *batch.Batch) {
	b.Starts, b.Ends = l.kept(b.Starts), l.kept(b.Ends)
	for i := range b.Columns {
		c := &b.Columns[i]
		c.Starts, c.Lens = l.kept(c.Starts), l.kept(c.Lens)
		set := func(n uint32) bool { return n != 0 }
		c.Found = slices.ContainsFunc(c.Starts, set) || slices.ContainsFunc(c.Lens, set)
	}
}

func (l *logLines) kept(rows []uint32) []uint32 {
	for i, row := range l.dropped {
		end := len(rows)
		if i+1 < len(l.dropped) {
			end = l.dropped[i+1]
		}
		copy(rows[row-i:], rows[row+1:end])
	}
	return rows[:len(rows)-len(l.dropped)]
}

// hasBackslash says whether any cell of a column that still lies in the batch's text has one.
func (l *logLines) hasBackslash(c *batch.Column) bool {
	if len(l.escapes) == 0 {
		return false
	}
	for row, start := range c.Starts {
		if end := start + c.Lens[row]; l.backslashes.NextBefore(start, end) < end {
			return true
		}
	}
	return false
}

// appendLogCell appends a cell of JSON or logfmt, where only a value in quotes has escapes.
func appendLogCell(dst []byte, c *batch.Column, row int) []byte {
	if start := c.Starts[row]; start > 0 && c.Text[start-1] == '"' {
		return logtext.Unescape(dst, c.Cell(row))
	}
	return append(dst, c.Cell(row)...)
}
