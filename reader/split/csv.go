package split

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/rowfold/rowfold/reader/split/internal/scan"
	"github.com/rowfold/rowfold/reader/split/kernel"
)

// A csvSplitter cuts CSV and TSV in three steps: it lists the delimiters and
// newlines outside quotes, finds the rows that have the right number of them,
// and then reads off each wanted column.
type csvSplitter struct {
	tableMarks
	columns []int  // for each field, its index in a record or -1
	header  string // the header's line, if repeats of it are to be passed over
	screen  rowScreen
	edges   [256]uint8 // what each byte means at the edge of a cell
	causes  map[int]string
	norm    string // where the width comes from, for messages

	cuts      []uint32 // where the delimiters are
	firstCuts []uint32 // for each row, the index of its first cut
}

func newCSV(layout Layout, fields []Field, k kernel.Kernel) (splitter, error) {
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
	c.edges[' '], c.edges['\t'], c.edges['\r'], c.edges['"'] = spaceEdge, spaceEdge, spaceEdge, quoteEdge
	c.edges[c.delimiter] = 0
	for _, field := range fields {
		index, err := layout.Column(field)
		if err != nil {
			return nil, err
		}
		c.columns = append(c.columns, index)
	}
	return c, nil
}

func (c *csvSplitter) split(b *Batch) int {
	c.find(b)
	b.Ends = scan.Positions(c.kernel, b.Ends, c.newlines)
	if len(b.Ends) == 0 {
		return 0
	}
	last, _ := slices.BinarySearch(b.Ends[:len(b.Ends)-1], uint32(b.limit-1))
	b.Ends = b.Ends[:last+1]
	used := int(b.Ends[last]) + 1

	// Beyond the real cuts lie a row's worth that are past every newline.
	c.cuts = scan.Positions(c.kernel, c.cuts, c.delimiters)
	for range c.width {
		c.cuts = append(c.cuts, math.MaxUint32)
	}
	c.listRows(b)
	for i, index := range c.columns {
		c.readColumn(b, &b.Columns[i], index)
	}
	return used
}

// listRows narrows b.Ends from all records to the good rows, and fills b.Starts
// and c.firstCuts to match.
func (c *csvSplitter) listRows(b *Batch) {
	records := len(b.Ends)
	b.Starts, c.firstCuts = Sized(b.Starts, records), Sized(c.firstCuts, records)
	var start, cut uint32
	rows := 0
	for next := 0; next < records; next++ {
		if n := c.plainRows(b, next, rows, start, cut); n > 0 {
			next, rows, cut = next+n, rows+n, cut+uint32(n*(c.width-1))
			start = b.Ends[rows-1] + 1
			if next == records {
				break
			}
		}
		end, nextCut := b.Ends[next], cut
		for c.cuts[nextCut] <= end {
			nextCut++
		}
		regular := int(nextCut-cut) == c.width-1 && (nextCut == cut || c.cuts[nextCut-1] < end)
		if c.admit(b, start, end, regular) {
			b.Starts[rows], b.Ends[rows], c.firstCuts[rows] = start, end, cut
			rows++
		}
		start, cut = end+1, nextCut
	}
	b.Starts, b.Ends, c.firstCuts = b.Starts[:rows], b.Ends[:rows], c.firstCuts[:rows]
}

// plainRows lists records from next on as rows from row on, until one needs a
// closer look. It returns how many it listed.
func (c *csvSplitter) plainRows(b *Batch, next, row int, start, cut uint32) int {
	records := b.Ends[next:]
	starts, ends, firstCuts := b.Starts[row:][:len(records)], b.Ends[row:][:len(records)], c.firstCuts[row:][:len(records)]
	text, cuts, stride := unsafe.Pointer(&b.Text[0]), c.cuts, uint32(c.width-1)
	for i, end := range records {
		nextCut := cut + stride
		if cuts[nextCut] <= end || stride > 0 && cuts[nextCut-1] >= end || c.screen.stops((*[8]byte)(unsafe.Add(text, start))) {
			return i
		}
		starts[i], ends[i], firstCuts[i] = start, end, cut
		start, cut = end+1, nextCut
	}
	return len(records)
}

// admit says whether a record is a row, and reports it if it is a bad one.
// A regular record has sound quotes and the right number of cells.
func (c *csvSplitter) admit(b *Batch, start, end uint32, regular bool) bool {
	line := b.Text[start:end]
	if c.header != "" && string(headerLine(line)) == c.header {
		return false
	}
	if regular && slices.ContainsFunc(line, func(x byte) bool { return x != c.delimiter && c.edges[x] == 0 }) {
		return true
	}
	r := &c.record
	c.parse(r, b.Text, int(start), b.more)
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
	b.Bad = append(b.Bad, BadRow{Start: start, End: end, Cause: cause})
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
