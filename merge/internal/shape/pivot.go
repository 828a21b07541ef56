package shape

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/rowfold/rowfold/internal/blocks"
	"github.com/rowfold/rowfold/internal/typed"
)

// maxPivoted is the most columns that a key's values may become.
const maxPivoted = 1000

// A pivot turns one key's values into columns.
type pivot struct {
	key    int
	others []int // the keys that stay
	stats  int   // how many there are for each value

	mutex  sync.Mutex
	values typed.Page     // one column
	places map[string]int // of each value among them, by its sort key

	absent *typed.Page // the row to take the statistics from where there is no group, or nil for none
}

// pivot returns the pivoted rows, and sets s.pivoted.
func (s *shaper) pivot(in stream) (stream, error) {
	p, sorted, err := s.findValues(in)
	// Under --having, a cell with no group may have had one that was dropped, and zero would be wrong.
	if err == nil && s.Having == "" {
		p.absent, err = s.emptyRow()
	}
	if err != nil {
		return in, err
	}
	s.pivoted = p
	return s.spread(p, sorted), nil
}

// findValues finds those of the pivoted key, and sorts the rows by the other keys.
func (s *shaper) findValues(in stream) (*pivot, *Sorted, error) {
	keys, columns := s.keyCount, s.plan.Columns()
	p := &pivot{key: s.pivotKey, others: without(s.keys(), s.pivotKey), stats: len(columns) - keys, places: map[string]int{}}
	p.values.Reset(in.kinds[p.key : p.key+1])
	sorted, err := s.sort(in.watched(func(_ int, page *typed.Page) error {
		if !p.note(page) {
			return fmt.Errorf("--pivot %s would make over the limit of %d columns; pivot a key with fewer values, or narrow them with --where or --having", columns[p.key].Name, maxPivoted)
		}
		return nil
	}), plainOrder(p.others))
	if err == nil {
		err = s.orderValues(p)
	}
	return p, sorted, err
}

// needsEveryCell says whether the cells of a pivot that have no rows differ from each other,
// as a running sum makes them, so that each needs a group of its own.
func (s *shaper) needsEveryCell() bool { return s.pivotKey >= 0 && s.bucketKey >= 0 && s.Having == "" }

// withEveryCell adds a group of no rows for each cell of a pivot that has none. The groups are sorted by the keys that stay.
func (s *shaper) withEveryCell(p *pivot, sorted *Sorted) stream {
	return stream{sorted.kinds, 1, func(visit visitor) error {
		out, w, by := s.newOutput(sorted.kinds, visit), sorted.walk(p.others), order{{column: p.key}}
		var first typed.Page
		var key []byte
		for present := make([]bool, p.values.Rows); w.nextSeries() && out.err == nil; clear(present) {
			first.Reset(sorted.kinds)
			first.AppendRow(&w.page, w.row)
			for ; w.inSeries(); w.advance() {
				key = by.appendKey(key[:0], &w.page, w.row)
				if place, shown := p.places[string(key)]; shown {
					present[place] = true
				}
				w.copyRow(out)
			}
			for place := range present {
				if !present[place] {
					out.Columns[p.key].AppendCell(&p.values.Columns[0], place)
					s.addEmpty(out, &first)
				}
			}
		}
		return cmp.Or(w.err, out.flush())
	}}
}

// note adds a page's values, and says whether they are within the limit.
func (p *pivot) note(page *typed.Page) bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	by := order{{column: p.key}}
	var key []byte
	for row := range page.Rows {
		key = by.appendKey(key[:0], page, row)
		if _, seen := p.places[string(key)]; !seen {
			p.places[string(key)] = p.values.Rows
			p.values.Columns[0].AppendCell(&page.Columns[p.key], row)
			p.values.Rows++
		}
	}
	return p.values.Rows*p.stats <= maxPivoted
}

func (s *shaper) orderValues(p *pivot) error {
	sorted, err := s.sort(streamOf(&p.values), order{{numeric: true}})
	if err != nil {
		return err
	}
	p.values.Reset(sorted.kinds)
	p.values.Zone = s.plan.Location()
	w := sorted.walk([]int{0})
	for w.nextSeries() {
		p.places[string(w.key)] = p.values.Rows
		p.values.AppendRow(&w.page, w.row)
	}
	return w.err
}

// emptyRow returns the columns of a group that has no rows.
func (s *shaper) emptyRow() (*typed.Page, error) {
	computed, err := s.emptySlots().compiled(s.plan.CompileColumns)
	if err != nil {
		return nil, err
	}
	return firstRow(computed)
}

func (p *pivot) columns(from []blocks.Column) (columns []blocks.Column) {
	for _, key := range p.others {
		columns = append(columns, from[key])
	}
	for i := range p.values.Rows {
		value := cmp.Or(string(p.values.Columns[0].Format(nil, i, p.values.Zone)), "(missing)")
		for _, column := range from[len(from)-p.stats:] {
			name := value
			if p.stats > 1 {
				name += " " + column.Name
			}
			column.Name, column.Expr = name, ""
			columns = append(columns, column)
		}
	}
	return columns
}

// spread makes a row of each series of rows that are sorted by the keys that stay.
func (s *shaper) spread(p *pivot, sorted *Sorted) stream {
	firstStat := len(sorted.kinds) - p.stats
	var kinds []typed.Kind
	for _, key := range p.others {
		kinds = append(kinds, sorted.kinds[key])
	}
	kinds = append(kinds, slices.Repeat(sorted.kinds[firstStat:], p.values.Rows)...)

	return stream{kinds, 1, func(visit visitor) error {
		out, w, by := s.newOutput(kinds, visit), sorted.walk(p.others), order{{column: p.key}}
		var key []byte
		for w.nextSeries() && out.err == nil {
			for i, other := range p.others {
				out.Columns[i].AppendCell(w.column(other), w.row)
			}
			cells := out.Columns[len(p.others):]
			for ; w.inSeries(); w.advance() {
				key = by.appendKey(key[:0], &w.page, w.row)
				place, shown := p.places[string(key)]
				for i := 0; shown && i < p.stats; i++ {
					cells[place*p.stats+i].AppendCell(w.column(firstStat+i), w.row)
				}
			}
			for i := range cells {
				switch {
				case cells[i].Len() > out.Rows:
				case p.absent == nil:
					cells[i].AppendMissing()
				default:
					cells[i].AppendCell(&p.absent.Columns[firstStat+i%p.stats], 0)
				}
			}
			out.endRow()
		}
		return cmp.Or(w.err, out.flush())
	}}
}
