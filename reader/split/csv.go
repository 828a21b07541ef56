package split

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"unsafe"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/scan"
)

// A csvSplitter cuts CSV and TSV in three steps: it lists the delimiters and
// newlines outside quotes, finds the rows that have the right number of them,
// and then reads off each wanted column.
type csvSplitter struct {
	tableMarks
	columns []int  // for each field, its index in a record or -1
	header  string // the header's line, if repeats of it are to be passed over
	screen  rowScreen
	spaces  [256]bool // the bytes dropped around a cell
	causes  map[int]string
	norm    string // where the width comes from, for messages

	// cuts is where each cell ends. After listRows, each row has width of them.
	cuts []uint32
}

func newCSV(layout Layout, fields []field.Field, k kernel.Kernel) (splitter, error) {
	c := &csvSplitter{
		tableMarks: tableMarks{dialect: layout.dialect(), kernel: k},
		causes:     map[int]string{},
		norm:       "the other rows have",
	}
	c.width = max(c.width, 1)
	if layout.Header {
		c.norm = "the header has"
	}
	if c.width > 1 { // a lone column may well hold its own name
		c.header = layout.HeaderLine
	}
	c.screen = newRowScreen(c.delimiter, c.header)
	for x := range c.spaces {
		c.spaces[x] = isCellSpace(byte(x)) && byte(x) != c.delimiter
	}
	for _, field := range fields {
		index, err := layout.Column(field)
		if err != nil {
			return nil, err
		}
		c.columns = append(c.columns, index)
	}
	return c, nil
}

func (c *csvSplitter) split(b *batch.Batch) int {
	c.find(b)
	used, ok := c.listRows(b, true)
	if !ok {
		used, _ = c.listRows(b, false)
	}
	for i, index := range c.columns {
		c.readColumn(b, &b.Columns[i], index)
	}
	return used
}

// listRows fills b with rows and bad rows, and leaves only the cuts of the rows.
//
// In a hurry, it takes for a row any run of the right number of cuts whose last
// is a newline. That might be two short rows: then the newlines do not add up,
// and it fails.
func (c *csvSplitter) listRows(b *batch.Batch, hurry bool) (used int, ok bool) {
	c.cuts = slices.Grow(scan.Positions(c.kernel, c.cuts, c.marks), scan.SpanRows*c.width)
	cuts, records := c.withinLimit(b)
	b.Starts, b.Ends, b.Bad = batch.Sized(b.Starts, records), batch.Sized(b.Ends, records), b.Bad[:0]
	rows, start := 0, uint32(0)
	keep := func(n int) {
		if kept := c.cuts[rows*c.width:]; &kept[0] != &cuts[0] {
			copy(kept, cuts[:n*c.width])
		}
		rows += n
	}
	for len(cuts) > 0 {
		if hurry {
			if n := c.plainRows(b, cuts, rows, start); n > 0 {
				keep(n)
				start, cuts, records = b.Ends[rows-1]+1, cuts[n*c.width:], records-n
			}
			if len(cuts) == 0 {
				break
			}
		}
		width := 1 + slices.IndexFunc(cuts, func(at uint32) bool { return b.Text[at] == '\n' })
		end := cuts[width-1]
		if c.admit(b, start, end, width == c.width) {
			b.Starts[rows], b.Ends[rows] = start, end
			keep(1)
		}
		start, cuts, records = end+1, cuts[width:], records-1
	}
	b.Starts, b.Ends = b.Starts[:rows], b.Ends[:rows]
	return int(start), records == 0
}

// withinLimit drops the cuts of the records that start from b.Limit on.
func (c *csvSplitter) withinLimit(b *batch.Batch) (cuts []uint32, records int) {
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
func (c *csvSplitter) plainRows(b *batch.Batch, cuts []uint32, row int, start uint32) (n int) {
	starts := b.Starts[row:min(row+len(cuts)/c.width, len(b.Starts))]
	ends := b.Ends[row:][:len(starts)]
	text, lastCut, stride := unsafe.Pointer(&b.Text[0]), uint(c.width-1), uint(c.width)
	for i := range starts {
		end := cuts[lastCut]
		if *(*byte)(unsafe.Add(text, end)) != '\n' || c.screen.stops((*[8]byte)(unsafe.Add(text, start))) {
			return i
		}
		starts[i], ends[i] = start, end
		start, lastCut = end+1, lastCut+stride
	}
	return len(starts)
}

// admit says whether a record is a row, and reports it if it is a bad one.
// A regular record has sound quotes and the right number of cells.
func (c *csvSplitter) admit(b *batch.Batch, start, end uint32, regular bool) bool {
	line := b.Text[start:end]
	if c.header != "" && string(headerLine(line)) == c.header {
		return false
	}
	if regular && slices.ContainsFunc(line, func(x byte) bool { return x != c.delimiter && x != '"' && !c.spaces[x] }) {
		return true
	}
	r := &c.record
	c.parse(r, b.Text, int(start), b.More)
	cause := r.fault
	switch {
	case cause != "":
	case r.blank(b.Text):
		return false
	case regular:
		return true
	default:
		cause = c.wrongWidth(r.width())
	}
	b.Bad = append(b.Bad, batch.BadRow{Start: start, End: end, Cause: cause})
	return false
}

func (c *csvSplitter) wrongWidth(width int) string {
	if c.causes[width] == "" {
		c.causes[width] = fmt.Sprintf("has %s, but %s %d", counted(width, "cell"), c.norm, c.width)
	}
	return c.causes[width]
}

const byteOrderMark = "\xef\xbb\xbf"

// headerLine strips what may differ between two files with the same header.
func headerLine(line []byte) []byte {
	return bytes.TrimSuffix(bytes.TrimPrefix(line, []byte(byteOrderMark)), []byte{'\r'})
}

// A rowScreen tells from its first bytes that a record is neither blank nor the
// header over again.
type rowScreen struct {
	header, headerMask uint64
	first, second      [256]uint8 // a bit that both bytes have is a reason to stop
}

func newRowScreen(delimiter byte, header string) rowScreen {
	const empty, blank, marked = 1, 2, 4
	s := rowScreen{header: 1} // which nothing matches under an empty mask
	if header != "" {
		var prefix [8]byte
		s.headerMask = ^uint64(0) >> (64 - 8*copy(prefix[:], header))
		s.header = binary.LittleEndian.Uint64(prefix[:])
	}
	for i := range s.second {
		s.second[i] = empty
	}
	for _, c := range []byte{delimiter, ' ', '\t', '\r', '\n', '"'} {
		s.first[c], s.second[c] = blank, empty|blank
	}
	s.first['\n'] = empty
	s.first[byteOrderMark[0]], s.second[byteOrderMark[1]] = marked, empty|marked
	return s
}

func (s *rowScreen) stops(row *[8]byte) bool {
	return binary.LittleEndian.Uint64(row[:])&s.headerMask == s.header || s.first[row[0]]&s.second[row[1]] != 0
}
