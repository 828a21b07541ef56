// Package lines is the part that all formats with one record to a line share.
// Alone, it is the splitter of plain text.
package lines

import (
	"bytes"
	"errors"
	"math/bits"
	"slices"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/logtext"
	"github.com/rowfold/rowfold/internal/scan"
)

// ErrNULs is the cause of a bad row that holds NUL bytes.
var ErrNULs = errors.New("NUL bytes, as left where logrotate's copytruncate cut a log that was still being written: " +
	`remove them with tr -d '\000'`)

// Lines starts every line as a row with all its cells missing. A format's fast
// path fills in what it can, each other line goes to its general parser, and
// blank and bad lines are taken out at the end.
type Lines struct {
	Kernel   kernel.Kernel
	Marker   logtext.Marker // each splitter adds the bitmaps that it needs
	Newlines logtext.Bitmap
	Controls logtext.Bitmap // the bytes below a space
	HasNULs  bool
	Escapes  []uint32 // the backslashes that are not themselves escaped

	// Unusual lists the rows that may be blank or start with a byte order mark.
	Unusual []uint32

	backslashes logtext.Bitmap // of Escapes
	dropped     []uint32
}

// A Parser is a format's general parser. It alone says what is wrong with a line.
type Parser interface {
	// ParseLine fills in a row's cells from its line, which is not blank and
	// has no NUL, byte order mark or line ending.
	ParseLine(b *batch.Batch, row int, line []byte) error
}

// Init must be called before the first batch.
func (l *Lines) Init(k kernel.Kernel) {
	l.Kernel = k
	l.Marker.Want(&l.Newlines, '\n', '\n')
	l.Marker.Want(&l.Controls, 0, ' '-1)
	l.Marker.Want(&l.backslashes, '\\', '\\')
}

// Begin makes the wanted bitmaps, and a row of each line.
func (l *Lines) Begin(b *batch.Batch) {
	l.Marker.Mark(l.Kernel, b.Text)
	b.NoControls = l.Controls.Equal(l.Newlines)
	l.HasNULs = !b.NoControls && bytes.IndexByte(b.Text, 0) >= 0
	l.listEscapes()
	l.dropped = l.dropped[:0]

	b.Ends = scan.Positions(l.Kernel, b.Ends, l.Newlines)
	starts, start := batch.Sized(b.Starts, b.Rows()), uint32(0)
	l.Unusual = l.Unusual[:0]
	for row, end := range b.Ends {
		if first := b.Text[start]; int8(first) <= ' ' && (first <= ' ' || first == batch.ByteOrderMark[0]) {
			l.Unusual = append(l.Unusual, uint32(row))
		}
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

func (l *Lines) listEscapes() {
	l.Escapes = l.Escapes[:0]
	if l.backslashes.Empty(l.Kernel) {
		return
	}
	all := scan.Positions(l.Kernel, l.Escapes, l.backslashes)
	var doubled, last uint64
	for _, word := range l.backslashes {
		doubled, last = doubled|word&(word<<1|last>>63), word
	}
	if l.Escapes = all; doubled == 0 {
		return
	}
	n, free := 0, uint32(0)
	for _, at := range all {
		if at >= free {
			all[n], n, free = at, n+1, at+2
		} else {
			l.backslashes.Clear(at)
		}
	}
	l.Escapes = all[:n]
}

// DropEscaped leaves marked only the quotes that no backslash escapes.
func (l *Lines) DropEscaped(quotes logtext.Bitmap) {
	if len(l.Escapes) == 0 {
		return
	}
	var last uint64
	for i, escapes := range l.backslashes[:len(quotes)] {
		quotes[i] &^= escapes<<1 | last>>63
		last = escapes
	}
}

// EscapesNotOf lists the Escapes that no marked byte follows, reusing dst.
func (l *Lines) EscapesNotOf(dst []uint32, marks logtext.Bitmap) []uint32 {
	dst = dst[:0]
	for i := 0; i+1 < len(marks) && len(l.Escapes) > 0; i++ {
		for others := l.backslashes[i] &^ (marks[i]>>1 | marks[i+1]<<63); others != 0; others &= others - 1 {
			dst = append(dst, uint32(64*i+bits.TrailingZeros64(others)))
		}
	}
	return dst
}

// Redo hands a row to the general parser. Rows must come in order.
func (l *Lines) Redo(b *batch.Batch, row int, parser Parser) {
	for i := range b.Columns {
		b.Columns[i].SetSpan(row, 0, 0)
	}
	if bytes.HasPrefix(b.Text[b.Starts[row]:], []byte(batch.ByteOrderMark)) {
		b.Starts[row] += uint32(len(batch.ByteOrderMark))
	}
	line := bytes.TrimRight(b.Text[b.Starts[row]:b.Ends[row]], "\r")
	var err error
	switch {
	case IsBlank(line):
		l.dropped = append(l.dropped, uint32(row))
	case bytes.IndexByte(line, 0) >= 0:
		err = ErrNULs
	default:
		err = parser.ParseLine(b, row, line)
	}
	if err != nil {
		l.reject(b, row, err)
	}
}

func (l *Lines) reject(b *batch.Batch, row int, cause error) {
	l.dropped = append(l.dropped, uint32(row))
	if !errors.Is(cause, ErrHeader) {
		_, fatal := errors.AsType[FatalError](cause)
		b.Bad = append(b.Bad, batch.BadRow{Start: b.Starts[row], End: b.Ends[row], Cause: cause.Error(), Fatal: fatal})
	}
}

// IsBlank says whether a line has nothing but white space.
func IsBlank(line []byte) bool {
	return len(line) == 0 || line[0] <= ' ' && len(bytes.TrimLeft(line, " \t\r")) == 0
}

// Finish takes out the blank and bad lines, and notes which fields were found.
func (l *Lines) Finish(b *batch.Batch) {
	b.Starts, b.Ends = batch.WithoutRows(b.Starts, l.dropped), batch.WithoutRows(b.Ends, l.dropped)
	for i := range b.Columns {
		c := &b.Columns[i]
		c.Starts, c.Lens = batch.WithoutRows(c.Starts, l.dropped), batch.WithoutRows(c.Lens, l.dropped)
		set := func(n uint32) bool { return n != 0 }
		c.Found = slices.ContainsFunc(c.Starts, set) || slices.ContainsFunc(c.Lens, set)
	}
}

// HasBackslash says whether any cell of a column that still lies in the batch's text has one.
func (l *Lines) HasBackslash(c *batch.Column) bool {
	if len(l.Escapes) == 0 {
		return false
	}
	for row, start := range c.Starts {
		if end := start + c.Lens[row]; l.backslashes.NextBefore(start, end) < end {
			return true
		}
	}
	return false
}

// Unescape undoes the backslash escapes of the cells that follow a double quote, and drops any colour codes that they hid.
// A quote still comes before each of those afterwards, and before no other.
func (l *Lines) Unescape(c *batch.Column) {
	escapes := l.Escapes
	c.RewriteQuoted(func(dst []byte, row int) []byte {
		if !c.Quoted(row) {
			return c.AppendQuoted(dst, row)
		}
		start := c.Starts[row]
		for len(escapes) > 0 && escapes[0] < start {
			escapes = escapes[1:]
		}
		dst, escapes = logtext.UnescapeAt(append(dst, '"'), c.Text, start, start+c.Lens[row], escapes)
		return dst
	})
	if bytes.IndexByte(c.Text, logtext.Escape) >= 0 {
		for row := range c.Lens {
			cell := c.Cell(row)
			c.Lens[row] = uint32(len(logtext.AppendUncoloured(cell[:0], cell)))
		}
	}
}
