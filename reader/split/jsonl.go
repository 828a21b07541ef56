package split

import (
	"errors"

	"github.com/rowfold/rowfold/reader/split/internal/jsontape"
	"github.com/rowfold/rowfold/reader/split/internal/logtext"
	"github.com/rowfold/rowfold/reader/split/kernel"
)

var errNotJSONObject = errors.New("the line is not a JSON object")

// jsonSplitter cuts JSON lines. A line whose shape is known (see jsonShapes)
// costs one comparison and one bitmap search for each value, and that checks
// every byte of it. Any other line is parsed in full, and its shape is learnt.
type jsonSplitter struct {
	logLines
	paths  []jsonPath
	depth  int // of the longest path
	shapes jsonShapes
	tape   jsontape.Tape

	stringEnds logtext.Bitmap // quotes, and whatever else may not be in a string
	nonDigits  logtext.Bitmap
}

func newJSONL(layout Layout, fields []Field, k kernel.Kernel) (splitter, error) { //nolint:unparam // as every splitter is made
	s := &jsonSplitter{logLines: logLines{kernel: k}}
	for _, f := range fields {
		s.paths = append(s.paths, newJSONPath(layout, f))
		s.depth = max(s.depth, len(f.Path))
	}
	s.shapes.forget(s.paths)
	return s, nil
}

func (s *jsonSplitter) split(b *Batch) int {
	s.begin(b)
	s.markValueEnds(b.Text)
	for row := range b.Starts {
		if !s.followShape(b, row) {
			s.redo(b, row, s)
		}
	}
	s.finish(b)
	for i := range b.Columns {
		if c := &b.Columns[i]; s.hasBackslash(c) {
			c.Rewrite(func(dst []byte, row int) []byte { return appendLogCell(dst, c, row) })
		}
	}
	return len(b.Text)
}

func (s *jsonSplitter) markValueEnds(text []byte) {
	controls := &s.nonDigits
	controls.Mark(s.kernel, text, 0, ' '-1)
	s.markQuotes(&s.stringEnds, text)
	s.stringEnds.Add(*controls)
	if s.anyEscape {
		for at := range s.backslashes.Escapes() {
			if !jsontape.ValidEscape(text[at:]) {
				s.stringEnds.Set(at)
			}
		}
	}
	s.nonDigits.Mark(s.kernel, text, '0', '9')
	s.nonDigits.Invert()
}

// followShape walks the known shapes along a row's line, filling in its cells,
// and says whether it got to the newline.
func (s *jsonSplitter) followShape(b *Batch, row int) bool {
	text, at := b.Text, b.Starts[row]
	last := &s.shapes.entry
	link, tried := last.likely, 0
	var claimed uint64
	for {
		start, end, ok := at+uint32(len(link.literal.Text)), uint32(0), false
		if link.literal.HeadAt(text, at) && link.literal.TailAt(text, at) {
			switch link.then {
			case thenString:
				end, ok = s.stringEnds.Next(start), true
			case thenScalar:
				end, ok = s.scalarEnd(text, start)
			case thenNewline:
				ok = true
			}
		}
		if !ok {
			if tried == len(last.fork.links) {
				return false
			}
			link = last.fork.links[tried]
			last.likely = link
			tried++
			continue
		}
		if link.takes != nil {
			if claimed&link.claims != 0 {
				return false
			}
			claimed |= link.claims
			link.take(b, row, at, end)
		}
		if link.then == thenNewline {
			return true
		}
		last, link, tried, at = link, link.likely, 0, end
	}
}

// scalarEnd is [jsontape.ScalarEnd] with a short cut for plain numbers.
func (s *jsonSplitter) scalarEnd(text []byte, start uint32) (uint32, bool) {
	end, ok := jsontape.ScalarEnd(text, int(start))
	return uint32(end), ok
}

func (s *jsonSplitter) parseLine(b *Batch, row int, line []byte) error {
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
	start := b.Starts[row]
	for i := range s.paths {
		if v := s.paths[i].find(&s.tape); v != nil {
			b.Columns[i].setJSONSpan(row, start+v.Start, start+v.End)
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
		if !isLogSpace(c) {
			return c
		}
	}
	return 0
}

// setJSONSpan sets a cell to a value, or to missing if that is null.
func (c *Column) setJSONSpan(row int, start, end uint32) {
	const null = 'n' | 'u'<<8 | 'l'<<16 | 'l'<<24
	if uint32(logtext.Word(c.Text, start)) == null && c.Text[start-1] != '"' {
		end = start
	}
	c.setSpan(row, start, end)
}
