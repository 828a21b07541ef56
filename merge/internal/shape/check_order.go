package shape

import (
	"bytes"
	"math"
	"slices"
	"sync"

	"github.com/rowfold/rowfold/internal/typed"
)

// checkOrder refuses a sort that would mislead. A reader can see the order of the rows that are
// shown, but not of those that --top cuts, so a criterion that decides the cut is held to more.
func (s *shaper) checkOrder(in stream, g *kindGuess, wanted limit) error {
	asked := slices.Clone(g.order)
	for i := range g.order {
		g.order[i].decisive = false // some of these rows, sorted again, are not to be judged by themselves
	}
	deciding := sync.OnceValues(func() (int, error) { return s.criteriaAtCut(in, g.order, wanted) })
	for i, by := range asked {
		if !by.decisive {
			continue
		}
		var doubt error
		if s.Sort != "" || s.Desc {
			doubt = g.doubt(i, false)
		}
		isSeries := slices.ContainsFunc(asked[:wanted.series], func(c criterion) bool { return c.column == by.column })
		if ifCuts := g.doubt(i, true); wanted.top > 0 && !isSeries && (ifCuts != nil || doubt != nil) {
			n, err := deciding()
			if err != nil {
				return err
			}
			if i < n {
				doubt = ifCuts
			}
		}
		if doubt != nil {
			return doubt
		}
	}
	return nil
}

// criteriaAtCut returns how many leading criteria it takes to tell the last row that a limit keeps
// from the first that it drops, in the series that takes the most. It is zero if no row is dropped.
func (s *shaper) criteriaAtCut(in stream, o order, wanted limit) (most int, err error) {
	sorted, err := s.sortTop(in, o, limit{min(wanted.top, math.MaxInt-1) + 1, wanted.series})
	if err != nil {
		return 0, err
	}
	var columns []int
	for _, by := range o {
		columns = append(columns, by.column)
	}
	var last typed.Page
	w, each := sorted.walk(columns[:wanted.series]), plainOrder(columns)
	for w.nextSeries() {
		for kept := 1; kept <= wanted.top && w.inSeries(); kept++ {
			last.Reset(sorted.kinds)
			last.AppendRow(&w.page, w.row)
			w.advance()
		}
		for n, tied := 1, w.inSeries(); tied && n <= len(each); n++ {
			most, tied = max(most, n), bytes.Equal(each[:n].appendKey(nil, &last, 0), each[:n].appendKey(nil, &w.page, w.row))
		}
	}
	return most, w.err
}
