package split

import (
	"bytes"
	"fmt"
)

// A dialect is the grammar of one table. Its parse method alone decides what a
// record is; the vector code only handles shapes on which the two must agree.
type dialect struct {
	delimiter byte
	width     int // cells in a record, or 0 while that is being found
	quoting   quoting
}

// A quoting is a rule for a quote at the start of a cell. Elsewhere it is text.
type quoting uint8

const (
	strictQuotes quoting = iota // it opens a quoted cell
	looseQuotes                 // it does so only where the result is a sound record
	noQuotes                    // it is text, and so are spaces
)

func (l Layout) dialect() dialect {
	d := dialect{delimiter: l.Delimiter, width: len(l.Names)}
	switch l.Format {
	case TSV:
		d.quoting = looseQuotes
	case Pairs:
		d.quoting = noQuotes
	}
	return d
}

// A tableRecord is text[start:end], where text[end] is a newline or the end.
type tableRecord struct {
	start, end int
	delimiters []uint32
	fault      string // why its quotes are wrong, if they are
	strays     int    // quotes inside bare cells
}

func (r *tableRecord) width() int { return len(r.delimiters) + 1 }

// cell returns a cell as it was written.
func (r *tableRecord) cell(text []byte, i int) []byte {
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
func (r *tableRecord) blank(text []byte) bool {
	for i := range r.width() {
		if inner, _ := bareCell(r.cell(text, i)); len(inner) > 0 {
			return false
		}
	}
	return true
}

// parse reads the record at text[start:] into r. It returns false if that takes
// more text, and more says that there is some.
func (d dialect) parse(r *tableRecord, text []byte, start int, more bool) bool {
	switch d.quoting {
	case strictQuotes:
		return d.parseQuoted(r, text, start, more)
	case looseQuotes:
		return d.parseLoose(r, text, start, more)
	}
	d.parseLine(r, text, start)
	return true
}

// parseLine takes quotes for text.
func (d dialect) parseLine(r *tableRecord, text []byte, start int) {
	*r = tableRecord{start: start, end: endOfLine(text, start), delimiters: r.delimiters[:0]}
	for i, c := range text[start:r.end] {
		if c == d.delimiter {
			r.delimiters = append(r.delimiters, uint32(start+i))
		}
	}
}

// parseQuoted follows RFC 4180, but allows spaces around cells and quotes within
// bare ones. A record with a wrong quote ends with the line on which that quote
// opened, so that skipping it loses none of the rows after it.
func (d dialect) parseQuoted(r *tableRecord, text []byte, start int, more bool) bool {
	*r = tableRecord{start: start, delimiters: r.delimiters[:0]}
	for at := start; ; at++ {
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
func (d dialect) parseLoose(r *tableRecord, text []byte, start int, more bool) bool {
	end := endOfLine(text, start)
	if !d.parseQuoted(r, text[:end], start, true) {
		// The quote outlasts its line. Two full rows outweigh it.
		if end+1 >= len(text) && more {
			return false
		}
		next := min(end+1, len(text))
		width := d.lineWidth(text, start)
		if (d.width == 0 || width == d.width) && width == d.lineWidth(text, next) {
			d.parseLine(r, text, start)
			return true
		}
		if !d.parseQuoted(r, text, start, more) {
			return false
		}
	}
	if r.fault != "" || d.width != 0 && r.width() != d.width {
		d.parseLine(r, text, start)
	}
	return true
}

// lineWidth counts the cells of a line, taking quotes for text.
func (d dialect) lineWidth(text []byte, start int) int {
	return bytes.Count(text[start:endOfLine(text, start)], []byte{d.delimiter}) + 1
}

func (d dialect) endsCell(text []byte, at int) bool {
	return at == len(text) || text[at] == d.delimiter || text[at] == '\n'
}

func (d dialect) skipSpaces(text []byte, at int) int {
	for at < len(text) && text[at] != d.delimiter && isCellSpace(text[at]) {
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

// counted puts a number before a noun, as in "1 cell" and "2 cells".
func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
