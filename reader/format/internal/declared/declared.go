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

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/reader/format/internal/lines"
	"github.com/rowfold/rowfold/reader/format/internal/logtext"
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
	edges   []int  // where each cell of a row starts and ends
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
	used := s.SplitWith(b, s)
	if b.Context = s.inForce; s.inForce == s.first {
		b.Context = ""
	}
	return used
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
	if line[0] == '#' {
		return s.readDirective(line)
	}
	if s.dialect.isZeek || bytes.IndexByte(line, '\t') >= 0 {
		s.edges = cutAt(s.edges[:0], line, s.marks.separator)
	} else {
		s.edges = cutWords(s.edges[:0], line)
	}
	if len(s.edges) != 2*s.width {
		return fmt.Errorf("the line has %d cells, and the %s line above it names %d", len(s.edges)/2, s.dialect.Directive, s.width)
	}
	for column := range s.picks {
		if p := &s.picks[column]; p.cell >= 0 {
			s.fill(b, column, row, line, p)
		}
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

// span returns where a cell is in its line, which is nowhere if it is a mark for no value.
func (s *Splitter) span(line []byte, cell int) (start, end int) {
	start, end = s.edges[2*cell], s.edges[2*cell+1]
	if text := line[start:end]; string(text) == s.marks.unset || s.dialect.isZeek && string(text) == s.marks.empty {
		return end, end
	}
	return start, end
}

func (s *Splitter) fill(b *batch.Batch, column, row int, line []byte, p *pick) {
	start, end := s.span(line, p.cell)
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
	case !s.dialect.isZeek && len(text) > 1 && text[0] == '"' && text[len(text)-1] == '"':
		s.Put(b, column, row, func(dst []byte) []byte {
			return append(dst, strings.ReplaceAll(string(text[1:len(text)-1]), `""`, `"`)...)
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
