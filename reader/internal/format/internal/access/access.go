// Package access splits the lines that a format string describes, such as a web server's.
package access

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/logtext"
	"github.com/rowfold/rowfold/internal/scan"
	"github.com/rowfold/rowfold/reader/internal/format/internal/lines"
	"github.com/rowfold/rowfold/reader/internal/format/internal/logformat"
)

// Splitter cuts access logs. It takes one variable of the format at a
// time down all the rows of a batch: the loops are short, and since no row waits
// for the one before, the processor runs several at once.
type Splitter struct {
	lines.Lines
	format *logformat.Format
	fields []logformat.Field // one for each column; Variable is -1 if the format lacks it
	steps  []step
	tail   logtext.Literal // what must follow the last step
	spans  []logformat.Span

	brackets, requiredBrackets int // how many closing ones all the steps read, and those that every line has

	lineEnds   logtext.Bitmap // newlines, and carriage returns before them
	stops      map[byte]*logtext.Bitmap
	digits     logtext.Bitmap // and the other bytes of numbers
	queries    logtext.Bitmap
	padded     logtext.Bitmap // the first of two spaces
	starts, at []uint32       // of each row's latest variable, and where it ends
	states     []state
	rare       []uint32 // the rows that a loop has left for a slower one
}

// A step reads a literal and the variable after it.
type step struct {
	lead     logtext.Literal
	stops    *logtext.Bitmap // where it may end; nil if that takes more than a search
	isNumber bool
}

// A state is a byte, so that the library can search a batch's in vectors.
type state = byte

const (
	rowFits  state = iota
	rowEnded       // the line ended after some of the variables that are not required
	rowOdd         // it needs the general parser
)

// New returns a splitter for some of a format's fields, by their places in it. A
// place of -1 is a field that the format lacks.
func New(format *logformat.Format, places []int, k kernel.Kernel) *Splitter {
	s := &Splitter{format: format, stops: map[byte]*logtext.Bitmap{' ': {}}}
	needed := len(format.Variables)
	if format.Lenient {
		needed = format.Required
	}
	for _, i := range places {
		field := logformat.Field{Variable: -1}
		if i >= 0 {
			field = format.Fields[i]
		}
		s.fields, needed = append(s.fields, field), max(needed, field.Variable+1)
	}
	for i := range needed {
		v := &format.Variables[i]
		step := step{lead: logtext.NewLiteral(v.Lead), isNumber: v.Kind == logformat.Number}
		if v.Plain && v.Stop < utf8.RuneSelf {
			step.stops = cmp.Or(s.stops[v.Stop], new(logtext.Bitmap))
			s.stops[v.Stop] = step.stops
		}
		s.steps = append(s.steps, step)
	}
	if !format.Lenient || needed > format.Required {
		s.tail = logtext.NewLiteral(format.Literal(needed))
	}
	for i := range needed {
		s.brackets += strings.Count(format.Literal(i), "]")
		if i < format.Required {
			s.requiredBrackets = s.brackets
		}
	}
	s.Init(k)
	s.wantMarks()
	return s
}

func (s *Splitter) wantMarks() {
	s.Marker.Want(&s.digits, logformat.FirstNumberByte, logformat.LastNumberByte)
	for stop, marks := range s.stops {
		s.Marker.Want(marks, stop, stop)
	}
	if slices.ContainsFunc(s.fields, func(f logformat.Field) bool { return endsAtQuery(f.Part) }) {
		s.Marker.Want(&s.queries, '?', '?')
	}
}

// Split cuts all of a batch.
func (s *Splitter) Split(b *batch.Batch) int {
	s.Begin(b)
	s.starts, s.at, s.states = batch.Sized(s.starts, b.Rows()), batch.Sized(s.at, b.Rows()), batch.Sized(s.states, b.Rows())
	copy(s.at, b.Starts)
	clear(s.states)
	s.markLineEnds(b)
	s.markPadded(b)
	brackets := s.countBrackets(b)
	s.finishStops()
	for i := range s.steps {
		s.step(b, i)
	}
	if s.tail.Text != "" {
		s.advance(b.Text, len(s.steps), &s.tail, *s.stops[' '])
	}
	s.markConcatenated(b, brackets)
	for row := bytes.IndexByte(s.states, rowOdd); 0 <= row && row < len(s.states); row++ {
		if s.states[row] == rowOdd {
			s.Redo(b, row, s)
		}
	}
	s.Finish(b)
	for i, field := range s.fields {
		if b.Columns[i].Found = field.Variable >= 0; b.Columns[i].Found {
			s.refine(&b.Columns[i], field)
		}
	}
	return len(b.Text)
}

// markLineEnds also starts every row, as odd if it may be blank or has a NUL or
// a byte order mark: any of those could fit a format.
func (s *Splitter) markLineEnds(b *batch.Batch) {
	s.lineEnds = append(s.lineEnds[:0], s.Newlines...)
	for _, row := range s.Unusual {
		s.states[row] = rowOdd
	}
	if b.NoControls {
		return
	}
	text, ends := b.Text, b.Ends[:len(b.Starts)]
	for row, start := range b.Starts {
		end := ends[row]
		if s.HasNULs && bytes.IndexByte(text[start:end], 0) >= 0 {
			s.states[row] = rowOdd
		}
		for ; end > start && text[end-1] == '\r'; end-- {
			s.lineEnds.Set(end - 1)
		}
	}
}

