// Package declared splits logs whose columns are named by a line among the rows: the W3C
// extended format of IIS and CloudFront, and Zeek's. Each such line holds for the rows
// below it, so the one in force is the batch's Context, unless it is the input's first.
package declared

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/logtext"
	"github.com/rowfold/rowfold/internal/scan"
	"github.com/rowfold/rowfold/reader/internal/format/internal/lines"
)

// Splitter cuts one of these logs.
type Splitter struct {
	lines.Each
	dialect *Dialect
	marks   marks
	first   string // the input's first line of fields
	wanted  []string

	inForce string
	width   int
	picks   []pick // one for each column
	edges   []int  // where each cell of a row starts and ends, unless it has plainEnds

	// Where one byte parts all the cells of a batch, stops lists where it is.
	separators logtext.Bitmap
	stops      []uint32
	spaced     bool     // it is the space
	unread     []uint32 // those of stops that no row has passed
	plainEnds  []uint32 // those between the cells of a row
	base       uint32   // where that row starts
}

// New returns a splitter for these fields, given what [Dialect.Header] found.
func New(d *Dialect, header string, fields []field.Field, k kernel.Kernel) (*Splitter, error) {
	s := &Splitter{dialect: d, marks: defaultMarks}
	s.Init(k)
	for line := range lines.Trimmed([]byte(header)) {
		if d.isFields(line) {
			s.first = string(line)
		} else {
			s.marks = s.marks.with(line)
		}
	}
	for _, f := range fields {
		s.wanted = append(s.wanted, f.Flat())
	}
	if s.first == "" {
		return nil, errors.New("no " + d.Directive + " line names its columns")
	}
	return s, nil
}

// Split cuts all of a batch.
func (s *Splitter) Split(b *batch.Batch) int {
	s.declare(cmp.Or(b.Context, s.first))
	s.listStops(b.Text)
	used := s.SplitWith(b, s)
	if b.Context = s.inForce; s.inForce == s.first {
		b.Context = ""
	}
	return used
}

func (s *Splitter) listStops(text []byte) {
	separator := s.marks.separator
	if s.unread = nil; separator >= utf8.RuneSelf {
		return
	}
	if !s.dialect.isZeek && bytes.IndexByte(text, separator) < 0 {
		if separator = ' '; bytes.IndexByte(text, '"') >= 0 {
			return
		}
	}
	s.separators.Mark(s.Kernel, text, separator, separator)
	s.stops = scan.Positions(s.Kernel, s.stops, s.separators)
	s.unread, s.spaced = s.stops, separator == ' ' && !s.dialect.isZeek
}

// takeStops says whether a line has just the separators of a row, and keeps them as plainEnds.
func (s *Splitter) takeStops(start, end uint32) bool {
	unread, n := s.unread, s.width-1
	for len(unread) > 0 && unread[0] < start {
		unread = unread[1:]
	}
	s.unread, s.plainEnds = unread, nil
	if n < 1 || len(unread) < n || unread[n-1] >= end || len(unread) > n && unread[n] < end {
		return false
	}
	if s.spaced { // a run of spaces is one separator
		last := start - 1
		for _, at := range unread[:n] {
			if at == last+1 || at+1 == end {
				return false
			}
			last = at
		}
	}
	s.unread, s.plainEnds, s.base = unread[n:], unread[:n], start
	return true
}

func (s *Splitter) declare(line string) {
	if line == s.inForce {
		return
	}
	names := s.dialect.columns(line, s.marks)
	s.inForce, s.width, s.picks = line, len(names), s.picks[:0]
	for _, name := range s.wanted {
		s.picks = append(s.picks, s.dialect.pick(names, name))
	}
}

// ParseLine fills in a row, or heeds a directive.
func (s *Splitter) ParseLine(b *batch.Batch, row int, line []byte) error {
	if line = logtext.TrimSpaces(line); line[0] == '#' {
		return s.readDirective(line)
	}
	if start := b.Starts[row]; !s.takeStops(start, start+uint32(len(line))) {
		if err := s.cut(line); err != nil {
			return err
		}
	}
	for column := range s.picks {
		if p := &s.picks[column]; p.cell >= 0 {
			s.fill(b, column, row, line, p)
		}
	}
	return nil
}

