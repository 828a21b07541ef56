// Package csv splits delimited tables, quoted or not.
package csv

import (
	"bytes"
	"fmt"
	"slices"
	"unsafe"

	"github.com/dustin/go-humanize/english"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/logtext"
	"github.com/rowfold/rowfold/internal/scan"
)

// A Table is how the rows of one table are written.
type Table struct {
	Dialect
	Top
	Trailing bool // every row ends with an empty cell too many
	AllRows  bool // none is a total, or the header of another table

	// Filtered are the labels of totals that the query's filter keeps apart from the other rows.
	Filtered []string

	QuotedCommas bool // its head has such as "2,50", so later ones are no news
}

// A Splitter cuts a table in three steps: it lists the delimiters and newlines
// outside quotes, finds the rows that have the right number of them, and then
// reads off each wanted column.
type Splitter struct {
	tableMarks
	columns []int // for each field, its index in a record or -1
	header  *Header
	screen  screen
	stride  int       // the cuts in a usual row
	spare   bool      // the header ends with an empty cell too many, so any row may
	reach   int       // how much text to mark while bad records keep cutting batches short, or 0
	spaces  [256]bool // the bytes dropped around a cell
	cells   [][]byte
	causes  map[int]string // by a row's width

	findsIntruders bool
	filtered       []string
	findsCommas    bool // decimal ones, in quotes

	// cuts is where each cell ends. After listRows, each row has Width of them.
	cuts []uint32
}

// New returns a splitter for the columns with these indexes, where -1 is none.
func New(t Table, columns []int, k kernel.Kernel) *Splitter {
	t.Width = max(t.Width, 1)
	c := &Splitter{
		tableMarks: tableMarks{Dialect: t.Dialect, kernel: k},
		columns:    columns, header: NewHeader(t.Top), stride: t.Width, causes: map[int]string{},
		findsCommas: t.Delimiter == ',' && !t.QuotedCommas, filtered: t.Filtered,
	}
	if c.spare = len(t.Header) > t.Width; t.Trailing {
		c.stride++
	}
	c.screen.init(t.Top)
	if c.findsIntruders = !t.AllRows && len(t.Typed) > 0 && t.Width > 1; c.findsIntruders {
		for _, label := range TotalLabels {
			c.screen.add(label)
		}
	}
	for x := range c.spaces {
		c.spaces[x] = isCellSpace(byte(x)) && byte(x) != c.Delimiter
	}
	return c
}

// Split cuts the records that start before b.Limit. It stops early where the
// marks cannot be trusted further: at a byte order mark, or after the first
// line of a bad record.
func (c *Splitter) Split(b *batch.Batch) (used int) {
	if bytes.HasPrefix(b.Text, []byte(batch.ByteOrderMark)) {
		used, b.Starts, b.Ends = len(batch.ByteOrderMark), b.Starts[:0], b.Ends[:0]
	} else if used = c.cutWithinReach(b); used == 0 {
		used = c.cut(b)
	}
	for i, index := range c.columns {
		c.readColumn(b, &b.Columns[i], index)
	}
	b.NoCommas = c.Delimiter == ',' && !c.edges.Quoted
	if b.QuotedDecimalCommas = nil; c.findsCommas && c.edges.Quoted && b.Rows() > 0 {
		text := b.Text[:min(used, len(b.Text))]
		b.QuotedDecimalCommas = func() bool { return c.hasQuotedDecimalComma(text) }
	}
	return used
}

// cutWithinReach is cut for the start of a batch. The marks past an early stop are wasted, so
// after one it makes few, and the cost of bad records stays in proportion to their size.
func (c *Splitter) cutWithinReach(b *batch.Batch) (used int) {
	if c.reach == 0 || c.reach >= b.Limit {
		return 0
	}
	text, limit, more := b.Text, b.Limit, b.More
	defer func() { b.Text, b.Limit, b.More = text, limit, more }()
	b.Limit = min(endOfLine(text, c.reach)+1, limit)
	b.Text = text[:endOfLine(text, b.Limit-1)+1]
	b.More = more || len(b.Text) < len(text)
	return c.cut(b)
}

