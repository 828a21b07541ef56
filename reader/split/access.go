package split

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/reader/split/internal/logformat"
	"github.com/rowfold/rowfold/reader/split/internal/logtext"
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

	lineEnds      logtext.Bitmap // newlines, and carriage returns before them
	stops         map[byte]*logtext.Bitmap
	digits        logtext.Bitmap // and the other bytes of numbers
	nuls, queries logtext.Bitmap
	starts, at    []uint32 // of each row's latest variable, and where it ends
	states        []accessState
}

// An accessStep reads a literal and the variable after it.
type accessStep struct {
	lead     logtext.Literal
	stops    *logtext.Bitmap // where it may end; nil if that takes more than a search
	isNumber bool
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

func newAccess(layout Layout, fields []field.Field, k kernel.Kernel) (splitter, error) {
	format, err := compileLogFormat(layout.LogFormat)
	if err != nil {
		return nil, err
	}
	s := &accessSplitter{format: format, stops: map[byte]*logtext.Bitmap{' ': {}}}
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
		step := accessStep{lead: logtext.NewLiteral(v.Lead), isNumber: v.Kind == logformat.Number}
		if v.Plain && v.Stop < utf8.RuneSelf {
			step.stops = cmp.Or(s.stops[v.Stop], new(logtext.Bitmap))
			s.stops[v.Stop] = step.stops
		}
		s.steps = append(s.steps, step)
	}
	if !format.Lenient || needed > format.Required {
		s.tail = logtext.NewLiteral(format.Literal(needed))
	}
	s.init(k)
	s.wantMarks()
	return s, nil
}

func (s *accessSplitter) wantMarks() {
	s.marker.Want(&s.nuls, 0, 0)
	s.marker.Want(&s.digits, logformat.FirstNumberByte, logformat.LastNumberByte)
	for stop, marks := range s.stops {
		s.marker.Want(marks, stop, stop)
	}
	if slices.ContainsFunc(s.fields, func(f logformat.Field) bool { return endsAtQuery(f.Part) }) {
		s.marker.Want(&s.queries, '?', '?')
	}
}

func (s *accessSplitter) split(b *batch.Batch) int {
	s.begin(b)
	s.starts, s.at, s.states = batch.Sized(s.starts, b.Rows()), batch.Sized(s.at, b.Rows()), batch.Sized(s.states, b.Rows())
	copy(s.at, b.Starts)
	clear(s.states)
	s.markLineEnds(b)
	s.settleStops()
	for i := range s.steps {
		s.step(b, i)
	}
	if s.tail.Text != "" {
		s.advance(b.Text, len(s.steps), &s.tail, *s.stops[' '])
	}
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

// markLineEnds also starts every row, as odd if it may be blank or has a NUL:
// either could fit a format.
func (s *accessSplitter) markLineEnds(b *batch.Batch) {
	s.lineEnds = append(s.lineEnds[:0], s.newlines...)
	anyNUL := !s.nuls.Empty()
	text, ends := b.Text, b.Ends[:len(b.Starts)]
	for row, start := range b.Starts {
		end := ends[row]
		if text[start] <= ' ' || anyNUL && s.nuls.NextBefore(start, end) < end {
			s.states[row] = accessOdd
		}
		for ; end > start && text[end-1] == '\r'; end-- {
			s.lineEnds.Set(end - 1)
		}
	}
}

func (s *accessSplitter) settleStops() {
	for stop, marks := range s.stops {
		if stop == '"' && s.format.Escaped {
			s.dropEscaped(*marks)
		}
		marks.Add(s.lineEnds)
	}
}

// step moves every row past one variable, and gives it to the columns that want it.
func (s *accessSplitter) step(b *batch.Batch, i int) {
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
	if step.isNumber {
		s.checkNumbers()
	}
	for column, field := range s.fields {
		if field.Variable == i {
			s.give(&b.Columns[column])
		}
	}
}

// advance takes each row past the literal before variable i, and on to the next
// stop. A row without the literal stays where it is.
func (s *accessSplitter) advance(text []byte, i int, lead *logtext.Literal, stops logtext.Bitmap) {
	if advanceAll(text, lead, stops, s.starts, s.at) {
		return
	}
	mayEnd := i == s.format.Required && s.steps[i-1].isNumber
	for row, start := range s.starts {
		if start != lostRow {
			continue
		}
		at := s.at[row]
		if s.starts[row] = at; s.states[row] == accessFits {
			s.states[row] = accessOdd
			if mayEnd && s.lineEnds.Next(at) == at {
				s.states[row] = accessEnded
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

func (s *accessSplitter) checkNumbers() {
	at := s.at[:len(s.starts)]
	for row, start := range s.starts {
		if end := at[row]; (end == start || s.digits.NextClear(start) < end) && s.states[row] == accessFits {
			s.states[row] = accessOdd
		}
	}
}

func (s *accessSplitter) give(c *batch.Column) {
	copy(c.Starts, s.starts)
	lens, at := c.Lens[:len(s.starts)], s.at[:len(s.starts)]
	for row, start := range s.starts {
		lens[row] = at[row] - start
	}
}

func (s *accessSplitter) parseLine(b *batch.Batch, row int, line []byte) error {
	spans, err := s.format.Match(s.spans[:0], line)
	if err != nil {
		return err
	}
	s.spans = spans
	for i, field := range s.fields {
		if v := field.Variable; 0 <= v && v < len(spans) {
			b.Columns[i].SetSpan(row, b.Starts[row]+uint32(spans[v].Start), b.Starts[row]+uint32(spans[v].End))
		}
	}
	return nil
}
