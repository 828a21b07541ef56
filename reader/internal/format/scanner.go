package format

import (
	"bytes"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/scan"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/reader/internal/format/internal/layer"
	"github.com/rowfold/rowfold/reader/internal/format/internal/lines"
)

// defaultWindow keeps a batch and its columns in the nearest caches. The
// kernels prefetch this far ahead.
const defaultWindow = 32 << 10

// faultAround is how much of a file Linux maps for one page fault.
const faultAround = 64 << 10

var padding [batch.Pad]byte

// A Scanner walks input a batch at a time. It is not safe for concurrent use.
type Scanner struct {
	// Context is what earlier lines have set that changes how later ones are read, such
	// as the #Fields line of a W3C log. It is empty at the start of an input, and Scan
	// keeps it up to date.
	Context string

	layout       Layout
	fields       []field.Field
	splitter     layer.Splitter
	lineColumns  []int // the columns that are _line
	window       int
	largeBatches bool
	batch        batch.Batch
	padded       []byte
	whole        batch.Column // what those columns are lent
	colours      *colours     // nil if they are kept
	repeater     repeater
	touched      byte
}

// New returns a Scanner that cuts the given fields out of input laid out so.
// A field that the layout lacks is missing in every row.
func New(layout Layout, fields []field.Field, k kernel.Kernel) (*Scanner, error) {
	k, err := k.Resolve()
	if err != nil {
		return nil, err
	}
	s := &Scanner{layout: layout, fields: fields, window: defaultWindow, batch: batch.Batch{Columns: make([]batch.Column, len(fields))}}
	if s.splitter, err = layout.newSplitter(fields, k); err != nil {
		return nil, err
	}
	if !layout.IsTable() && !layout.AsWritten {
		s.colours = &colours{inSyslog: layout.Uses(Syslog)}
	}
	for i, f := range fields {
		if f.IsLine() {
			s.lineColumns = append(s.lineColumns, i)
		}
	}
	return s, nil
}

// Scan calls use with batches of the records of input, which must start at a
// record, up to stop, which must follow a newline or be the end. If stop proves
// to be inside a record, Scan reads on to the end of that record.
// It returns where it ended.
func (s *Scanner) Scan(input []byte, stop int, use func(*batch.Batch) error) (end int, err error) {
	for ahead := 0; end < stop; {
		// A prefetch is dropped if its page is not mapped yet, so fault pages in early.
		for ; ahead < min(end+3*s.window+faultAround, stop); ahead += faultAround {
			s.touched += input[ahead]
			scan.Prefetch(input, ahead+faultAround)
		}
		used, err := s.next(input, end, stop, false)
		if err != nil {
			return end, err
		}
		s.Context = s.batch.Context
		if end+used == len(input) && input[len(input)-1] != '\n' && s.layout.Values > 0 {
			s.checkUnended()
		}
		s.passOver()
		if err := use(&s.batch); err != nil {
			return end, err
		}
		end += used
	}
	return end, nil
}

// ScanFrom is Scan for text that starts in a context. Where Scan only lists a batch's
// Repeats, which is enough for a sample, it gives each as so many rows.
func (s *Scanner) ScanFrom(context string, text []byte, stop int, use func(*batch.Batch) error) (source.Boundary, error) {
	s.Context = context
	end, err := s.Scan(text, stop, func(b *batch.Batch) error {
		if len(b.Repeats) > 0 {
			return s.repeater.each(b, use)
		}
		return use(b)
	})
	return source.Boundary{Offset: int64(end), Context: s.Context}, err
}

// SetLargeBatches lets the next batches be twice as large, which halves what they cost apart from their rows.
func (s *Scanner) SetLargeBatches(large bool) { s.largeBatches = large }

// next splits one batch from input[start:], and returns its size. That is zero
// only if more input is to come, and the first record needs it.
func (s *Scanner) next(input []byte, start, stop int, more bool) (int, error) {
	limit := min(s.window, stop-start)
	if s.largeBatches {
		limit = min(2*s.window, stop-start)
	}
	for reach := limit; ; reach = min(2*reach, batch.MaxRecord) {
		end := min(start+reach, len(input))
		atEnd := end == len(input)
		if !atEnd {
			end = start + bytes.LastIndexByte(input[start:end], '\n') + 1
			scan.Prefetch(input, end+limit-1) // where the next batch's search begins
		}
		used := 0
		if end > start {
			used = s.split(input, start, end, limit, more || !atEnd)
		}
		switch {
		case used > 0 || atEnd:
			return min(used, end-start), nil
		case reach == batch.MaxRecord && end == start:
			return 0, &batch.TooLongError{Offset: start}
		case reach == batch.MaxRecord: // a record that is open for so long is bad, and costs its first line
			end = start + bytes.IndexByte(input[start:], '\n') + 1
			return s.split(input, start, end, limit, false), nil
		}
	}
}

