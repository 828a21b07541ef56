// Package lookup holds the small table of a join, and finds its rows by key.
package lookup

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/fault"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/internal/token"
	"github.com/rowfold/rowfold/reader"
)

// The limits on a table, of which every worker holds a copy.
const (
	MaxSize   = 32 << 20
	MaxRows   = 1_000_000
	maxFields = 1000
)

// ErrTooLarge reports a table that is over a limit.
var ErrTooLarge = fmt.Errorf("a table to join is limited to %d MiB of text and %d rows: join the smaller file to the larger", MaxSize>>20, MaxRows)

// A Table is safe for concurrent use. Its rows are numbered from 1, and row 0,
// which stands for no match, is empty in every column.
type Table struct {
	Names []string // of its columns, as the header of a flattened table would give them
	Notes []string // on how it was read

	name     string
	text     []byte
	reading  source.Reading
	facts    source.Facts
	fields   []field.Field // one for each of Names
	nulls    content.Nulls
	rows     int
	index    *index
	networks *networkIndex

	mutex   sync.Mutex
	columns map[int]*Column // those that have been asked for
}

// Open finds how a text is written, as for any input. That the keys are among its
// names tells its header from a row. [Table.Index] must be called before any row is sought.
func Open(name string, text []byte, keys []field.Field, nulls content.Nulls) (*Table, error) {
	if len(text) > MaxSize {
		return nil, fmt.Errorf("%s: %w", name, ErrTooLarge)
	}
	stored := reader.FromBytes(name, text, reader.Options{SkipLast: new(0)}) // a row of totals is just one more key to look up
	defer stored.Close()
	in, err := handle.Get(stored).Open(source.Mode{Whole: true})
	if err != nil {
		return nil, err
	}
	defer in.Close()
	text, whole := in.Head()
	if !whole {
		return nil, fmt.Errorf("%s: a table that is given as text must be plain UTF-8", name)
	}
	reading, err := in.Detect(source.Needs{Fields: keys, Questions: make([]content.Question, len(keys)), Nulls: nulls})
	if err != nil {
		return nil, err
	}
	facts := reading.Facts()
	t := &Table{Notes: facts.Notes, name: name, text: text, reading: reading, facts: facts, nulls: nulls}
	var more bool
	if t.fields, more, err = reading.Fields(text[t.facts.Start:], maxFields); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	} else if more {
		return nil, fmt.Errorf("%s: a table to join is limited to %d fields", name, maxFields)
	}
	for _, f := range t.fields {
		if f.Position > 0 {
			t.Names = append(t.Names, facts.Names[f.Position-1])
		} else {
			t.Names = append(t.Names, f.Flat())
		}
	}
	return t, nil
}

// Place returns the column that f names, or -1.
func (t *Table) Place(f field.Field) (int, error) {
	return f.IndexIn(t.Names, true)
}

// scan hands out the batches of some columns, with the query's spellings of missing made empty.
func (t *Table) scan(places []int, use func(*batch.Batch) error) error {
	if len(t.fields) == 0 { // the table is known only by its names
		return nil
	}
	fields := make([]field.Field, len(places))
	for i, place := range places {
		fields[i] = t.fields[place]
	}
	scanner, err := t.reading.NewScanner(fields, kernel.Auto)
	if err != nil {
		return err
	}
	text := t.text[t.facts.Start:]
	_, err = scanner.ScanFrom("", text, len(text), func(b *batch.Batch) error {
		for i := range b.Columns {
			for row := 0; row < b.Rows() && !t.nulls.Empty(); row++ {
				if t.nulls.Match(b.Columns[i].Cell(row), 0) {
					b.Columns[i].Lens[row] = 0
				}
			}
		}
		return use(b)
	})
	return err
}

// Index checks every row, and lists them by the cells of these columns. A row that
// lacks one of those can match nothing.
func (t *Table) Index(keys []int) error {
	most := min(bytes.Count(t.text, []byte("\n"))+1, MaxRows)
	t.index = newIndex(most)
	offsets := make([]uint32, 1, most+1) // by row
	finder, networkPart := t.Finder(), -1
	err := t.scan(keys, func(b *batch.Batch) error {
		start, parts := t.facts.Start+b.Offset, columnsOf(b)
		cells := finder.probe(parts)
		for row, at := range b.Starts {
			if len(b.Bad) > 0 && b.Bad[0].Start < at {
				break
			}
			slot := t.index.place(finder.probes[row], cells, row)
			if slot.row != 0 {
				return t.repeatedKey("the key "+quoteRow(parts, row), offsets[slot.row], uint32(start)+at, b.Text[at:b.Ends[row]])
			}
			t.rows++
			if t.rows > MaxRows {
				return fmt.Errorf("%s: %w", t.name, ErrTooLarge)
			}
			if !lacksPart(parts, row) {
				t.index.put(slot, finder.probes[row], cells.Cell(row), uint32(t.rows))
			}
			offsets = append(offsets, uint32(start)+at)
		}
		if len(b.Bad) > 0 {
			bad := b.Bad[0]
			return t.badRow(start+int(bad.Start), bad.Cause, b.Text[bad.Start:bad.End])
		}
		if networkPart < 0 {
			networkPart = slices.IndexFunc(parts, hasNetwork)
		}
		return nil
	})
	if err != nil || networkPart < 0 {
		return err
	}
	if rows := t.indexNetworks(keys, networkPart); rows[1] != 0 {
		line, _, _ := bytes.Cut(t.text[offsets[rows[1]]:], []byte("\n"))
		return t.repeatedKey("this network", offsets[rows[0]], offsets[rows[1]], line)
	}
	return nil
}

func columnsOf(b *batch.Batch) []*batch.Column {
	columns := make([]*batch.Column, len(b.Columns))
	for i := range columns {
		columns[i] = &b.Columns[i]
	}
	return columns
}

func lacksPart(parts []*batch.Column, row int) bool {
	return slices.ContainsFunc(parts, func(c *batch.Column) bool { return c.Lens[row] == 0 })
}

func (t *Table) repeatedKey(key string, first, second uint32, row []byte) error {
	cause := fmt.Sprintf("%s is on line %d too, and a table to join may have only one row for each", key, t.badRow(int(first), "", nil).Line)
	return t.badRow(int(second), cause, row)
}

func (t *Table) badRow(offset int, cause string, row []byte) *fault.RowError {
	line := 1 + bytes.Count(t.text[:offset], []byte("\n"))
	return &fault.RowError{File: t.name, Line: int64(line), Offset: int64(offset), Cause: cause, Row: fault.RowText(row)}
}

func quoteRow(columns []*batch.Column, row int) string {
	var cells []string
	for _, c := range columns {
		cells = append(cells, token.Quote(c.Cell(row)))
	}
	return strings.Join(cells, ", ")
}
