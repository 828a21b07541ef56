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

	"github.com/rowfold/rowfold/aggregate/internal/column"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/times"
)

// Texts is a compiled expression. Its column is valid for the current batch.
type Texts func() *batch.Column

// Numbers is like Texts, for numbers and conditions.
type Numbers func() *column.Numbers

// Instants is like Texts, for times.
type Instants func() []times.Instant

// Settings are what expressions need to know of the run and the input.
type Settings struct {
	Lenient bool // likely slips are not refused: the query is that of a saved result, and will read no more rows

	Kernel  kernel.Kernel
	Seed    uint64
	Zone    *time.Location
	Now     time.Time // what quoted times such as '1h ago' count from; zero is when they are compiled
	Nulls   content.Nulls
	Year    int       // of dates with none, if it is given
	Written time.Time // when the input last changed, for dates with no year; zero is now

	Columns        []content.Column // how the input's fields are to be read
	Mark           byte             // the decimal mark of text that is no field, or 0
	RivalDelimiter byte             // see format.Layout
	TypedNumbers   bool             // a cell that was not in quotes has a decimal point
	OfGroups       bool             // the rows are those of a result, so how their input was read is not known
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
	Fields    []field.Field
	Questions []content.Question // one for each of Fields
	Uses      []int              // likewise: how many expressions read it
	Err       *Error             // the first mistake
	NowUsed   time.Time          // zero if nothing depends on Now, and the same all day if only its date matters

	TimeFields []field.Field // those read as times with no format

	Unqualified []field.Field // those read from a joined table without its alias, which the input must not have too
	MarkDoubt   string        // why the decimal mark of such a table is in doubt, if it is
	OpenMark    string        // a field of such a table whose numbers fit either mark

	File   string // the value of _file
	Faults []Fault

	// Evidence is added to for each of Fields, as batches are read.
	Evidence []content.Set

	names   []string      // of Fields
	checks  []*fieldCheck // likewise
	joined  *joined       // nil without a join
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
	if p.Nulls.Empty() {
		return
	}
	for i, w := range p.checks {
		blank(&p.columns[i], func(cell []byte) bool { return p.Nulls.Match(cell, w.Mark) })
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

// Forget resets the scales that earlier batches gave the columns of numbers.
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

// refuse is Fail for a likely slip, which can be compiled all the same, and which earlier releases ran.
func (p *Program) refuse(e *syntax.Expr, format string, args ...any) {
	if !p.Lenient {
		p.Fail(e, format, args...)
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
	if c := p.joinedColumn(e); c != nil {
		return p.joinedCells(c)
	}
	i := p.place(e)
	p.Fields[i].Numeric = p.Fields[i].Numeric && numeric
	p.Uses[i]++
	return func() *batch.Column { return &p.columns[i] }
}

// place returns where a field is among Fields, and adds it if it is new. It is -1 for _file.
func (p *Program) place(e *syntax.Expr) int {
	if isFile(e) {
		return -1
	}
	f := p.inputField(e)
	name := f.String()
	if i := slices.Index(p.names, name); i >= 0 {
		return i
	}
	w := p.newCheck(name)
	f.Numeric, f.Mark = p.Nulls.Empty(), w.Mark
	p.names, p.Fields, p.checks = append(p.names, name), append(p.Fields, f), append(p.checks, w)
	p.Questions, p.Uses = append(p.Questions, 0), append(p.Uses, 0)
	if len(p.Evidence) < len(p.names) { // nobody asked for it
		p.Evidence = append(p.Evidence, 0)
	}
	return len(p.names) - 1
}

func isFile(e *syntax.Expr) bool {
	return len(e.Field.Path) == 1 && e.Field.Path[0].Name == "_file"
}
