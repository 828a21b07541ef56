package shape

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/rowfold/rowfold/internal/sortkey"
	"github.com/rowfold/rowfold/internal/typed"
	"github.com/rowfold/rowfold/merge/internal/spill"
)

// A numericGuess sorts columns of text as numbers until a cell is found that is not one.
// If rows have been sorted by then, the sort starts again.
type numericGuess struct {
	mutex  sync.Mutex
	order  order
	inUse  bool
	doubts []leastError // by criterion
}

var errWrongGuess = errors.New("a column does not hold only numbers")

// check tests the guess against a page, and returns the order to sort the page by.
func (g *numericGuess) check(page *typed.Page) (order, error) {
	g.mutex.Lock()
	o := g.order
	g.mutex.Unlock()
	var wrong []int
	for i, by := range o {
		if by.numeric && !holdsNumbers(&page.Columns[by.column]) {
			wrong = append(wrong, i)
		} else if by.numeric && by.decisive {
			g.noteDoubts(i, &page.Columns[by.column])
		}
	}

	g.mutex.Lock()
	defer g.mutex.Unlock()
	for _, i := range wrong {
		if g.order[i].numeric {
			g.order = slices.Clone(g.order)
			if g.order[i].numeric = false; g.inUse {
				return nil, errWrongGuess
			}
		}
	}
	g.inUse = true
	return g.order, nil
}

func (g *numericGuess) noteDoubts(criterion int, c *typed.Column) {
	for row := 0; c.Kind == typed.Text && row < c.Len(); row++ {
		if meaning, _ := c.Meaning(row); meaning == typed.InDoubt {
			g.doubts[criterion].note(fmt.Errorf("the rows cannot be sorted, as the decimal mark of %q is in doubt: %s", c.Text(row), typed.DoubtAdvice))
		}
	}
}

// doubt returns an error if the order rests on a number whose decimal mark is in doubt.
func (g *numericGuess) doubt() error {
	for i, by := range g.order {
		if err := g.doubts[i].err; err != nil && by.numeric {
			return err
		}
	}
	return nil
}

func holdsNumbers(c *typed.Column) bool {
	for row := 0; c.Kind == typed.Text && row < c.Len(); row++ {
		if _, ok := c.ReadNumber(row); !ok && !c.IsMissing(row) {
			return false
		}
	}
	return true
}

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
	g, top := &numericGuess{order: o, doubts: make([]leastError, len(o))}, wanted.top
	if wanted.series > 0 {
		top = 0
	}
	for {
		sorter, filters := s.budget.Space.NewSorter(s.budget.Sort, in.cores, top), make([]*topFilter, in.cores)
		err := in.each(func(core int, page *typed.Page) error {
			o, err := g.check(page)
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
			err = g.doubt()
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
		g.inUse = false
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
	var key, value []byte
	for row := range page.Rows {
		if leading != nil && len(w.Bound) > 0 && w.Bound[0] != sortkey.Missing &&
			(leading.IsMissing(row) || rank(leading.Float64(row))^flip > binary.BigEndian.Uint64(w.Bound)) {
			continue
		}
		key = o.appendKey(key[:0], page, row)
		if w.Wants(key) {
			value = page.EncodeRow(value[:0], row)
			w.Add(key, value)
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
