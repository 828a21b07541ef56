package shape

import (
	"errors"
	"sync/atomic"

	"github.com/rowfold/rowfold/internal/blocks"
	"github.com/rowfold/rowfold/internal/typed"
)

// maxFailing is the most groups that a Failing lists.
const maxFailing = 1000

// Failing describes the groups that meet [Options.FailIf].
type Failing struct {
	Count int        // of all such groups
	Names []string   // of the query's keys, even one that is pivoted
	Keys  [][]string // of the first 1,000 groups in the order of their keys, as CSV prints them

	// Untested says that the condition is missing for every group, as mean(x) > 5 is if there is no x.
	Untested bool
}

// alert tests the rows that are kept of some groups. If there are no groups at all, it tests one
// of no rows, and gives it no keys: otherwise count < 10 would hold for a quiet input, but not for a silent one.
func (s *shaper) alert(groups, rows stream) (Failing, error) {
	silent, err := groups.isEmpty()
	if err == nil && silent {
		rows, err = s.kept(streamOf(s.empty))
	}
	if err != nil {
		return Failing{}, err
	}
	f, err := s.failing(rows)
	if err != nil || f.Count > 0 {
		if silent {
			f.Names, f.Keys = nil, [][]string{{}}
		}
		return f, err
	}
	known, err := s.meeting(blocks.FailIfKnown, rows)
	if err == nil {
		f.Untested, err = known.isEmpty()
	}
	return f, err
}

// isEmpty stops at the first row.
func (s stream) isEmpty() (bool, error) {
	found := errors.New("a row")
	err := s.each(func(_ int, page *typed.Page) error {
		if page.Rows > 0 {
			return found
		}
		return nil
	})
	if errors.Is(err, found) {
		return false, nil
	}
	return true, err
}

// failing finds the groups that meet FailIf in a stream of slots.
func (s *shaper) failing(in stream) (f Failing, err error) {
	met, err := s.meeting(blocks.FailIf, in)
	if err != nil {
		return f, err
	}
	var count atomic.Int64
	keys := stream{met.kinds[:s.keyCount], in.cores, func(visit visitor) error {
		count.Store(0) // a sort may read its stream more than once
		return met.each(func(core int, page *typed.Page) error {
			count.Add(int64(page.Rows))
			return visit(core, &typed.Page{Columns: page.Columns[:s.keyCount], Rows: page.Rows, Zone: page.Zone})
		})
	}}
	var byKey order
	for i, column := range s.plan.Columns()[:s.keyCount] {
		f.Names, byKey = append(f.Names, column.Name), append(byKey, criterion{column: i, numeric: true})
	}
	sorted, err := s.sortTop(keys, byKey, limit{top: maxFailing})
	if err != nil {
		return f, err
	}
	f.Count = int(count.Load())
	w := sorted.walk(nil)
	for ; !w.ended(); w.advance() {
		cells := make([]string, s.keyCount)
		for i := range cells {
			cells[i] = string(w.column(i).Format(nil, w.row, w.page.Zone))
		}
		f.Keys = append(f.Keys, cells)
	}
	return f, w.err
}

// meeting returns the groups for which a condition holds.
func (s *shaper) meeting(c blocks.Condition, in stream) (stream, error) {
	return in.compiled(func(slots []typed.Kind) (blocks.Step, error) { return s.plan.CompileCondition(c, slots) })
}