// cut lists the rows of b.
func (c *Splitter) cut(b *batch.Batch) (used int) {
	const leastReach = 128
	c.find(b)
	used, ok := c.listRows(b, true)
	if !ok {
		used, ok = c.listRows(b, false)
	}
	if !ok || c.reach > 0 && c.reach < len(b.Text) {
		c.reach = leastReach + 2*used
	} else {
		c.reach = 0
	}
	return used
}

// listRows fills b with rows and bad rows, and leaves only the cuts of the rows.
//
// In a hurry, it takes for a row any run of the right number of cuts whose last
// is a newline. That might be two short rows: then the newlines do not add up,
// and it fails.
func (c *Splitter) listRows(b *batch.Batch, hurry bool) (used int, ok bool) {
	c.cuts = slices.Grow(c.positions(c.cuts), scan.SpanRows*c.Width)
	cuts, records := c.withinLimit(b)
	b.Starts, b.Ends, b.Bad = batch.Sized(b.Starts, records), batch.Sized(b.Ends, records), b.Bad[:0]
	rows, start := 0, uint32(0)
	for len(cuts) > 0 {
		if hurry {
			if n := c.plainRows(b, cuts, rows, start); n > 0 {
				c.keepCuts(rows, cuts, n, c.stride)
				rows += n
				start, cuts, records = b.Ends[rows-1]+1, cuts[n*c.stride:], records-n
				continue
			}
		}
		if bytes.HasPrefix(b.Text[start:], []byte(batch.ByteOrderMark)) {
			break
		}
		width := 1 + slices.IndexFunc(cuts, func(at uint32) bool { return b.Text[at] == '\n' })
		marked := cuts[width-1]
		end, isRow, ok := c.admit(b, start, marked, width == c.Width && c.stride == c.Width)
		if !ok {
			break
		}
		if isRow {
			b.Starts[rows], b.Ends[rows] = start, end
			c.keepCuts(rows, cuts, 1, width)
			rows++
		}
		if start = end + 1; end != marked {
			break
		}
		cuts, records = cuts[width:], records-1
	}
	b.Starts, b.Ends = b.Starts[:rows], b.Ends[:rows]
	return int(start), records == 0
}

// keepCuts moves the cuts of n rows, which have stride of them each, to their place.
func (c *Splitter) keepCuts(row int, cuts []uint32, n, stride int) {
	kept := c.cuts[row*c.Width:]
	switch {
	case stride != c.Width:
		for i := range n {
			copy(kept[i*c.Width:], cuts[i*stride:][:c.Width])
		}
	case &kept[0] != &cuts[0]:
		copy(kept, cuts[:n*stride])
	}
}

// withinLimit drops the cuts of the records that start from b.Limit on.
func (c *Splitter) withinLimit(b *batch.Batch) (cuts []uint32, records int) {
	last, _ := slices.BinarySearch(c.cuts, uint32(b.Limit-1))
	cuts, records = c.cuts, c.newlines
	for i := len(c.cuts) - 2; i >= last; i-- {
		if b.Text[c.cuts[i]] == '\n' {
			cuts, records = cuts[:i+1], records-1
		}
	}
	return cuts, records
}

// plainRows lists rows from row on until one needs a closer look, and counts them.
func (c *Splitter) plainRows(b *batch.Batch, cuts []uint32, row int, start uint32) (n int) {
	starts := b.Starts[row:min(row+len(cuts)/c.stride, len(b.Starts))]
	ends := b.Ends[row:][:len(starts)]
	if c.edges.Padded || c.stride != c.Width || c.Width == 1 {
		return c.untidyRows(b.Text, cuts, starts, ends, start)
	}
	text, cut, stride := unsafe.Pointer(&b.Text[0]), unsafe.Pointer(&cuts[0]), uintptr(c.stride)*4
	for i := range starts {
		first := *(*uint32)(unsafe.Add(cut, uintptr(i)*stride))
		end := *(*uint32)(unsafe.Add(cut, uintptr(i)*stride+stride-4))
		if *(*byte)(unsafe.Add(text, end)) != '\n' || c.screen.stops(*(*uint64)(unsafe.Add(text, start)), first-start) {
			return i
		}
		starts[i], ends[i], start = start, end, end+1
	}
	return len(starts)
}

