package shape

import (
	"bytes"
	"time"

	"github.com/rowfold/rowfold/internal/spill"
	"github.com/rowfold/rowfold/internal/typed"
)

// A Table is rows in order, in memory or on disk. It is safe for concurrent use.
type Table struct {
	run   *spill.Run
	order order // with what its rows showed about which columns hold only numbers
	kinds []typed.Kind
	zone  *time.Location
}

// Len is the number of rows.
func (t *Table) Len() int { return t.run.Len }

// Kinds returns the kind of each column.
func (t *Table) Kinds() []typed.Kind { return t.kinds }

// RowSize is about how many bytes a row takes.
func (t *Table) RowSize() int { return int(t.run.Size)/max(t.run.Len, 1) + 1 }

// Close gives back the table's space on disk.
func (t *Table) Close() { t.run.Close() }

// Read fills a page with rows that start at from: at least one, and none at or past to.
func (t *Table) Read(page *typed.Page, from, to int) error {
	return t.fill(page, t.run.From(from), to-from)
}

func (t *Table) fill(page *typed.Page, c *spill.Cursor, most int) error {
	page.Reset(t.kinds)
	page.Zone = t.zone
	for size := 0; page.Rows < most && size < pageText && c.Next(); size += len(c.Value) {
		page.DecodeRow(c.Value)
	}
	return c.Err
}

// A walk goes through a table's rows in series: runs of rows that are equal in some columns.
type walk struct {
	page typed.Page
	row  int
	err  error

	table       *Table
	cursor      *spill.Cursor
	by          order
	key, series []byte
}

// walk returns a walk that is before the first series. The table must be sorted by these columns first.
func (t *Table) walk(columns []int) *walk {
	w := &walk{table: t, cursor: t.run.From(0), by: plainOrder(columns), row: -1, series: []byte{0}} // no key starts so
	w.advance()
	return w
}

func (w *walk) advance() {
	if w.row++; w.row == w.page.Rows {
		w.row, w.err = 0, w.table.fill(&w.page, w.cursor, pageRows)
	}
	if !w.ended() {
		w.key = w.by.appendKey(w.key[:0], &w.page, w.row)
	}
}

func (w *walk) ended() bool { return w.page.Rows == 0 || w.err != nil }

// nextSeries moves to the first row of the next series, and says whether there is one.
func (w *walk) nextSeries() bool {
	for w.inSeries() {
		w.advance()
	}
	w.series = append(w.series[:0], w.key...)
	return !w.ended()
}

// inSeries says whether the walk is on a row of the current series.
func (w *walk) inSeries() bool { return !w.ended() && bytes.Equal(w.key, w.series) }

// column returns a column of the page that the walk's row is in.
func (w *walk) column(i int) *typed.Column { return &w.page.Columns[i] }

// copyRow appends the walk's row to an output with the same columns.
func (w *walk) copyRow(out *output) {
	for i := range out.Columns {
		out.Columns[i].AppendCell(w.column(i), w.row)
	}
	out.endRow()
}
