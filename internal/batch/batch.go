// Package batch holds the runs of records, cut into columns, that formats hand to the engine.
package batch

import (
	"bytes"
	"fmt"
	"slices"
	"unsafe"
)

const (
	// Pad is how many bytes before and after a batch's text may be read, so
	// that kernels can load whole vectors. Their contents mean nothing.
	Pad = 64

	// Slack is how many elements past its length every per-row slice has room
	// for, so that kernels can store whole vectors. Anyone may overwrite them.
	Slack = 64
)

// MaxRecord is the size of the longest record, with its newline.
const MaxRecord = 64 << 20

// ByteOrderMark is no part of a record. Joined files may have one at the start of any line.
const ByteOrderMark = "\xef\xbb\xbf"

// A Batch is a run of records cut into the fields that were asked for. It is
// valid until the next one is made.
type Batch struct {
	Text   []byte // whole records; the last byte is a newline
	Offset int    // where Text starts in the input

	// Row i is Text[Starts[i]:Ends[i]], and Text[Ends[i]] is its newline.
	// Blank rows and bad rows are not listed.
	Starts, Ends []uint32

	Columns []Column // one for each field asked for
	Bad     []BadRow // in input order

	// Repeats lists the rows that stand for several, in input order. A scanner hands those on as so many rows.
	Repeats []Repeat

	Prose    int  // how many rows of logfmt have no pair
	Passed   int  // how many lines were left out as other messages of the program that wrote the log
	Filtered int  // how many records were left out unread, as the query's filter would not keep them
	NoCommas bool // if set, no cell holds a comma

	// QuotedDecimalCommas, if set, says whether some cell of a table that commas cut is such as "2,50".
	QuotedDecimalCommas func() bool

	// NoControls, if set, says that newlines are the only control characters in Text.
	NoControls bool

	// Again says that these are the rows of the last batch, with one of their fields as _each.
	Again bool

	// Context is what earlier lines have set that changes how later ones are read.
	// A splitter that has any reads it, and leaves it as it is after the batch.
	Context string

	// For formats whose records may hold newlines.
	Limit int  // records that start from here on are left for the next batch
	More  bool // whether the input goes on after Text
}

// Rows is the number of good rows.
func (b *Batch) Rows() int { return len(b.Ends) }

// Refuse makes a row a fatal bad row too, unless an earlier one is.
func (b *Batch) Refuse(row int, cause error) {
	at := 0
	for ; at < len(b.Bad) && b.Bad[at].Start < b.Starts[row]; at++ {
		if b.Bad[at].Fatal {
			return
		}
	}
	b.Bad = slices.Insert(b.Bad, at, BadRow{Start: b.Starts[row], End: b.Ends[row], Cause: cause.Error(), Fatal: true})
}

// A Repeat says that the row with some Start happened so many times more.
type Repeat struct {
	Start uint32
	More  int
}

// A BadRow is a record that its format does not allow: Text[Start:End], where
// Text[End] is its newline.
type BadRow struct {
	Start, End uint32
	Cause      string

	// Fatal says that the rows after it would be misread, so it cannot be skipped.
	Fatal bool

	// Apart says that it cannot be more of the record above, so --multiline leaves it bad.
	Apart bool
}

// A Column holds one field of every row of a batch, without quotes or escapes.
// A cell of length zero is missing; its start must still lie within Text.
type Column struct {
	Text         []byte // the batch's text, or a copy; Pad bytes on each side may be read
	Starts, Lens []uint32

	// Found says that some record of the batch has the field, if only as null.
	Found bool

	// Decoded is set by a splitter that read the cells as numbers in passing,
	// which it may do only for a Field marked Numeric.
	Decoded *Decoded

	copied []byte
}

// Decoded is a column of numbers, each Values[i] / 10^Scale.
type Decoded struct {
	Values []int64
	Scale  int
	Bound  int64 // no value is further from zero

	// Odd lists the rows that are still text. Only they have cells in the column.
	Odd []uint32
}

// Cell returns the text of one row.
func (c *Column) Cell(row int) []byte {
	start := c.Starts[row]
	return c.Text[start : start+c.Lens[row]]
}

// Quoted says whether a cell of JSON or logfmt was written in quotes.
func (c *Column) Quoted(row int) bool {
	start := c.Starts[row]
	return start > 0 && c.Text[start-1] == '"'
}

// MayHaveLength is a quick test that holds if any cell has this length. It looks
// for the lowest byte alone, which the library does in vectors.
func (c *Column) MayHaveLength(length int) bool {
	lens := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(c.Lens))), 4*len(c.Lens))
	return bytes.IndexByte(lens, byte(length)) >= 0
}

// SetSpan makes Text[start:end] the cell of a row.
func (c *Column) SetSpan(row int, start, end uint32) {
	c.Starts[row], c.Lens[row] = start, end-start
}

// Resize sets the number of cells, and keeps those that it has.
func (c *Column) Resize(rows int) {
	c.Starts, c.Lens = Sized(c.Starts, rows), Sized(c.Lens, rows)
}

// Rewrite moves the column into a buffer of its own, where each cell is what
// write appends for that row. It may read the row's old cell, unless that came
// from an earlier Rewrite of this column.
func (c *Column) Rewrite(write func(dst []byte, row int) []byte) {
	text := c.copied[:0]
	text = append(text, padding[:]...)
	for row := range c.Lens {
		start := len(text)
		text = write(text, row)
		c.Starts[row], c.Lens[row] = uint32(start-Pad), uint32(len(text)-start)
	}
	text = append(text, padding[:]...)
	c.copied, c.Text = text, text[Pad:len(text)-Pad]
}

var padding [Pad]byte

// Sized returns s with length n and Slack to spare, keeping its contents.
func Sized[T any](s []T, n int) []T {
	if cap(s) < n+Slack {
		s = slices.Grow(s, n+Slack-len(s))
	}
	return s[:n]
}

// RowsBelow cuts a list of rows, which is in order, before the first that is not
// below limit. A kernel may list the rows that fill out its last vector.
func RowsBelow(rows []uint32, limit int) []uint32 {
	for len(rows) > 0 && int(rows[len(rows)-1]) >= limit {
		rows = rows[:len(rows)-1]
	}
	return rows
}

// A TooLongError reports a record over MaxRecord.
type TooLongError struct {
	Offset int // where the record starts
}

func (e *TooLongError) Error() string {
	return fmt.Sprintf("record is over the limit of %d MiB: is this not a text file?", MaxRecord>>20)
}