// cut is the general parser of a row.
func (s *Splitter) cut(line []byte) error {
	if s.dialect.isZeek || bytes.IndexByte(line, '\t') >= 0 {
		s.edges = cutAt(s.edges[:0], line, s.marks.separator)
	} else {
		s.edges = cutWords(s.edges[:0], line)
	}
	if len(s.edges) != 2*s.width {
		return fmt.Errorf("the line has %d cells, and the %s line above it names %d", len(s.edges)/2, s.dialect.Directive, s.width)
	}
	return nil
}

func (s *Splitter) readDirective(line []byte) error {
	switch {
	case s.dialect.isFields(line):
		s.declare(string(line))
	case s.dialect.isZeek && s.marks.with(line) != s.marks:
		return lines.FatalError("the separator or the marks for no value change here: give the parts of the log as separate files")
	}
	return lines.ErrHeader
}

// span returns where a cell is in its line, within any quotes. That is nowhere if it is a mark for no value.
func (s *Splitter) span(line []byte, cell int) (start, end int) {
	if s.plainEnds == nil {
		start, end = s.edges[2*cell], s.edges[2*cell+1]
	} else {
		if end = len(line); cell < len(s.plainEnds) {
			end = int(s.plainEnds[cell] - s.base)
		}
		if cell > 0 {
			start = int(s.plainEnds[cell-1]-s.base) + 1
		}
	}
	if !s.dialect.isZeek && end-start > 1 && line[start] == '"' && line[end-1] == '"' {
		start, end = start+1, end-1
	}
	if text := line[start:end]; isMark(text, s.marks.unset) || s.dialect.isZeek && isMark(text, s.marks.empty) {
		return end, end
	}
	return start, end
}

func isMark(text []byte, mark string) bool {
	return len(text) == len(mark) && len(text) > 0 && text[0] == mark[0] && string(text) == mark
}

func (s *Splitter) fill(b *batch.Batch, column, row int, line []byte, p *pick) {
	start, end := s.span(line, p.cell)
	isQuoted := !s.dialect.isZeek && start > 0 && line[start-1] == '"'
	if p.toQuery {
		end = logtext.Index(line[:end], start, '?')
	}
	text := line[start:end]
	var second []byte
	if p.second >= 0 {
		start, end := s.span(line, p.second)
		second = line[start:end]
	}
	switch {
	case len(text) > 0 && len(second) > 0:
		s.Put(b, column, row, func(dst []byte) []byte {
			return append(append(append(append(dst, text...), p.between), second...), p.after...)
		})
	case s.dialect.isZeek && len(s.Escapes) > 0 && bytes.IndexByte(text, '\\') >= 0:
		s.Put(b, column, row, func(dst []byte) []byte { return unescapeBytes(dst, text) })
	case isQuoted && bytes.IndexByte(text, '"') >= 0:
		s.Put(b, column, row, func(dst []byte) []byte {
			return append(dst, strings.ReplaceAll(string(text), `""`, `"`)...)
		})
	default:
		b.Columns[column].SetSpan(row, b.Starts[row]+uint32(start), b.Starts[row]+uint32(end))
	}
}

func cutAt(edges []int, line []byte, separator byte) []int {
	for at := 0; at <= len(line); {
		end := logtext.Index(line, at, separator)
		edges, at = append(edges, at, end), end+1
	}
	return edges
}

// cutWords cuts at runs of spaces, but not within quotes that close at the end of a word.
func cutWords(edges []int, line []byte) []int {
	for at := 0; at < len(line); at++ {
		if line[at] == ' ' {
			continue
		}
		end := logtext.WordEnd(line, at)
		if line[at] == '"' {
			end = max(end, quotedEnd(line, at))
		}
		edges, at = append(edges, at, end), end
	}
	return edges
}

// quotedEnd returns the end of a word in quotes, within which quotes are doubled, or 0.
func quotedEnd(line []byte, opening int) int {
	for at := opening + 1; ; at += 2 {
		switch at = logtext.Index(line, at, '"'); {
		case at == len(line):
			return 0
		case at+1 == len(line) || line[at+1] == ' ':
			return at + 1
		case line[at+1] != '"':
			return 0
		}
	}
}

// unescapeBytes undoes Zeek's \x09 and \\.
func unescapeBytes(dst, text []byte) []byte {
	for i := 0; i < len(text); i++ {
		c := text[i]
		if code, ok := logtext.HexEscape(text[i:], 'x', 2); ok {
			c, i = byte(code), i+3
		} else if bytes.HasPrefix(text[i:], []byte(`\\`)) {
			i++
		}
		dst = append(dst, c)
	}
	return dst
}
