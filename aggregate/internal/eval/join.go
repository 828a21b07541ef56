package eval

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rowfold/rowfold/aggregate/internal/lookup"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/field"
)

// InputAlias goes before a name that the joined table has too, to mean the input's field.
const InputAlias = "input"

// A Join gives each row the fields of the row of a table that has its key.
type Join struct {
	Table *lookup.Table
	Alias string // goes before a name to mean the table's column

	Keys []*syntax.Expr // of the input's fields
	Same []int          // the columns that are keys by the same name in both, which are read from the input
}

// joined is a Join in one Program.
type joined struct {
	*Join
	rows func() []uint32 // of the table, for the current batch
}

// Join makes the table's columns fields for all that is compiled from now on.
// It returns a function that counts the rows of the current batch that have no match.
func (p *Program) Join(j *Join) (unmatched func() int) {
	var sources []Texts
	for _, key := range j.Keys {
		sources = append(sources, p.Texts(key))
	}
	p.Unshare() // as the same names may now mean other fields

	parts := make([]*batch.Column, len(sources))
	finder := j.Table.Finder()
	fault := func(row int, err error) { p.Faults = append(p.Faults, Fault{row, err}) }
	rows := oncePerBatch(p, func() []uint32 {
		for i, source := range sources {
			parts[i] = source()
		}
		return finder.Rows(parts, fault)
	})
	p.joined = &joined{j, rows}
	return func() (count int) {
		earlier := len(p.Faults)
		for _, row := range rows() {
			count += int(truth(row == 0))
		}
		p.Faults = p.Faults[:earlier] // a key that cannot be read matters only where the table is used
		return count
	}
}

// without returns f less its first step, if that is the alias and the rest names a column of the table.
func (j *joined) without(alias string, f field.Field) (rest field.Field, ok bool) {
	if j == nil || len(f.Path) < 2 || !strings.EqualFold(f.Path[0].Name, alias) {
		return f, false
	}
	rest = field.Field{Path: f.Path[1:]}
	if place, _ := j.Table.Place(rest); place < 0 {
		return f, false
	}
	return rest, true
}

// inputField returns the field of the input that e means.
func (p *Program) inputField(e *syntax.Expr) field.Field {
	f, _ := p.joined.without(InputAlias, e.Field)
	return f
}

// joinedColumn returns the column of the table that a field means, or nil if it is the input's.
func (p *Program) joinedColumn(e *syntax.Expr) *lookup.Column {
	j := p.joined
	if j == nil || len(e.Field.Path) == 0 || isFile(e) {
		return nil
	}
	f, isQualified := j.without(j.Alias, e.Field)
	place, err := j.Table.Place(f)
	if err != nil {
		p.Fail(e, "the joined table has several columns of this name")
	}
	if place < 0 || !isQualified && (slices.Contains(j.Same, place) || field.IsPosition(f.Flat())) {
		return nil
	}
	if !isQualified {
		p.Unqualified = append(p.Unqualified, f)
	}
	return j.Table.Column(place)
}

// joinedCells compiles a column of the table, whose text is not copied.
func (p *Program) joinedCells(c *lookup.Column) Texts {
	rows, from, out := p.joined.rows, c.Cells, batch.Column{Text: c.Cells.Text}
	return func() *batch.Column {
		out.Resize(p.rows)
		for row, match := range rows() { // apart from the next loop, so that more cache misses overlap
			out.Starts[row] = c.Of[match]
		}
		for row, cell := range out.Starts {
			out.Starts[row], out.Lens[row] = from.Starts[cell], from.Lens[cell]
		}
		return &out
	}
}

// joinedCheck says how to read a column of the table. All its cells have been seen,
// so no row can add evidence. A mark that they prove wins over the input's flag.
func (p *Program) joinedCheck(e *syntax.Expr, c *lookup.Column, question content.Question) *fieldCheck {
	seen := c.Seen()
	mark := cmp.Or(seen.Mark(), p.Mark)
	isInDoubt := mark == 0 && seen.Has(content.CommaNearby) || seen.Has(content.EitherMark) && seen.Has(content.Point) && seen.Has(content.Comma)
	if question&content.AskMark != 0 && isInDoubt {
		p.MarkDoubt = (seen | content.PointGuessed).Doubt(e.String())
	}
	if question&content.AskMark != 0 && seen.Mark() == 0 && seen.Has(content.EitherMark) {
		p.OpenMark = e.String()
	}
	return &fieldCheck{p: p, place: -1, Column: content.Column{Seen: seen, Mark: mark, MarkGiven: true, SeenAll: true}}
}