// markPadded leaves the rows with two spaces running to the general parser.
func (s *Splitter) markPadded(b *batch.Batch) {
	spaces := *s.stops[' ']
	s.padded.MarkSpans(s.Kernel, spaces, spaces, 1)
	if s.padded.Empty(s.Kernel) {
		return
	}
	for row, start := range b.Starts {
		if end := b.Ends[row]; s.padded.NextBefore(start, end) < end {
			s.states[row] = rowOdd
		}
	}
}

// checkClients leaves to the general parser the rows whose first word is no client.
func (s *Splitter) checkClients(text []byte) {
	for _, row := range s.notNumbers() {
		if !logformat.IsClient(text[s.starts[row]:s.at[row]]) {
			s.states[row] = rowOdd
		}
	}
}

func (s *Splitter) finishStops() {
	for stop, marks := range s.stops {
		if stop == '"' && s.format.Escaped {
			s.DropEscaped(*marks)
		}
		marks.Add(s.Kernel, s.lineEnds)
	}
}

// step moves every row past one variable, and gives it to the columns that want it.
func (s *Splitter) step(b *batch.Batch, i int) {
	step := &s.steps[i]
	if step.stops != nil {
		s.advance(b.Text, i, &step.lead, *step.stops)
	} else {
		s.advance(b.Text, i, &step.lead, s.lineEnds)
		for row, start := range s.starts {
			first := b.Starts[row]
			s.at[row] = first + uint32(s.format.End(i, b.Text[first:s.at[row]], int(start-first)))
		}
	}
	switch {
	case step.isNumber:
		s.checkNumbers()
	case s.format.Lenient && i == 0:
		s.checkClients(b.Text)
	}
	for column, field := range s.fields {
		if field.Variable == i {
			s.give(&b.Columns[column])
		}
	}
}

// advance takes each row past the literal before variable i, and on to the next
// stop. A row without the literal stays where it is.
func (s *Splitter) advance(text []byte, i int, lead *logtext.Literal, stops logtext.Bitmap) {
	done := stops.Advance(s.Kernel, text, lead, s.starts, s.at)
	if advanceAll(text, lead, stops, s.starts[done:], s.at[done:]) {
		return
	}
	// An older version of a format has fewer variables. The last must be whole.
	mayEnd, closing := i >= s.format.Required, uint32(0)
	if mayEnd && lead.Text != "" && lead.Text[0] != ' ' && !s.steps[i-1].isNumber {
		closing = 1
	}
	mayEnd = mayEnd && (s.steps[i-1].isNumber || s.steps[i-1].stops != nil && lead.Text != "")
	for row, start := range s.starts {
		if start != lostRow {
			continue
		}
		at := s.at[row]
		if s.starts[row] = at; s.states[row] == rowFits {
			s.states[row] = rowOdd
			if mayEnd && s.lineEnds.Next(at) == at+closing && (closing == 0 || text[at] == lead.Text[0]) {
				s.states[row] = rowEnded
			}
		}
	}
}

const lostRow = math.MaxUint32

// advanceAll is the hot loop of advance. It says whether no row was lost.
func advanceAll(text []byte, lead *logtext.Literal, stops logtext.Bitmap, starts, ends []uint32) bool {
	all, size := true, uint32(len(lead.Text))
	starts = starts[:len(ends)]
	for row, at := range ends {
		if lead.HeadAt(text, at) && lead.TailAt(text, at) {
			starts[row], ends[row] = at+size, stops.Next(at+size)
		} else {
			starts[row], all = lostRow, false
		}
	}
	return all
}

func (s *Splitter) checkNumbers() {
	for _, row := range s.notNumbers() {
		if s.states[row] == rowFits {
			s.states[row] = rowOdd
		}
	}
}

// notNumbers lists the rows whose latest variable is empty, very long, or has a byte that no number has.
func (s *Splitter) notNumbers() []uint32 {
	s.rare = batch.Sized(s.rare, len(s.starts))
	at, digits, rare, n := s.at[:len(s.starts)], s.digits, s.rare, 0
	for row, start := range s.starts {
		if !digits.AllSet(start, at[row]-start) {
			rare[n], n = uint32(row), n+1
		}
	}
	return rare[:n]
}

func (s *Splitter) give(c *batch.Column) {
	copy(c.Starts, s.starts)
	scan.Lengths(s.Kernel, c.Lens[:len(s.starts)], s.starts, s.at)
}

// ParseLine is the general parser.
func (s *Splitter) ParseLine(b *batch.Batch, row int, line []byte) error {
	spans, err := s.format.Match(s.spans[:0], line)
	if err != nil {
		if s.format.IsOtherLine(line) {
			return lines.ErrOtherLine
		}
		return err
	}
	s.spans = spans
	for i, field := range s.fields {
		if v := field.Variable; 0 <= v && v < len(spans) {
			start, end := spans[v].Start, spans[v].End
			if end == len(line) && s.format.Variables[v].Kind == logformat.Request && s.format.Variables[v].Stop == '"' {
				end = start + logformat.CutRequest(line[start:], field.Part)
			}
			b.Columns[i].SetSpan(row, b.Starts[row]+uint32(start), b.Starts[row]+uint32(end))
		}
	}
	return nil
}
