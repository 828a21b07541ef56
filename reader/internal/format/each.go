package format

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/source"
)

// maxListed is the most fields that _each goes through in one batch.
const maxListed = 20_000

// An EachScanner follows each batch with one more for each field that its records have, in
// which the parts of _each are filled in. Where records name their own fields, it looks
// for new ones in every batch.
type EachScanner struct {
	*Scanner // of the fields that were asked for, and then the other listed ones
	kernel   kernel.Kernel
	asked    []field.Field

	places map[string]int // of the Scanner's fields
	listed []listedField

	// For the current batch.
	view batch.Batch
	own  []map[string]bool // by row: the names of its fields, once they are needed
	lens []uint32
}

type listedField struct {
	place        int
	name, column constant

	// overlaps says that asking for this field may give another listed one's cell: that of a
	// name in other letter case, or an object of which the other is a part.
	overlaps bool
}

// errNewFields stops a scan, so that it can go on with more fields.
var errNewFields = errors.New("the batch has new fields")

// NewEach is [New] for fields of which some are parts of _each.
func NewEach(layout Layout, fields []field.Field, k kernel.Kernel) (*EachScanner, error) {
	s := &EachScanner{kernel: k, asked: fields}
	listed, err := layout.fieldsOf(&batch.Batch{})
	if err != nil {
		return nil, err
	}
	return s, s.list(layout, listed)
}

// fieldsOf lists the fields that a batch's records may have.
func (l Layout) fieldsOf(b *batch.Batch) ([]field.Field, error) {
	if l.Format.entry().dialect != nil && len(l.Wrappers) == 0 {
		l.Declaration = cmp.Or(b.Context, l.Declaration)
	}
	fields, more, err := l.Fields(b.Text, maxListed)
	if more {
		return nil, fmt.Errorf("the records have over %d fields, which is too many to go through each: name some in a query", maxListed)
	}
	if l.Format == Lines {
		fields = append(fields, field.Named("_line"))
	}
	return withWholeArrays(fields), err
}

// withWholeArrays puts each array in place of its items, of which there may be any number.
func withWholeArrays(fields []field.Field) (whole []field.Field) {
	listed := map[string]bool{}
	for _, f := range fields {
		if at := slices.IndexFunc(f.Path, func(s field.Step) bool { return s.IsIndex }); at > 0 {
			f.Path = f.Path[:at]
		}
		if !listed[f.String()] {
			listed[f.String()], whole = true, append(whole, f)
		}
	}
	return whole
}

// list makes the Scanner cut out these fields too.
func (s *EachScanner) list(layout Layout, listed []field.Field) (err error) {
	var fields []field.Field
	s.places, s.listed = map[string]int{}, nil
	place := func(f field.Field) int {
		if _, known := s.places[f.String()]; !known {
			f.Numeric, f.Key = false, false
			s.places[f.String()], fields = len(fields), append(fields, f)
		}
		return s.places[f.String()]
	}
	overlapping := overlaps(listed)
	for i, f := range listed {
		each := listedField{overlaps: layout.SelfNamed() && overlapping(f), place: place(f), name: newConstant(f.String()), column: newConstant("")}
		if layout.IsTable() {
			each.column = newConstant(strconv.Itoa(i + 1))
		}
		s.listed = append(s.listed, each)
	}
	for _, f := range s.asked {
		if !f.IsEach() {
			place(f)
		}
	}
	s.Scanner, err = New(layout, fields, s.kernel)
	return err
}

// overlaps returns a test of whether one of some fields has the name of another, or of its start.
func overlaps(fields []field.Field) func(field.Field) bool {
	uses := map[string]int{}
	for _, f := range fields {
		name := strings.ToLower(f.Flat())
		for uses[name]++; strings.Contains(name, "."); uses[name]++ {
			name = name[:strings.LastIndexByte(name, '.')]
		}
	}
	return func(f field.Field) bool { return uses[strings.ToLower(f.Flat())] > 1 }
}

