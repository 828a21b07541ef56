package lines

import (
	"errors"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/kernel"
)

// What a [Parser] may say of a line that is no record, and no fault either.
var (
	// ErrHeader is for the format's own headers and comments, which are left out in silence.
	ErrHeader = errors.New("the line is a header")

	// ErrOtherLine is for what a program writes among its records. It is listed as a
	// bad row, until the scanner takes it out and counts it as passed over.
	ErrOtherLine = errors.New("the line is another message of the program that wrote the log")

	// ErrContinuation is for more of the record above, such as a stack trace. It is listed
	// as a bad row, until the scanner drops it or a layer puts it on that record.
	ErrContinuation = errors.New("the line does not start a record; if such lines belong to the record above, give --multiline")
)

// A FatalError is a [Parser]'s word that the lines after this one would be misread.
type FatalError string

func (e FatalError) Error() string { return string(e) }

// Each is the part shared by formats whose one parser is quick enough for every line.
type Each struct {
	Lines

	computed    []byte // the cells that are no span of their line
	hasComputed []bool // by column
}

// computedCell marks the start of a cell that is in Each.computed. No batch is so long.
const computedCell = 1 << 31

// SplitWith cuts all of a batch, by giving each line to a parser.
func (e *Each) SplitWith(b *batch.Batch, parser Parser) int {
	e.begin(b)
	e.parseAll(b, parser)
	e.finish(b)
	return len(b.Text)
}

func (e *Each) begin(b *batch.Batch) {
	e.Begin(b)
	e.computed, e.hasComputed = e.computed[:0], batch.Sized(e.hasComputed, len(b.Columns))
	clear(e.hasComputed)
}

func (e *Each) parseAll(b *batch.Batch, parser Parser) {
	text, unusual, anyNUL := b.Text, e.Unusual, e.HasNULs
	for row, end := range b.Ends {
		if len(unusual) > 0 && unusual[0] == uint32(row) {
			unusual = unusual[1:]
			e.Redo(b, row, parser)
			continue
		}
		start := b.Starts[row]
		if anyNUL {
			e.Redo(b, row, parser)
			continue
		}
		for text[end-1] == '\r' {
			end--
		}
		if err := parser.ParseLine(b, row, text[start:end]); err != nil {
			e.reject(b, row, err)
		}
	}
}

func (e *Each) finish(b *batch.Batch) {
	e.Finish(b)
	for i, has := range e.hasComputed {
		if has {
			e.gatherComputed(&b.Columns[i])
		}
	}
}

// Put gives a row a cell that is not in its line, as what write appends.
func (e *Each) Put(b *batch.Batch, column, row int, write func(dst []byte) []byte) {
	start := len(e.computed)
	e.computed, e.hasComputed[column] = write(e.computed), true
	c := &b.Columns[column]
	c.Starts[row], c.Lens[row] = computedCell|uint32(start), uint32(len(e.computed)-start)
}

func (e *Each) gatherComputed(c *batch.Column) {
	c.Rewrite(func(dst []byte, row int) []byte {
		if start := c.Starts[row]; start&computedCell != 0 {
			return append(dst, e.computed[start&^computedCell:][:c.Lens[row]]...)
		}
		return append(dst, c.Cell(row)...)
	})
}

// Fixed splits a format whose records all have the same fields, each a span of the line.
type Fixed struct {
	Each

	// FastPath, if set, fills in the rows that it can, and appends the others to odd in order.
	FastPath func(b *batch.Batch, odd []uint32) []uint32

	// Parsed, if set, is told of each row that the cutter has just taken.
	Parsed func(b *batch.Batch, row int)

	places []int
	cut    Cutter
	odd    []uint32
}

// A Cutter finds the fields of a line: field i is line[edges[2*i]:edges[2*i+1]],
// and both edges may be -1 if it is missing. They are valid until the next call.
type Cutter func(line []byte) (edges []int, err error)

// NewFixed returns a splitter for some fields, by their places. A place of -1 is a
// field that the format lacks.
func NewFixed(cut Cutter, places []int, k kernel.Kernel) *Fixed {
	f := &Fixed{places: places, cut: cut}
	f.Init(k)
	return f
}

// Split cuts all of a batch.
func (f *Fixed) Split(b *batch.Batch) int {
	f.begin(b)
	if f.FastPath != nil && !f.HasNULs {
		f.odd = f.FastPath(b, f.odd[:0])
		for _, row := range f.odd {
			f.Redo(b, int(row), f)
		}
	} else {
		f.parseAll(b, f)
	}
	f.finish(b)
	for i, place := range f.places {
		b.Columns[i].Found = place >= 0
	}
	return len(b.Text)
}

// ParseLine fills in a row.
func (f *Fixed) ParseLine(b *batch.Batch, row int, line []byte) error {
	edges, err := f.cut(line)
	if err != nil {
		return err
	}
	if f.Parsed != nil {
		f.Parsed(b, row)
	}
	base := b.Starts[row]
	for i, place := range f.places {
		if place >= 0 && edges[2*place] >= 0 {
			b.Columns[i].SetSpan(row, base+uint32(edges[2*place]), base+uint32(edges[2*place+1]))
		}
	}
	return nil
}
