package pages

import (
	"cmp"
	"sync/atomic"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/typed"
)

// Rows are sorted rows, in memory or on disk.
type Rows interface {
	Len() int
	RowSize() int // about how many bytes a row takes
	Read(page *typed.Page, from, to int) error
}

// A Source is the pages of a table that holds typed columns already. The table embeds it,
// which is how [Read] finds it. It has no exported methods, so the table gains none.
type Source struct {
	owner Table
	rows  Rows
	total *typed.Page // one more row, or nil

	cache [64]atomic.Pointer[cachedPage] // for Cell
	err   atomic.Pointer[error]
}

type cachedPage struct {
	typed.Page
	first int // row
}

// NewSource returns the Source for owner, which is a pointer, to embed.
func NewSource(owner Table, rows Rows, total *typed.Page) *Source {
	return &Source{owner: owner, rows: rows, total: total}
}

// An embedder is a table that embeds a Source.
type embedder interface{ self() *Source }

func (s *Source) self() *Source { return s }

// sourceOf returns t's own Source, or nil. A table that wraps the owner has none, as it may change the cells.
func sourceOf(t Table) *Source {
	if embeds, ok := t.(embedder); ok && embeds.self().owner == t {
		return embeds.self()
	}
	return nil
}

func (s *Source) read(page *typed.Page, from, to int) error {
	if from < s.rows.Len() {
		return s.rows.Read(page, from, to)
	}
	page.Reset(s.total.Kinds())
	page.Zone = s.total.Zone
	page.AppendRow(s.total, 0)
	return nil
}

// Cell returns one value, or a missing one if its page cannot be read.
// No page is filled twice, so the value may share the page's text.
func Cell(s *Source, row, column int) aggregate.Value {
	rows := RowsIn(s.owner, 16<<10, 256)
	slot := &s.cache[row/rows%len(s.cache)]
	page := slot.Load()
	if page == nil || row < page.first || row >= page.first+page.Rows {
		first := row - row%rows
		end := min(first+rows, s.owner.Len())
		for page = new(cachedPage); first <= row; first += page.Rows {
			page.first = first
			if err := s.read(&page.Page, first, end); err != nil {
				Fail(s, err)
				return aggregate.Value{}
			}
		}
		slot.Store(page)
	}
	return Value(&page.Page, row-page.first, column)
}

// Fail records why a cell could not be read.
func Fail(s *Source, err error) { s.err.Store(&err) }

// Err returns the error of a cell that could not be read, if there was one.
func Err(s *Source) error { return *cmp.Or(s.err.Load(), new(error)) }
