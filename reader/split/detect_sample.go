package split

import (
	"bytes"
	"slices"
)

// Limits on a sample, past any comments. It has room for a long run of titles.
const (
	sampleRows  = 48
	sampleCells = 1024 // unless that is too few rows
)

// A tableSample is the first rows of a table, read with one delimiter.
type tableSample struct {
	dialect
	text []byte
	rows []sampleRow // none is blank
	end  int         // where the next would start
}

type sampleRow struct {
	start, end int
	cells      [][]byte // without spaces and quotes; nil if its quotes are wrong
	kinds      []cellKind
	hashed     bool // it starts with #, and so does every line above
	comment    bool // and it is surely no row
}

// sampleTable reads the first rows of text[start:], and finds their usual width.
func sampleTable(d dialect, text []byte, start int, more bool) *tableSample {
	s := &tableSample{dialect: d, text: text, rows: make([]sampleRow, 0, sampleRows), end: start}
	var r tableRecord
	room := min(sampleRows*(1+bytes.Count(text[start:endOfLine(text, start)], []byte{d.delimiter})), 2*sampleCells)
	cells, kinds := make([][]byte, 0, room), make([]cellKind, 0, room)
	hashed := true
	for rows, size := 0, 0; s.end < len(text) && rows < sampleRows && (size < sampleCells || rows < sampleRows/4); s.end = r.end + 1 {
		reach := text
		if hashed && text[s.end] == '#' {
			reach = text[:endOfLine(text, s.end)]
		}
		if !d.parse(&r, reach, s.end, more && rows > 1 && len(reach) == len(text)) {
			break
		}
		if r.fault == "" && r.blank(text) {
			continue
		}
		hashed = hashed && text[r.start] == '#'
		row := sampleRow{start: r.start, end: r.end, hashed: hashed}
		if r.fault == "" {
			first := len(cells)
			for i := range r.width() {
				cell, _ := bareCell(r.cell(text, i))
				cells, kinds = append(cells, cell), append(kinds, kindOfCell(cell))
			}
			row.cells, row.kinds = cells[first:], kinds[first:]
		}
		if row.comment = hashed && s.isComment(&row); !row.comment {
			rows, size = rows+1, size+len(row.cells)
		}
		s.rows = append(s.rows, row)
	}
	s.width = s.usualWidth()
	return s
}

// isComment judges a line that starts with #.
func (s *tableSample) isComment(row *sampleRow) bool {
	if s.quoting == noQuotes {
		return !row.isPair()
	}
	line := s.text[row.start:row.end]
	return len(trimCell(line)) == 1 || bytes.HasPrefix(line, []byte("# ")) || bytes.HasPrefix(line, []byte("##"))
}

func (r *sampleRow) isPair() bool { return len(r.cells) == 2 && r.kinds[1] == numberCell }

// filled counts the cells that are not empty.
func (r *sampleRow) filled() (n int) {
	for _, cell := range r.cells {
		if len(cell) > 0 {
			n++
		}
	}
	return n
}

// usualWidth returns the commonest number of cells, or 1 if most rows lack the delimiter.
func (s *tableSample) usualWidth() int {
	counts := map[int]int{}
	width := 1
	for _, row := range s.rows {
		if n := len(row.cells); n > 1 && !row.comment {
			counts[n]++
			if counts[n] > counts[width] || counts[n] == counts[width] && counts[n] > 1 && n > width {
				width = n
			}
		}
	}
	rows := s.uncommented()
	first := slices.IndexFunc(rows, func(row sampleRow) bool { return len(row.cells) == width })
	if first < 0 {
		return 1
	}
	outnumbered := 2*counts[width] < len(rows)-first && counts[width] <= lone(rows[first:])
	if fluke := counts[width] == 1 && first > 0 && lone(rows) > 1; fluke || outnumbered {
		return 1
	}
	return width
}

// lone counts the rows that have one cell.
func lone(rows []sampleRow) (n int) {
	for _, row := range rows {
		if len(row.cells) == 1 {
			n++
		}
	}
	return n
}

// uncommented returns the rows from the first that is no comment on.
func (s *tableSample) uncommented() []sampleRow {
	rows := s.rows
	for len(rows) > 0 && rows[0].comment {
		rows = rows[1:]
	}
	return rows
}

// fits says whether a row has the table's width.
func (s *tableSample) fits(row *sampleRow) bool { return len(row.cells) == s.width && !row.comment }

// A columnShape counts what one column holds, by kind.
type columnShape [cellKinds]int

func (s *tableSample) shape(rows []sampleRow, column int) (shape columnShape) {
	for i := range rows {
		if s.fits(&rows[i]) {
			shape[rows[i].kinds[column]]++
		}
	}
	return shape
}

func (c columnShape) present() int { return c[numberCell] + c[figureCell] + c[textCell] }

// numeric says whether at least half of the values are numbers.
func (c columnShape) numeric() bool { return c[numberCell] > 0 && 2*c[numberCell] >= c.present() }

// typed says whether at least half of the values are numbers, dates or the like.
func (c columnShape) typed() bool { return c.present() > 0 && 2*c[textCell] <= c.present() }
