package shape

import (
	"bytes"
	"cmp"
	"time"

	"github.com/rowfold/rowfold/internal/typed"
	"github.com/rowfold/rowfold/merge/internal/spill"
)

// Sorted holds rows in order, in memory or on disk. It is safe for concurrent use.
type Sorted struct {
	run   *spill.Run
	order order // with what its rows showed about which columns hold only numbers
	kinds []typed.Kind
	zone  *time.Location
}

// Len is the number of rows.
func (s *Sorted) Len() int { return s.run.Len }

// Kinds returns the kind of each column.
func (s *Sorted) Kinds() []typed.Kind { return s.kinds }

// RowSize is about how many bytes a row takes.
func (s *Sorted) RowSize() int { return int(s.run.Size)/max(s.run.Len, 1) + 1 }

// Close gives back the rows' space on disk.
func (s *Sorted) Close() { s.run.Close() }

// Read fills a page with rows that start at from: at least one, and none at or past to.
func (s *Sorted) Read(page *typed.Page, from, to int) error {
	return s.fill(page, s.run.From(from), to-from)
}

func (s *Sorted) fill(page *typed.Page, c *spill.Cursor, most int) error {
	page.Reset(s.kinds)
	page.Zone = s.zone
	for size := 0; page.Rows < most && size < pageText && c.Next(); size += len(c.Value) {
		page.DecodeRow(c.Value)
	}
	return c.Err
}

// A walk goes through sorted rows in series: runs of rows that are equal in some columns.
type walk struct {
	page typed.Page
	row  int
	err  error

	sorted      *Sorted
	cursor      *spill.Cursor
	by          order
	key, series []byte
}

// walk returns a walk that is before the first series. The rows must be sorted by these columns first.
func (s *Sorted) walk(columns []int) *walk {
	w := &walk{sorted: s, cursor: s.run.From(0), by: plainOrder(columns), row: -1, series: []byte{0}} // no key starts so
	w.advance()
	return w
}

func (w *walk) advance() {
	if w.row++; w.row == w.page.Rows {
		w.row, w.err = 0, w.sorted.fill(&w.page, w.cursor, pageRows)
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

// copyRow ends an output's row with the walk's cells, in the columns that have none yet.
func (w *walk) copyRow(out *output) { out.endRowFrom(&w.page, w.row) }

// A rowReader reads sorted rows by number. It is quick if each is near the last.
type rowReader struct {
	sorted *Sorted
	page   typed.Page
	first  int // the number of the page's first row
	err    error
}

// at returns the page that holds a row and its place there, or no page after an error.
func (r *rowReader) at(index int) (*typed.Page, int) {
	const behind, rows = 8, 256
	for from := max(index-behind, 0); index < r.first || index >= r.first+r.page.Rows; from = index {
		if r.first, r.err = from, cmp.Or(r.err, r.sorted.Read(&r.page, from, from+rows)); r.err != nil {
			r.page.Rows = 0
			return nil, 0
		}
	}
	return &r.page, index - r.first
}