// split splits input[start:end]. Few logs have colours, so unless the last batch did, it looks for them afterwards.
func (s *Scanner) split(input []byte, start, end, limit int, more bool) int {
	s.load(input, start, end)
	b, c := &s.batch, s.colours
	b.Limit, b.More = min(limit, end-start), more
	if s.layout.Comment != "" {
		s.blankComments()
	}
	if c != nil && c.wereSeen {
		if c.wereSeen = c.mayBeIn(b); c.wereSeen {
			c.remove(b)
			return c.restore(b, s.splitLoaded())
		}
	}
	used := s.splitLoaded()
	if c != nil && c.mayBeIn(b) {
		c.wereSeen = true
		return s.split(input, start, end, limit, more)
	}
	return used
}

func (s *Scanner) splitLoaded() int {
	used := s.splitter.Split(&s.batch)
	if used > 0 {
		s.fillLines()
	}
	return used
}

// blankComments makes each comment into a blank line, which keeps every offset as it is.
func (s *Scanner) blankComments() {
	text, prefix := s.batch.Text, []byte(s.layout.Comment)
	for start, end := 0, 0; start < len(text); start = end + 1 {
		end = start + bytes.IndexByte(text[start:], '\n')
		switch line := text[start:end]; {
		case bytes.HasPrefix(bytes.TrimPrefix(line, []byte(batch.ByteOrderMark)), prefix):
			for i := range line {
				line[i] = ' '
			}
		case s.layout.IsTable() && bytes.IndexByte(line, '"') >= 0: // the lines of a quoted cell are no comments
			end = s.layout.dialect().RecordEnd(text, start, s.batch.More)
		}
	}
}

// fillLines gives the whole record to each _line that is no field of the format's own.
func (s *Scanner) fillLines() {
	b := &s.batch
	for _, i := range s.lineColumns {
		c := &b.Columns[i]
		if c.Found {
			continue
		}
		// A splitter may have lent the column its own slices, so those are not written to.
		layer.WholeRecords(&s.whole, b)
		c.Text, c.Starts, c.Lens, c.Found = b.Text, s.whole.Starts, s.whole.Lens, true
	}
}

// checkUnended makes a bad row of the last line, which has no newline, if one of its values may have lost its end.
func (s *Scanner) checkUnended() {
	b := &s.batch
	row := b.Rows() - 1
	if row < 0 || int(b.Ends[row]) != len(b.Text)-1 || !s.layout.endsInValue(b.Text[b.Starts[row]:]) {
		return
	}
	const cause = "the last line has no newline and is shorter than the others, so its last value may be cut short"
	b.Bad = append(b.Bad, batch.BadRow{Start: b.Starts[row], End: b.Ends[row], Cause: cause})
	b.Starts, b.Ends = b.Starts[:row], b.Ends[:row]
	for i := range b.Columns {
		b.Columns[i].Resize(row)
	}
}

// passOver takes out of the bad rows those that are no fault, and counts them.
func (s *Scanner) passOver() {
	b := &s.batch
	bad := b.Bad[:0]
	b.Passed, b.Filtered = 0, 0
	for _, row := range b.Bad {
		switch {
		case s.layout.Traces == DropTraces && layer.IsContinuation(row):
		case row.Cause == lines.ErrOtherLine.Error():
			b.Passed++
		case row.Cause == layer.ErrNotChosen.Error():
			b.Filtered++
		default:
			if s.layout.Advice != "" && !row.Fatal {
				row.Cause += s.layout.Advice
			}
			bad = append(bad, row)
		}
	}
	b.Bad = bad
}

// load points the batch at input[start:end], or at a padded copy where kernels
// would otherwise read outside the input, or comments are to be blanked.
func (s *Scanner) load(input []byte, start, end int) {
	text := input[start:end]
	if start < batch.Pad || len(input)-end < batch.Pad || s.layout.Comment != "" {
		s.padded = append(append(s.padded[:0], padding[:]...), text...)
		if text[len(text)-1] != '\n' {
			s.padded = append(s.padded, '\n')
		}
		s.padded = append(s.padded, padding[:]...)
		text = s.padded[batch.Pad : len(s.padded)-batch.Pad]
	}
	layer.Load(&s.batch, text)
	s.batch.Offset, s.batch.Context = start, s.Context
}
