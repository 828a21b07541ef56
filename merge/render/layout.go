package render

import (
	"io"
	"runtime"
	"sync"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/typed"
	"github.com/rowfold/rowfold/merge/internal/pages"
	"github.com/rowfold/rowfold/merge/internal/places"
)

// A layout is a format fitted to one table.
type layout struct {
	head func(b *buffer)
	row  func(b *buffer, r row) // called from several goroutines, each with its own buffer
	tail string
}

// A row is one of a table's, in a page of typed columns.
type row struct {
	page       *typed.Page
	at, number int // in the page, and in the table
}

func (r row) isMissing(column int) bool { return r.page.Columns[column].IsMissing(r.at) }

func (r row) isAllMissing() bool {
	for column := range r.page.Columns {
		if !r.isMissing(column) {
			return false
		}
	}
	return true
}

// text returns a cell, if it is text that is not missing.
func (r row) text(column int) (string, bool) {
	c := &r.page.Columns[column]
	if c.Kind != typed.Text || c.IsMissing(r.at) {
		return "", false
	}
	return pages.Text(c, r.at), true
}

func (r row) value(column int) aggregate.Value { return pages.Value(r.page, r.at, column) }

// append appends a cell by a rule. Text is not escaped.
func (r row) append(dst []byte, column int, rule places.Rule) []byte {
	if rule == (places.Rule{}) {
		return r.page.Columns[column].Format(dst, r.at, r.page.Zone)
	}
	return rule.Append(dst, r.value(column))
}

// eachRow calls visit with a run of a table's rows.
func (b *buffer) eachRow(t Table, from, to int, visit func(row)) {
	for ; from < to && b.err == nil; from += b.page.Rows {
		b.err = pages.Read(&b.page, t, from, to)
		for at := 0; at < b.page.Rows && b.err == nil; at++ {
			visit(row{&b.page, at, from + at})
		}
	}
}

// A buffer is one goroutine's memory, reused from chunk to chunk.
type buffer struct {
	out     []byte
	scratch []byte // one cell, while it is examined
	page    typed.Page
	err     error // of reading a page
	notUTF8 bool
	_       [64]byte // keeps two goroutines' buffers out of one cache line
}

func (b *buffer) add(text string) { b.out = append(b.out, text...) }

func (b *buffer) repeat(text string, n int) {
	for range n {
		b.add(text)
	}
}

func (b *buffer) pad(n int) {
	const spaces = "                                "
	for ; n > 0; n -= len(spaces) {
		b.add(spaces[:min(n, len(spaces))])
	}
}

// asText returns the writer of a format that is text.
func asText(fit func(Table, Options) layout) writer {
	return func(w io.Writer, t Table, o Options) (Notes, error) { return fit(t, o).write(w, t) }
}

func (l layout) write(w io.Writer, t Table) (Notes, error) {
	var notes Notes
	err := inChunks(t, func(b *buffer, from, to int) {
		b.out = b.out[:0]
		if from == 0 {
			l.head(b)
		}
		b.eachRow(t, from, to, func(r row) { l.row(b, r) })
		if to == t.Len() {
			b.add(l.tail)
		}
	}, func(b *buffer) error {
		if b.err != nil {
			return b.err
		}
		notes = Notes{NotUTF8: notes.NotUTF8 || b.notUTF8}
		_, err := w.Write(b.out)
		return err
	})
	return notes, err
}

const mostChunkRows = 4096

// rowsPerChunk makes a chunk large enough to be worth a system call, and small
// enough to stay in the cache until it is written.
func rowsPerChunk(t Table) int { return pages.RowsIn(t, 512<<10, mostChunkRows) }

// inChunks calls prepare on chunks of rows in parallel, and deliver on each
// chunk in order, one at a time, until deliver fails. Each goroutine reuses one
// State. No rows at all make one empty chunk.
func inChunks[State any](t Table, prepare func(s *State, from, to int), deliver func(*State) error) error {
	rows, chunkRows := t.Len(), rowsPerChunk(t)
	if rows <= chunkRows {
		var state State
		prepare(&state, 0, rows)
		return deliver(&state)
	}

	// The goroutines sit in a ring, take chunks in rotation, and pass round the turn to deliver.
	turns := make([]chan struct{}, min(runtime.GOMAXPROCS(0), (rows+chunkRows-1)/chunkRows))
	for i := range turns {
		turns[i] = make(chan struct{}, 1)
	}
	turns[0] <- struct{}{}
	var err error // belongs to whoever has the turn
	var ring sync.WaitGroup
	for i := range turns {
		ring.Go(func() {
			var state State
			for from, ok := i*chunkRows, true; ok && from < rows; from += len(turns) * chunkRows {
				prepare(&state, from, min(from+chunkRows, rows))
				<-turns[i]
				if err == nil {
					err = deliver(&state)
				}
				ok = err == nil
				turns[(i+1)%len(turns)] <- struct{}{}
			}
		})
	}
	ring.Wait()
	return err
}
