// Package shape turns groups into the rows that a user sees: it finishes them a
// partition at a time, and then fills, computes, filters, pivots and sorts them.
// Each step takes pages of typed columns, and none needs all the rows in memory.
package shape

import (
	"sync"

	"github.com/rowfold/rowfold/internal/blocks"
	"github.com/rowfold/rowfold/internal/fault"
	"github.com/rowfold/rowfold/internal/typed"
	"github.com/rowfold/rowfold/merge/internal/partition"
)

// A stream is rows in no order. It can be read any number of times.
type stream struct {
	kinds []typed.Kind
	cores int
	each  func(visitor) error
}

// A visitor is shown pages that are valid during the call. No two calls with the same core overlap.
type visitor func(core int, page *typed.Page) error

// streamOf returns the rows of one page.
func streamOf(page *typed.Page) stream {
	return stream{page.Kinds(), 1, func(visit visitor) error { return visit(0, page) }}
}

// A step turns a page into another. It is for one goroutine.
type step func(*typed.Page) (*typed.Page, error)

// through returns the stream that steps make of s, one for each core.
func (s stream) through(kinds []typed.Kind, newStep func() step) stream {
	return stream{kinds, s.cores, func(visit visitor) error {
		steps := make([]step, s.cores)
		var faults leastError
		err := s.each(func(core int, page *typed.Page) error {
			if steps[core] == nil {
				steps[core] = newStep()
			}
			page, err := steps[core](page)
			if faults.note(err); page.Rows == 0 {
				return nil
			}
			return visit(core, page)
		})
		return faults.or(err)
	}}
}

// watched returns s, with each page shown to watch first.
func (s stream) watched(watch visitor) stream {
	return stream{s.kinds, s.cores, func(visit visitor) error {
		return s.each(func(core int, page *typed.Page) error {
			if err := watch(core, page); err != nil {
				return err
			}
			return visit(core, page)
		})
	}}
}

// compiled is through for a step of the plan. A formula that does not suit the stream's kinds is the query's fault.
func (s stream) compiled(compile func([]typed.Kind) (blocks.Step, error)) (stream, error) {
	tried, err := compile(s.kinds)
	if err != nil {
		return s, fault.Query(err)
	}
	return s.through(tried.Kinds, func() step {
		again, _ := compile(s.kinds) // it has been tried
		return again.Apply
	}), nil
}

// leastError keeps the error with the least message, which does not depend on the
// order that groups come in.
type leastError struct {
	mutex sync.Mutex
	err   error
}

func (l *leastError) note(err error) {
	if err == nil {
		return
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.err == nil || err.Error() < l.err.Error() {
		l.err = err
	}
}

// or returns the error that stopped the stream, or else the least one.
func (l *leastError) or(stopped error) error {
	if stopped != nil {
		return stopped
	}
	return l.err
}

// finished returns the slots of a snapshot's groups. With orEmpty, there is a group even if there were no rows.
// For pooled, see [blocks.Finisher].
func (s *shaper) finished(snapshot *partition.Snapshot, orEmpty, pooled bool) stream {
	cores := snapshot.Cores()
	return stream{s.empty.Kinds(), cores, func(visit visitor) error {
		pagers, seen := make([]blocks.Pager, cores), make([]int, cores)
		err := snapshot.Each(func(core int, t blocks.Table) error {
			if pagers[core] == nil {
				pagers[core] = s.finisher.NewPager(pooled)
			}
			seen[core] += t.Len()
			return pagers[core].Pages(t, func(page *typed.Page) error { return visit(core, page) })
		})
		var failures leastError
		for core, pager := range pagers {
			if pager != nil {
				failures.note(pager.Err())
			}
			orEmpty = orEmpty && seen[core] == 0
		}
		if err == nil && orEmpty {
			err = visit(0, s.finisher.EmptyGroup())
		}
		return failures.or(err)
	}}
}

// A page is passed on when it has so many rows, or so many bytes of text.
const pageRows, pageText = 1024, 256 << 10

// An output gathers rows into pages for a visitor.
type output struct {
	typed.Page
	kinds []typed.Kind
	visit visitor
	err   error
}

func (s *shaper) newOutput(kinds []typed.Kind, visit visitor) *output {
	o := &output{Page: typed.Page{Zone: s.plan.Location()}, kinds: kinds, visit: visit}
	o.Reset(kinds)
	return o
}

// endRow counts a row whose every cell has been appended.
func (o *output) endRow() {
	o.Rows++
	if o.Rows == pageRows || o.TextSize() >= pageText {
		o.flush()
	}
}

// endRowFrom takes the cells that the row still lacks from a row of another page.
func (o *output) endRowFrom(page *typed.Page, row int) {
	for i := range o.Columns {
		if c := &o.Columns[i]; c.Len() == o.Rows {
			c.AppendCell(&page.Columns[i], row)
		}
	}
	o.endRow()
}

// flush passes on what has been gathered, and returns the first error.
func (o *output) flush() error {
	if o.Rows > 0 && o.err == nil {
		o.err = o.visit(0, &o.Page)
	}
	o.Reset(o.kinds)
	return o.err
}