// untidyRows is plainRows where the first cell may have spaces round it, or an empty one may end the row.
func (c *Splitter) untidyRows(text []byte, cuts, starts, ends []uint32, start uint32) (n int) {
	for i := range starts {
		row := cuts[i*c.stride:][:c.stride]
		from, to, end := start, row[0], row[c.stride-1]
		for from < to && c.spaces[text[from]] {
			from++
		}
		for from < to && c.spaces[text[to-1]] {
			to--
		}
		if text[end] != '\n' || c.screen.stops(logtext.Word(text, from), to-from) ||
			c.stride != c.Width && len(trimCell(text[row[c.Width-1]+1:end])) > 0 {
			return i
		}
		starts[i], ends[i], start = start, end, end+1
	}
	return len(starts)
}

// admit says whether a record is a row and where it truly ends, and reports it if
// it is a bad one. A regular record has sound quotes and the right number of cells.
// If it takes more text to tell, ok is false.
func (c *Splitter) admit(b *batch.Batch, start, end uint32, regular bool) (_ uint32, isRow, ok bool) {
	line := b.Text[start:end]
	if regular && c.header == nil && slices.ContainsFunc(line, func(x byte) bool { return x != c.Delimiter && x != '"' && !c.spaces[x] }) {
		return end, true, true
	}
	r := &c.record
	c.parse(r, b.Text, int(start), b.More)
	bad := batch.BadRow{Start: start, End: uint32(r.end), Cause: r.fault, Fatal: r.fault == eitherWay}
	if r.fault == "" {
		c.cells = r.cells(c.cells[:0], b.Text)
		intruder, ok := c.intruder(b, r)
		switch isHeader, cause := c.header.Check(c.cells); {
		case !ok:
			return 0, false, false
		case intruder != "":
			bad.Cause, bad.Fatal = intruder, true
		case isHeader, r.blank(b.Text) && !c.isMissingRow(r, b.Text):
			return bad.End, false, true
		case cause != "":
			bad.Cause, bad.Fatal = cause, c.Width > 1
		case IsRule(c.cells) && (r.width() < c.Width || c.header.isUnits(c.cells)):
			bad.Cause = "is a line of dashes, and no row"
		case c.header.isUnits(c.cells):
			bad.Cause = UnitsCause
		case c.fits(r, b.Text) && (c.spare || r.width() == c.stride):
			return bad.End, true, true
		default:
			bad.Cause = c.wrongWidth(r.width())
		}
	}
	b.Bad = append(b.Bad, bad)
	return bad.End, false, true
}

// isMissingRow says whether a blank record has quotes in just its first cell, as "",, has. That is how
// a row of missing values is told from a blank line, and from the empty row of a spreadsheet.
func (c *Splitter) isMissingRow(r *record, text []byte) bool {
	_, quoted := bareCell(r.cell(text, 0))
	return quoted && r.width() == c.stride && bytes.Count(text[r.start:r.end], []byte{'"'}) == 2
}

func (c *Splitter) wrongWidth(width int) string {
	if c.causes[width] == "" {
		norm, wanted := "the other rows have", c.Width
		switch {
		case width == c.Width:
			norm, wanted = "the first rows end with a delimiter, and have", c.stride
		case c.header != nil && len(c.header.names) > 0:
			norm = "the header has"
		}
		c.causes[width] = fmt.Sprintf("has %s, but %s %d", english.Plural(width, "cell", ""), norm, wanted)
		if c.spare && width == c.Width+1 {
			c.causes[width] += " and an empty one; if that is a column too, name them all with --columns and --header"
		}
	}
	return c.causes[width]
}
