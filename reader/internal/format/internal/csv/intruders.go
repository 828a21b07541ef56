package csv

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"unicode"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/token"
)

// Some lines have the shape of rows and are none. Those that the screen can stop at by their first
// cell cost the other rows nothing, and are found wherever in a table they are.

// TotalLabels are the first cells that have a row weighed against its neighbours.
var TotalLabels = []string{"Total", "Totals", "Subtotal", "Grand Total"}

// intruder returns why a blank line or a row shows that the table has more in it than its rows.
// If that takes more text, ok is false.
func (c *Splitter) intruder(b *batch.Batch, r *record) (cause string, ok bool) {
	switch {
	case !c.findsIntruders:
		return "", true
	case r.blank(b.Text) && !c.isMissingRow(r, b.Text):
		return c.secondTable(b, r.end+1)
	case slices.ContainsFunc(TotalLabels, func(label string) bool { return bytes.EqualFold(c.cells[0], []byte(label)) }) &&
		!slices.Contains(c.filtered, string(c.cells[0])) && c.isTotal(b, r):
		return fmt.Sprintf("this row is labelled %q, and outweighs hundreds round it together, as a total does: "+
			"give --skip-last 0, with a --where that leaves out such rows", c.cells[0]), true
	}
	return "", true
}

// secondTable looks below a blank line for any titles, other names than the header's, and a row.
func (c *Splitter) secondTable(b *batch.Batch, at int) (cause string, ok bool) {
	const mostLines = 6
	if c.header == nil || len(c.header.names) == 0 {
		return "", true
	}
	var names []byte
	var room [16][]byte
	for range mostLines {
		if at >= len(b.Text) {
			return "", !b.More
		}
		cells, end := c.Cells(room[:0], b.Text, at)
		isTitle := len(cells) < 2 || !slices.ContainsFunc(cells[1:], func(cell []byte) bool { return len(cell) > 0 })
		switch {
		case isTitle && (names != nil || len(cells) == 0 || len(cells[0]) == 0):
			return "", true
		case names != nil:
			return fmt.Sprintf("%.60q follows this blank line, and seems to be the header of another table: "+
				"give each table as a file of its own, or --skip-last 0 if it is a row", names), true
		case isTitle:
		case !c.header.namesOtherColumns(cells):
			return "", true
		default:
			names = bytes.TrimSpace(b.Text[at:end])
		}
		at = end + 1
	}
	return "", true
}

// namesOtherColumns says whether a row is all words, even above numbers, and no line of the table's own top.
func (h *Header) namesOtherColumns(row [][]byte) bool {
	if len(row) < len(h.names)-1 || slices.ContainsFunc(row, func(cell []byte) bool { return content.Of(cell).Has(content.Numbers | content.Times) }) ||
		!slices.ContainsFunc(h.typed, func(i int) bool { return i < len(row) && content.Of(row[i]) == content.Text }) {
		return false
	}
	same, cause := h.Check(row)
	return !same && cause == "" && !h.isUnits(row)
}

// isTotal judges a labelled row by its neighbours, since the rows that it sums up may be in other ranges.
// The last few rows of an input are left to the reader, which can say how many to skip.
func (c *Splitter) isTotal(b *batch.Batch, r *record) bool {
	const neighbours, longestFooter = 256, 5
	below := b.Text[min(r.end+1, len(b.Text)):]
	if !b.More && len(below) < 1<<10 && bytes.Count(below, []byte{'\n'}) <= longestFooter {
		return false
	}
	terms, _ := c.Outweighs(b.Text[r.start:r.end], b.Text[:r.start], below, neighbours)
	return terms == neighbours
}

// Outweighs says whether some number of a line is as large as those of its column in the lines above and
// below it together, as a sum is. It takes the nearest first, stops once the line has outweighed enough, and
// returns how many it has. That takes a line or two for an ordinary row.
func (d Dialect) Outweighs(line, above, below []byte, enough int) (terms int, ok bool) {
	type balance struct {
		column, terms int
		left          float64
	}
	var room [16][]byte
	balances := make([]balance, 0, len(room))
	for column, cell := range d.lineCells(room[:0], line) {
		if n := magnitude(cell); n > 0 {
			balances = append(balances, balance{column: column, left: 1.01 * n}) // the sum may be rounded
		}
	}
	for len(balances) > 0 && terms < enough && len(above)+len(below) > 0 {
		if len(above) > 0 {
			start := bytes.LastIndexByte(above[:len(above)-1], '\n') + 1
			above, line = above[:start], above[start:]
		} else {
			line, below, _ = bytes.Cut(below, []byte{'\n'})
		}
		cells, kept := d.lineCells(room[:0], line), balances[:0]
		for _, b := range balances {
			if b.column < len(cells) {
				if n := magnitude(cells[b.column]); n > 0 {
					b.left, b.terms = b.left-n, b.terms+1
				}
			}
			if b.left >= 0 {
				kept, terms = append(kept, b), max(terms, b.terms)
			}
		}
		balances = kept
	}
	return terms, len(balances) > 0
}

// lineCells is [Dialect.Cells] for one line. It is quicker where that has no quotes, and then leaves any guards.
func (d Dialect) lineCells(dst [][]byte, line []byte) [][]byte {
	if line = bytes.TrimSuffix(line, []byte{'\n'}); bytes.IndexByte(line, '"') >= 0 {
		cells, _ := d.Cells(nil, line, 0)
		return append(dst, cells...)
	}
	for {
		n := bytes.IndexByte(line, d.Delimiter)
		if n < 0 {
			return append(dst, trimCell(line))
		}
		dst, line = append(dst, trimCell(line[:n])), line[n+1:]
	}
}

// magnitude is the size of a cell's number under either decimal mark, or 0 if it has none.
func magnitude(cell []byte) float64 {
	if !MayBeAmount(cell) {
		return 0
	}
	if n, ok := plainMagnitude(cell); ok {
		return n
	}
	cell = WithoutUnit(cell)
	n, err := decimal.Parse(cell, '.')
	if err != nil {
		n, _ = decimal.Parse(cell, ',')
	}
	return math.Abs(n.Float64())
}

// plainMagnitude is a short cut for digits with at most a point among them, as the ends of thousands of small files are weighed.
func plainMagnitude(cell []byte) (n float64, ok bool) {
	places := 0
	for i, c := range cell {
		switch {
		case token.IsDigit(c):
			n = 10*n + float64(c-'0')
		case c == '.' && places == 0:
			places = len(cell) - i - 1
		default:
			return 0, false
		}
	}
	return n / math.Pow10(places), true
}

// MayBeAmount rules out most words, dates and times at a glance.
func MayBeAmount(cell []byte) bool {
	return len(cell) > 0 && (cell[0] < 'A' || cell[0] > 'z') && (len(cell) < 5 || cell[4] != '-' && bytes.IndexByte(cell, ':') < 0)
}

// WithoutUnit trims a currency or a percent sign.
func WithoutUnit(cell []byte) []byte {
	if len(cell) > 0 && token.IsDigit(cell[0]) && token.IsDigit(cell[len(cell)-1]) {
		return cell
	}
	return bytes.TrimFunc(cell, func(r rune) bool { return r == '%' || unicode.Is(unicode.Sc, r) || unicode.IsSpace(r) })
}
