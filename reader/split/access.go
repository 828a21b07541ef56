package split

import (
	"fmt"

	"github.com/rowfold/rowfold/reader/split/internal/logformat"
	"github.com/rowfold/rowfold/reader/split/internal/logtext"
	"github.com/rowfold/rowfold/reader/split/kernel"
)

// accessSplitter cuts access logs. It takes one variable of the format at a
// time down all the rows of a batch: the loops are short, and since no row waits
// for the one before, the processor runs several at once.
type accessSplitter struct {
	logLines
	format *logformat.Format
	fields []logformat.Field // one for each column; Variable is -1 if the format lacks it
	steps  []accessStep
	tail   logtext.Literal // what must follow the last step
	spans  []logformat.Span

	lineEnds   logtext.Bitmap // newlines, and carriage returns before them
	stops      map[byte]*logtext.Bitmap
	nonNumber  logtext.Bitmap
	spare      logtext.Bitmap
	starts, at []uint32 // of each row's latest variable, and where it ends
	states     []accessState
}

// An accessStep reads a literal and the variable after it.
type accessStep struct {
	lead     logtext.Literal
	variable *logformat.Variable
}

type accessState uint8

const (
	accessFits  accessState = iota
	accessEnded             // the line has just the required variables
	accessOdd               // it needs the general parser
)

func compileLogFormat(source string) (*logformat.Format, error) {
	format, err := logformat.Compile(source)
	if err != nil {
		return nil, fmt.Errorf("--log-format: %w", err)
	}
	return format, nil
}

func newAccess(layout Layout, fields []Field, k kernel.Kernel) (splitter, error) {
	format, err := compileLogFormat(layout.LogFormat)
	if err != nil {
		return nil, err
	}
	s := &accessSplitter{logLines: logLines{kernel: k}, format: format, stops: map[byte]*logtext.Bitmap{' ': {}}}
	layout.Names = format.Names()
	needed := len(format.Variables)
	if format.Lenient {
		needed = format.Required
	}
	for _, f := range fields {
		i, err := layout.Column(f)
		if err != nil {
			return nil, err
		}
		field := logformat.Field{Variable: -1}
		if i >= 0 {
			field = format.Fields[i]
		}
		s.fields, needed = append(s.fields, field), max(needed, field.Variable+1)
	}
	for i := range needed {
		v := &format.Variables[i]
		s.steps = append(s.steps, accessStep{lead: logtext.NewLiteral(v.Lead), variable: v})
		if s.hasBitmap(v) {
			s.stops[v.Stop] = new(logtext.Bitmap)
		}
	}
	if !format.Lenient || needed > format.Required {
		s.tail = logtext.NewLiteral(format.Literal(needed))
	}
	return s, nil
}

func (s *accessSplitter) hasBitmap(v *logformat.Variable) bool { return v.Plain && v.Stop < 0x80 }

func (s *accessSplitter) split(b *Batch) int {
	s.begin(b)
	s.markStops(b)
	s.starts, s.at, s.states = Sized(s.starts, b.Rows()), Sized(s.at, b.Rows()), Sized(s.states, b.Rows())
	copy(s.at, b.Starts)
	clear(s.states)
	s.flagOddLines(b)
	for i := range s.steps {
		s.step(b, i)
	}
	s.passLiteral(b.Text, len(s.steps), &s.tail)
	for row, state := range s.states {
		if state == accessOdd {
			s.redo(b, row, s)
		}
	}
	s.finish(b)
	for i, field := range s.fields {
		if b.Columns[i].Found = field.Variable >= 0; b.Columns[i].Found {
			s.refine(&b.Columns[i], field.Part)
		}
	}
	return len(b.Text)
}

func (s *accessSplitter) markStops(b *Batch) {
	s.lineEnds = append(s.lineEnds[:0], s.newlines...)
	for _, end := range b.Ends {
		for ; end > 0 && b.Text[end-1] == '\r'; end-- {
			s.lineEnds.Set(end - 1)
		}
	}
	for stop, marks := range s.stops {
		if stop == '"' && s.format.Escaped {
			s.markQuotes(marks, b.Text)
		} else {
			marks.Mark(s.kernel, b.Text, stop, stop)
		}
		marks.Add(s.lineEnds)
	}
	s.nonNumber.Mark(s.kernel, b.Text, logformat.FirstNumberByte, logformat.LastNumberByte)
	s.nonNumber.Invert()
}

// flagOddLines finds the lines that may be blank and those with a NUL, either of which could fit a format.
func (s *accessSplitter) flagOddLines(b *Batch) {
	s.spare.Mark(s.kernel, b.Text, 0, 0)
	anyNUL := !s.spare.Empty()
	for row, start := range b.Starts {
		if end := b.Ends[row]; b.Text[start] <= ' ' || anyNUL && s.spare.NextBefore(start, end) < end {
			s.states[row] = accessOdd
		}
	}
}

// step moves every row past one variable, and gives it to the columns that want it.
func (s *accessSplitter) step(b *Batch, i int) {
	v := s.steps[i].variable
	s.passLiteral(b.Text, i, &s.steps[i].lead)
	if s.hasBitmap(v) {
		stops, at := *s.stops[v.Stop], s.at[:len(s.starts)]
		for row, start := range s.starts {
			at[row] = stops.Next(start)
		}
	} else {
		for row, start := range s.starts {
			first := b.Starts[row]
			line := b.Text[first:s.lineEnds.Next(first)]
			s.at[row] = first + uint32(s.format.End(i, line, int(start-first)))
		}
	}
	if v.Kind == logformat.Number {
		s.checkNumbers()
	}
	for column, field := range s.fields {
		if field.Variable == i {
			s.give(&b.Columns[column])
		}
	}
}

// passLiteral starts variable i of each row after its literal. A row without
// the literal stays where it is, and what later steps make of it is not used.
func (s *accessSplitter) passLiteral(text []byte, i int, literal *logtext.Literal) {
	starts, size := s.starts[:len(s.at)], uint32(len(literal.Text))
	for row, at := range s.at {
		if literal.HeadAt(text, at) && literal.TailAt(text, at) {
			starts[row] = at + size
			continue
		}
		starts[row] = at
		if s.states[row] == accessFits {
			s.states[row] = accessOdd
			if i == s.format.Required && s.lineEnds.Next(at) == at && s.format.Variables[i-1].Kind == logformat.Number {
				s.states[row] = accessEnded
			}
		}
	}
}

func (s *accessSplitter) checkNumbers() {
	at := s.at[:len(s.starts)]
	for row, start := range s.starts {
		if end := at[row]; (end == start || s.nonNumber.Next(start) < end) && s.states[row] == accessFits {
			s.states[row] = accessOdd
		}
	}
}

func (s *accessSplitter) give(c *Column) {
	copy(c.Starts, s.starts)
	lens, at := c.Lens[:len(s.starts)], s.at[:len(s.starts)]
	for row, start := range s.starts {
		lens[row] = at[row] - start
	}
}

func (s *accessSplitter) parseLine(b *Batch, row int, line []byte) error {
	spans, err := s.format.Match(s.spans[:0], line)
	if err != nil {
		return err
	}
	s.spans = spans
	for i, field := range s.fields {
		if v := field.Variable; 0 <= v && v < len(spans) {
			b.Columns[i].setSpan(row, b.Starts[row]+uint32(spans[v].Start), b.Starts[row]+uint32(spans[v].End))
		}
	}
	return nil
}