// ScanFrom is part of [source.Scanner].
func (s *EachScanner) ScanFrom(context string, text []byte, stop int, use func(*batch.Batch) error) (source.Boundary, error) {
	varies := s.layout.SelfNamed() || s.layout.Format.entry().dialect != nil
	for start, justListed := 0, false; ; justListed = true {
		var fields []field.Field
		end, err := s.Scanner.ScanFrom(context, text[start:], stop-start, func(b *batch.Batch) (err error) {
			if varies && !justListed {
				if fields, err = s.layout.fieldsOf(b); err != nil {
					return err
				}
				if slices.ContainsFunc(fields, s.isNew) {
					return errNewFields
				}
			}
			context, justListed = b.Context, false
			return s.repeat(b, start, use)
		})
		start += int(end.Offset)
		if tooLong, ok := errors.AsType[*batch.TooLongError](err); ok {
			tooLong.Offset += start - int(end.Offset)
		}
		if !errors.Is(err, errNewFields) {
			return source.Boundary{Offset: int64(start), Context: end.Context}, err
		}
		if err := s.list(s.layout, s.withKnown(fields)); err != nil {
			return source.Boundary{}, err
		}
	}
}

func (s *EachScanner) isNew(f field.Field) bool {
	place, known := s.places[f.String()]
	return !known || place >= len(s.listed)
}

// withKnown adds the fields that are listed already, unless they are so many that their names are probably data.
func (s *EachScanner) withKnown(fields []field.Field) []field.Field {
	const usual = 256
	if len(s.listed) > usual {
		return fields
	}
	return slices.Concat(s.fields[:len(s.listed)], slices.DeleteFunc(fields, func(f field.Field) bool { return !s.isNew(f) }))
}

// repeat shows a batch that starts so far into the text, and then shows it again for each field.
func (s *EachScanner) repeat(b *batch.Batch, start int, use func(*batch.Batch) error) error {
	columns := batch.Sized(s.view.Columns, len(s.asked))
	for i, f := range s.asked {
		if columns[i] = (batch.Column{Found: true}); !f.IsEach() {
			columns[i] = b.Columns[s.places[f.String()]]
		}
	}
	s.view = *b
	s.view.Offset, s.view.Columns = start+b.Offset, columns
	if err := use(&s.view); err != nil || b.Rows() == 0 {
		return err
	}
	s.view.Again, s.view.Bad, s.view.Prose, s.view.Passed, s.view.Filtered = true, nil, 0, 0, 0
	s.own = s.own[:0]
	for i := range s.listed {
		each := &s.listed[i]
		cells := b.Columns[each.place]
		if each.overlaps && cells.Found {
			cells.Lens, cells.Found = s.ownCells(b, cells.Lens, string(each.name.cells.Text))
		}
		if !cells.Found {
			continue
		}
		for j, f := range s.asked {
			switch f.PartOfEach() {
			case field.EachName:
				columns[j] = each.name.column(b.Rows())
			case field.EachValue:
				columns[j] = cells
			case field.EachColumn:
				columns[j] = each.column.column(b.Rows())
			}
		}
		if err := use(&s.view); err != nil {
			return err
		}
	}
	return nil
}

// ownCells blanks the cells of the rows that have no field of exactly that name, and says whether any row has.
func (s *EachScanner) ownCells(b *batch.Batch, lens []uint32, name string) (_ []uint32, found bool) {
	for row := len(s.own); row < b.Rows(); row++ {
		fields, _ := s.layout.fieldsOf(&batch.Batch{Text: b.Text[b.Starts[row] : b.Ends[row]+1], Context: b.Context}) // they are among the batch's
		names := make(map[string]bool, len(fields))
		for _, f := range fields {
			names[f.String()] = true
		}
		s.own = append(s.own, names)
	}
	s.lens = batch.Sized(s.lens, len(lens))
	for row, names := range s.own {
		if s.lens[row] = 0; names[name] {
			s.lens[row], found = lens[row], true
		}
	}
	return s.lens, found
}

// A constant is a column that has the same text in every row.
type constant struct {
	cells  batch.Column
	filled int
}

func newConstant(text string) constant {
	padded := slices.Concat(padding[:], []byte(text), padding[:])
	return constant{cells: batch.Column{Text: padded[batch.Pad:][:len(text)], Found: true}}
}

func (c *constant) column(rows int) batch.Column {
	c.cells.Resize(rows)
	for row := min(c.filled, rows); row < rows; row++ {
		c.cells.SetSpan(row, 0, uint32(len(c.cells.Text)))
	}
	c.filled = rows // kernels may write past the end
	return c.cells
}
