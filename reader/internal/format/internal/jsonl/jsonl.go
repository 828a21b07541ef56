// Package jsonl splits JSON lines.
package jsonl

import (
	"errors"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/logtext"
	"github.com/rowfold/rowfold/reader/internal/format/internal/jsontape"
	"github.com/rowfold/rowfold/reader/internal/format/internal/lines"
)

var errNotJSONObject = errors.New("the line is not a JSON object")

// Splitter cuts JSON lines. A line whose shape is known (see jsonShapes)
// costs one comparison and one bitmap search for each value, and that checks
// every byte of it. Any other line is parsed in full, and its shape is learnt.
type Splitter struct {
	lines.Lines
	paths  []jsonPath
	depth  int // of the longest path
	shapes jsonShapes
	tape   jsontape.Tape

	claimed uint64 // by the links of the line so far

	stringEnds logtext.Bitmap // quotes, and whatever else may not be in a string
	nonDigits  logtext.Bitmap

	otherEscapes []uint32 // those of anything but a quote

	decoded []batch.Column // by column; nil until journalctl's keys are seen, which they first are by ParseLine
}

// New returns a splitter for these fields.
func New(fields []field.Field, k kernel.Kernel) *Splitter {
	s := new(Splitter)
	s.Init(k)
	s.Marker.Want(&s.stringEnds, '"', '"')
	for _, f := range fields {
		s.paths = append(s.paths, newJSONPath(f))
		s.depth = max(s.depth, len(f.Path))
	}
	s.shapes.forget(s.paths)
	return s
}

// Split cuts all of a batch.
func (s *Splitter) Split(b *batch.Batch) int {
	s.Begin(b)
	s.markValueEnds(b.Text)
	for row := range b.Starts {
		if !s.followShape(b, row) {
			s.Redo(b, row, s)
		}
	}
	s.Finish(b)
	for i := range b.Columns {
		if c := &b.Columns[i]; s.HasBackslash(c) {
			s.Unescape(c)
		}
		if s.decoded != nil {
			s.decodeByteArrays(b, i)
		}
	}
	return len(b.Text)
}

func (s *Splitter) markValueEnds(text []byte) {
	s.otherEscapes = s.EscapesNotOf(s.otherEscapes, s.stringEnds)
	s.DropEscaped(s.stringEnds)
	s.stringEnds.Add(s.Kernel, s.Controls)
	for _, at := range s.otherEscapes {
		if !jsontape.ValidEscape(text[at:]) {
			s.stringEnds.Set(at)
		}
	}
	s.nonDigits.Mark(s.Kernel, text, '0', '9')
	s.nonDigits.Invert(s.Kernel)
}

// followShape walks the known shapes along a row's line, filling in its cells,
// and says whether it got to the newline.
func (s *Splitter) followShape(b *batch.Batch, row int) bool {
	last, at := &s.shapes.entry, b.Starts[row]
	s.claimed = 0
	for {
		if last, at = s.followLikely(b, row, last, at); last.then == thenNewline {
			return true
		}
		link, end := s.chooseLink(b.Text, last, at)
		if link == nil || s.claimed&link.claims != 0 {
			return false
		}
		s.claimed |= link.claims
		link.take(b, row, at, end)
		if last.likely = link; link.then == thenNewline {
			return true
		}
		last, at = link, end
	}
}

// followLikely goes on from a link for as long as the line goes as the one
// before did, with plain values. It makes no calls, so as to stay in registers.
func (s *Splitter) followLikely(b *batch.Batch, row int, last *shapeLink, at uint32) (*shapeLink, uint32) {
	text := b.Text
	for {
		link := last.likely
		if !link.literal.HeadAt(text, at) || !link.literal.TailAt(text, at) {
			return last, at
		}
		start := at + uint32(len(link.literal.Text))
		var end uint32
		switch link.then {
		case thenString:
			end = s.stringEnds.Next(start)
		case thenScalar:
			first := logtext.Word(text, start)
			if end = s.nonDigits.Next(start); end == start {
				size := jsontape.WordSize(first)
				if end += size; size == 0 {
					return last, at
				}
			} else if byte(first) == '0' && end > start+1 {
				return last, at
			} else if byte(logtext.Word(text, end)) == '.' {
				point := end
				if end = s.nonDigits.Next(point + 1); end == point+1 {
					return last, at
				}
			}
			if byte(logtext.Word(text, end))|0x20 == 'e' {
				return last, at
			}
		default:
			if link.action != noAction {
				return last, at
			}
			return link, start
		}
		if link.action != noAction {
			if link.action == anyAction || s.claimed&link.claims != 0 {
				return last, at
			}
			s.claimed |= link.claims
			if link.action == oneValue {
				setJSONSpan(&b.Columns[link.column], row, start, end)
			}
		}
		last, at = link, end
	}
}

// chooseLink finds which link after last fits at a position, and where its value ends.
func (s *Splitter) chooseLink(text []byte, last *shapeLink, at uint32) (_ *shapeLink, end uint32) {
	for _, link := range last.fork.links {
		if !link.literal.HeadAt(text, at) || !link.literal.TailAt(text, at) {
			continue
		}
		switch start := at + uint32(len(link.literal.Text)); link.then {
		case thenString:
			return link, s.stringEnds.Next(start)
		case thenScalar:
			if end, ok := jsontape.ScalarEnd(text, int(start)); ok {
				return link, uint32(end)
			}
		case thenNewline:
			return link, start
		}
	}
	return nil, 0
}

// ParseLine is the general parser.
func (s *Splitter) ParseLine(b *batch.Batch, row int, line []byte) error {
	depth, learn := s.depth, s.shapes.willLearn(line)
	if learn {
		depth = jsontape.MaxDepth
	}
	if !startsJSONObject(line) {
		return errNotJSONObject
	}
	if err := s.tape.Parse(line, depth); err != nil {
		return err
	}
	if s.decoded == nil && isJournals(line) {
		s.decoded = make([]batch.Column, len(s.paths))
	}
	start := b.Starts[row]
	for i := range s.paths {
		if v := s.paths[i].find(&s.tape); v != nil {
			setJSONSpan(&b.Columns[i], row, start+v.Start, start+v.End)
		}
	}
	if learn {
		s.shapes.learn(s.paths, &s.tape, b.Text[start:b.Ends[row]+1])
	}
	return nil
}

func startsJSONObject(text []byte) bool { return firstVisible(text) == '{' }

// firstVisible returns the first byte that is not white space, or NUL.
func firstVisible(text []byte) byte {
	for _, c := range text {
		if !logtext.IsSpace(c) {
			return c
		}
	}
	return 0
}

// setJSONSpan sets a cell to a value, or to missing if that is null.
func setJSONSpan(c *batch.Column, row int, start, end uint32) {
	if around := logtext.Word(c.Text, start-1); uint32(around>>8) == jsontape.Null && byte(around) != '"' {
		end = start
	}
	c.SetSpan(row, start, end)
}
