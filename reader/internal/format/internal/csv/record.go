package csv

import (
	"bytes"
	"cmp"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/content"
)

// A Dialect is the grammar of one table. Its parse method alone decides what a
// record is; the vector code only handles shapes on which the two must agree.
type Dialect struct {
	Delimiter byte
	Width     int // cells in a record, or 0 while that is being found
	Quoting   Quoting
}

// A Quoting is a rule for a quote at the start of a cell. Elsewhere it is text.
type Quoting uint8

// The rules.
const (
	StrictQuotes  Quoting = iota // it opens a quoted cell
	LooseQuotes                  // it does so only where the result is a sound record
	UnknownQuotes                // likewise, but a record that is sound either way is refused
	NoQuotes                     // it is text, and so are spaces
)

const (
	eitherWay = "a quoted cell spans lines that are full rows by themselves too: give --format csv if it is one cell, or --format tsv if they are rows"
	runsOn    = "a quote is not closed on its line, and with the lines below it has the wrong number of cells"
)

// Cells appends the cells of the record at text[start:] to dst, without spaces, quotes
// and guards, and returns where it ends. A record whose quotes are wrong has no cells.
func (d Dialect) Cells(dst [][]byte, text []byte, start int) (cells [][]byte, end int) {
	var room [32]uint32
	r := record{delimiters: room[:0]}
	d.parse(&r, text, start, false)
	if r.fault != "" {
		return dst, r.end
	}
	return r.cells(dst, text), r.end
}

func (r *record) cells(dst [][]byte, text []byte) [][]byte {
	for i := range r.width() {
		cell, quoted := bareCell(r.cell(text, i))
		if quoted && bytes.IndexByte(cell, '"') >= 0 {
			cell = appendCell(nil, r.cell(text, i))
		}
		if content.IsGuarded(cell) {
			cell = cell[1:]
		}
		dst = append(dst, cell)
	}
	return dst
}

// A record is text[start:end], where text[end] is a newline or the end.
type record struct {
	start, end int
	delimiters []uint32
	fault      string // why its quotes are wrong, if they are
	strays     int    // quotes inside bare cells
}

func (r *record) width() int { return len(r.delimiters) + 1 }

// cell returns a cell as it was written.
func (r *record) cell(text []byte, i int) []byte {
	start, end := r.start, r.end
	if i > 0 {
		start = int(r.delimiters[i-1]) + 1
	}
	if i < len(r.delimiters) {
		end = int(r.delimiters[i])
	}
	return text[start:end]
}

// blank says whether every cell is empty.
func (r *record) blank(text []byte) bool {
	for i := range r.width() {
		if !r.isEmpty(text, i) {
			return false
		}
	}
	return true
}

func (r *record) isEmpty(text []byte, cell int) bool {
	inner, _ := bareCell(r.cell(text, cell))
	return len(inner) == 0
}

// parse reads the record at text[start:] into r. It returns false if that takes
// more text, and more says that there is some.
//
// A bad record ends with its first line, so that skipping it loses no other.
func (d Dialect) parse(r *record, text []byte, start int, more bool) bool {
	if bytes.HasPrefix(text[start:], []byte(batch.ByteOrderMark)) {
		start += len(batch.ByteOrderMark)
	}
	switch d.Quoting {
	case NoQuotes:
		d.parseLine(r, text, start)
		return true
	case LooseQuotes, UnknownQuotes:
		return d.parseLoose(r, text, start, more)
	}
	if !d.parseQuoted(r, text, start, more) {
		return false
	}
	if end := endOfLine(text, start); end < r.end && !d.fits(r, text) {
		r.end, r.fault = end, cmp.Or(r.fault, runsOn)
	}
	return true
}

// fits says whether a record has sound quotes and the right number of cells, or
// an empty one too many. Whether that one is allowed does not change where a record ends.
func (d Dialect) fits(r *record, text []byte) bool {
	return r.fault == "" && (d.Width == 0 || r.width() == d.Width || r.width() == d.Width+1 && r.isEmpty(text, d.Width))
}

// parseLine takes quotes for text.
func (d Dialect) parseLine(r *record, text []byte, start int) {
	*r = record{start: start, end: endOfLine(text, start), delimiters: r.delimiters[:0]}
	for i, c := range text[start:r.end] {
		if c == d.Delimiter {
			r.delimiters = append(r.delimiters, uint32(start+i))
		}
	}
}

