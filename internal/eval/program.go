// Package eval compiles a query's expressions into closures that each compute a
// whole column from a batch.
//
// A cell that cannot be read as its expression needs is a [Fault]. It is missing
// from then on, and makes its row bad, unless "and" or "or" is decided without it.
package eval

import (
	"fmt"
	"slices"
	"time"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/column"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/syntax"
	"github.com/rowfold/rowfold/internal/times"
	"github.com/rowfold/rowfold/reader/split"
)

// Texts is a compiled expression. Its column is valid for the current batch.
type Texts func() *batch.Column

// Numbers is like Texts, for numbers and conditions.
type Numbers func() *column.Numbers

// Instants is like Texts, for times.
type Instants func() []times.Instant

// Settings are what expressions need to know of the run and the input.
type Settings struct {
	Kernel  kernel.Kernel
	Seed    uint64
	Zone    *time.Location
	Nulls   []string
	Written time.Time // when the input last changed, for dates with no year; zero is now
	Mark    split.DecimalMark

	// Holds says which fields hold numbers or times, by name. It settles only
	// what an expression leaves open, such as whether count(x) counts "NA".
	Holds map[string]Type
}

// A Fault is a cell that could not be read.
type Fault struct {
	Row int
	Err error
}

// FirstFaults keeps the first fault of each row that has any, in order.
func FirstFaults(faults []Fault) []Fault {
	slices.SortStableFunc(faults, func(a, b Fault) int { return a.Row - b.Row })
	return slices.CompactFunc(faults, func(a, b Fault) bool { return a.Row == b.Row })
}

// An Error is a mistake in an expression.
type Error struct {
	Pos int
	Msg string
}

func (e *Error) Error() string { return e.Msg }

// A Program is a set of compiled expressions and the batch that they work on.
type Program struct {
	Settings

	// Filled in by compiling.
	Fields   []field.Field
	Decoded  []string // the fields that are read as numbers
	Doubtful []string // the fields that Holds was asked about
	Err      *Error   // the first mistake

	File   string // the value of _file
	Faults []Fault

	names   []string // of Fields
	shared  shared
	numbers []*column.Numbers

	rows    int
	serial  int // of the batch
	columns []batch.Column
	kept    []batch.Column
}

// Load makes b the current batch.
func (p *Program) Load(b *batch.Batch) {
	p.rows, p.columns, p.Faults = b.Rows(), b.Columns, p.Faults[:0]
	p.serial++
	for _, null := range p.Nulls {
		for i := range p.columns {
			blank(&p.columns[i], func(cell []byte) bool { return string(cell) == null })
		}
	}
}

func blank(c *batch.Column, isMissing func(cell []byte) bool) {
	for row := range c.Lens {
		if isMissing(c.Cell(row)) {
			c.Lens[row] = 0
		}
	}
}

// Keep narrows the current batch to these rows, and forgets its faults.
func (p *Program) Keep(rows []uint32) {
	p.kept = batch.Sized(p.kept, len(p.columns))
	for i := range p.columns {
		from, to := &p.columns[i], &p.kept[i]
		to.Text = from.Text
		to.Resize(len(rows))
		for j, row := range rows {
			to.Starts[j], to.Lens[j] = from.Starts[row], from.Lens[row]
		}
	}
	p.rows, p.columns, p.Faults = len(rows), p.kept, p.Faults[:0]
	p.serial++
}

// Forget drops what earlier batches taught about the numbers.
func (p *Program) Forget() {
	for _, n := range p.numbers {
		n.Forget()
	}
}

func (p *Program) newNumbers() *column.Numbers {
	n := new(column.Numbers)
	p.numbers = append(p.numbers, n)
	return n
}

// Fail records a mistake at e. Compiling goes on, but nothing may be run.
func (p *Program) Fail(e *syntax.Expr, format string, args ...any) {
	if p.Err == nil {
		p.Err = &Error{e.Pos, fmt.Sprintf(format, args...)}
	}
}

// fault records that a row's cell of e could not be read.
func (p *Program) fault(row int, e *syntax.Expr, err error) {
	if e.Op == syntax.Field && e.Field.Position == 0 {
		err = &fieldError{e.Field, err}
	}
	p.Faults = append(p.Faults, Fault{row, err})
}

type fieldError struct {
	field field.Field
	err   error
}

func (e *fieldError) Error() string {
	return fmt.Sprintf("%v (field %s)", e.err, e.field.String())
}

// field compiles a field's cells, which are to be read as numbers or not.
func (p *Program) field(e *syntax.Expr, numeric bool) Texts {
	if isFile(e) {
		return p.repeat(func() string { return p.File })
	}
	name := e.Field.String()
	i := slices.Index(p.names, name)
	if i < 0 {
		i, p.names, p.Fields = len(p.names), append(p.names, name), append(p.Fields, e.Field)
		p.Fields[i].Numeric = len(p.Nulls) == 0
	}
	p.Fields[i].Numeric = p.Fields[i].Numeric && numeric
	if numeric {
		p.Decoded = append(p.Decoded, name)
	}
	return func() *batch.Column { return &p.columns[i] }
}

func isFile(e *syntax.Expr) bool {
	return len(e.Field.Path) == 1 && e.Field.Path[0].Name == "_file"
}
