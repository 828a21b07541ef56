package shape

import (
	"encoding/binary"
	"errors"
	"math"

	"github.com/rowfold/rowfold/internal/sortkey"
	"github.com/rowfold/rowfold/internal/typed"
	"github.com/rowfold/rowfold/merge/internal/spill"
)

// A limit says which rows of a sort are wanted.
type limit struct {
	top    int // the first so many of each series, or all if it is zero
	series int // how many leading criteria the rows of one series are equal by
}

// sort orders a stream's rows.
func (s *shaper) sort(in stream, o order) (*Sorted, error) { return s.sortTop(in, o, limit{}) }

// sortTop is sort, but may leave out rows that the limit does not want. With one series, it leaves out all of them.
func (s *shaper) sortTop(in stream, o order, wanted limit) (*Sorted, error) {
	const filterSize = 1 << 20 // more would not stay in the cache
	g, top := newKindGuess(o, in.cores, s.plan.Location()), wanted.top
	if wanted.series > 0 {
		top = 0
	}
	for {
		sorter, filters := s.budget.Space.NewSorter(s.budget.Sort, in.cores, top), make([]*topFilter, in.cores)
		err := in.each(func(core int, page *typed.Page) error {
			o, err := g.check(core, page)
			if err != nil {
				return err
			}
			if wanted.series == 0 {
				return addRows(sorter.Writer(core), page, o)
			}
			if filters[core] == nil {
				filters[core] = &topFilter{top: wanted.top, room: filterSize, series: map[string]*leastKeys{}}
			}
			return addFiltered(sorter.Writer(core), page, o[:wanted.series], o[wanted.series:], filters[core])
		})
		if err == nil {
			err = s.checkOrder(in, g, wanted)
		}
		if err == nil {
			run, err := sorter.Sort(false)
			if err != nil {
				return nil, err
			}
			sorted := &Sorted{run: run, order: g.order, kinds: in.kinds, zone: s.plan.Location()}
			s.sorts = append(s.sorts, sorted)
			return sorted, nil
		}
		if sorter.Close(); !errors.Is(err, errWrongGuess) {
			return nil, err
		}
		g.restart()
	}
}

func addRows(w *spill.Writer, page *typed.Page, o order) error {
	// Where only the top rows are wanted, comparing the first column's number with
	// the worst row kept so far rejects nearly all others before their keys are built.
	var leading *typed.Column
	var flip uint64
	if len(o) > 0 && !o[0].challenge && page.Columns[o[0].column].Kind != typed.Text {
		leading = &page.Columns[o[0].column]
		if o[0].desc {
			flip = math.MaxUint64
		}
	}
	for row := range page.Rows {
		if leading != nil && len(w.Bound) > 0 && w.Bound[0] != sortkey.Missing &&
			(leading.IsMissing(row) || rank(leading.Float64(row))^flip > binary.BigEndian.Uint64(w.Bound)) {
			continue
		}
		if key := o.appendKey(w.Start(), page, row); w.Wants(key) {
			w.End(page.EncodeRow(key, row), len(key))
		}
	}
	return w.Err
}

func addFiltered(w *spill.Writer, page *typed.Page, series, within order, filter *topFilter) error {
	var key, value []byte
	for row := range page.Rows {
		key = series.appendKey(key[:0], page, row)
		shared := len(key)
		key = within.appendKey(key, page, row)
		if filter.wants(key[:shared], key[shared:]) {
			value = page.EncodeRow(value[:0], row)
			w.Add(key, value)
		}
	}
	return w.Err
}