// parseQuoted follows RFC 4180, but allows spaces around cells and quotes within
// bare ones.
func (d Dialect) parseQuoted(r *record, text []byte, start int, more bool) bool {
	*r = record{start: start, delimiters: r.delimiters[:0]}
	for at, spansLines := start, false; ; at++ {
		at = d.skipSpaces(text, at)
		if at < len(text) && text[at] == '"' {
			closing := closingQuote(text, at+1)
			if closing < 0 && more {
				return false
			}
			next := d.skipSpaces(text, closing+1)
			if closing < 0 || !d.endsCell(text, next) {
				r.end, r.fault = endOfLine(text, at), "a quote is never closed"
				if 0 <= closing && closing < r.end {
					r.fault = `has text after a closing quote: within quotes, a quote is written ""`
				}
				return true
			}
			// Giving up at the first cell too many keeps each bad line from costing all that follow it.
			spansLines = spansLines || bytes.IndexByte(text[at:closing], '\n') >= 0
			if spansLines && d.Width > 0 && len(r.delimiters) > d.Width {
				r.end, r.fault = endOfLine(text, start), runsOn
				return true
			}
			at = next
		}
		for ; !d.endsCell(text, at); at++ {
			if text[at] == '"' {
				r.strays++
			}
		}
		if at == len(text) || text[at] == '\n' {
			r.end = at
			return true
		}
		r.delimiters = append(r.delimiters, uint32(at))
	}
}

// parseLoose serves both kinds of TSV: a spreadsheet's, which is quoted like CSV,
// and a database's, where a cell may start with a quote and never close it.
func (d Dialect) parseLoose(r *record, text []byte, start int, more bool) bool {
	end := endOfLine(text, start)
	if !d.parseQuoted(r, text[:end], start, true) {
		// The quote outlasts its line. Two full rows outweigh it.
		if end+1 >= len(text) && more {
			return false
		}
		next := min(end+1, len(text))
		width := d.lineWidth(text, start)
		if (d.Width == 0 && width > 1 || width == d.Width) && width == d.lineWidth(text, next) {
			return d.parseFullLine(r, text, start, more)
		}
		if !d.parseQuoted(r, text, start, more) {
			return false
		}
	}
	if !d.fits(r, text) {
		d.parseLine(r, text, start)
	}
	return true
}

// parseFullLine reads a line that is a row if its open quote is text.
func (d Dialect) parseFullLine(r *record, text []byte, start int, more bool) bool {
	if d.Quoting == UnknownQuotes && !d.parseQuoted(r, text, start, more) {
		return false
	}
	if d.Quoting == UnknownQuotes && d.fits(r, text) {
		r.fault = eitherWay // it keeps all its lines, since a stream that was cut within them would hide the doubt
	} else {
		d.parseLine(r, text, start)
	}
	return true
}

// lineWidth counts the cells of a line, taking quotes for text.
func (d Dialect) lineWidth(text []byte, start int) int {
	return bytes.Count(text[start:endOfLine(text, start)], []byte{d.Delimiter}) + 1
}

func (d Dialect) endsCell(text []byte, at int) bool {
	return at == len(text) || text[at] == d.Delimiter || text[at] == '\n'
}

func (d Dialect) skipSpaces(text []byte, at int) int {
	for at < len(text) && text[at] != d.Delimiter && isCellSpace(text[at]) {
		at++
	}
	return at
}

func isCellSpace(c byte) bool { return c == ' ' || c == '\r' || c == '\t' }

func endOfLine(text []byte, at int) int {
	if n := bytes.IndexByte(text[at:], '\n'); n >= 0 {
		return at + n
	}
	return len(text)
}

// closingQuote finds the first quote from at on that is not doubled, or -1.
func closingQuote(text []byte, at int) int {
	for {
		n := bytes.IndexByte(text[at:], '"')
		if n < 0 {
			return -1
		}
		at += n
		if at+1 == len(text) || text[at+1] != '"' {
			return at
		}
		at += 2
	}
}

func trimCell(cell []byte) []byte {
	for len(cell) > 0 && isCellSpace(cell[0]) {
		cell = cell[1:]
	}
	for len(cell) > 0 && isCellSpace(cell[len(cell)-1]) {
		cell = cell[:len(cell)-1]
	}
	return cell
}

// bareCell strips a cell's spaces and quotes. If it was quoted, quotes within it
// are still doubled.
func bareCell(cell []byte) (inner []byte, quoted bool) {
	cell = trimCell(cell)
	if len(cell) > 1 && cell[0] == '"' && closingQuote(cell, 1) == len(cell)-1 {
		return cell[1 : len(cell)-1], true
	}
	return cell, false
}

// appendCell appends the text that a cell stands for.
func appendCell(dst, cell []byte) []byte {
	inner, quoted := bareCell(cell)
	for quoted {
		i := bytes.IndexByte(inner, '"')
		if i < 0 {
			break
		}
		dst, inner = append(dst, inner[:i+1]...), inner[i+2:]
	}
	return append(dst, inner...)
}
