package shape

import (
	"cmp"
	"slices"
	"sync"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/fault"
	"github.com/rowfold/rowfold/internal/groups"
	"github.com/rowfold/rowfold/internal/partition"
	"github.com/rowfold/rowfold/internal/result"
	"github.com/rowfold/rowfold/internal/stat"
	"github.com/rowfold/rowfold/internal/typed"
)

// Rows are a shaped result.
type Rows struct {
	Columns []result.Column
	*Table
	Total *typed.Page // one more row, or nil
}

// A shaper takes one snapshot through the steps.
type shaper struct {
	Options
	plan        *result.Plan
	per, filled []int // keys
	pivotKey    int   // or -1

	budget  partition.Budget
	read    []stat.Reading
	empty   *typed.Page // the slots of a group of no rows
	pivoted *pivot
	tables  []*Table // all that have been sorted

	mutex      sync.Mutex
	places     []int // by slot
	keyColumns []keyColumn
}

var one = decimal.New(1, 0)

// Shape makes rows of the groups in a snapshot, whose tallies and then keys have read these things.
func Shape(plan *result.Plan, snapshot *partition.Snapshot, read []stat.Reading, oneInput bool, o Options) (rows *Rows, err error) {
	s, err := newShaper(plan, o)
	if err != nil {
		return nil, err
	}
	s.budget, s.read, s.empty, s.places = snapshot.Budget, read, s.plan.EmptyGroup(read), make([]int, len(s.plan.Slots))
	snapshot.Layout.Needs = s.plan.Needs // --having may ask for more percentiles
	defer func() {
		for _, table := range s.tables {
			if err != nil || table != rows.Table {
				table.Close()
			}
		}
	}()
	s.keyColumns = make([]keyColumn, len(plan.Keys))
	if rows, err = s.rows(snapshot); s.explainKeys(oneInput) {
		rows, err = s.rows(snapshot)
	}
	if err == nil && o.Total {
		rows.Total, err = s.total(snapshot)
	}
	return rows, err
}

func (s *shaper) keys() []int {
	keys := make([]int, len(s.plan.Keys))
	for i := range keys {
		keys[i] = i
	}
	return keys
}

func (s *shaper) rows(snapshot *partition.Snapshot) (*Rows, error) {
	counted, release, err := snapshot.CountMembers()
	defer release()
	if err != nil {
		return nil, err
	}
	rows := s.finished(counted, len(s.plan.Keys) == 0, false)
	for _, key := range s.filled {
		if rows, err = s.fill(rows, key); err != nil {
			return nil, err
		}
	}
	if rows, err = s.share(rows, s.per); err != nil {
		return nil, err
	}
	if rows, err = s.filter(rows); err != nil {
		return nil, err
	}
	if rows, err = s.compute(rows); err != nil {
		return nil, err
	}
	if s.pivotKey < 0 {
		table, err := s.sortAndCut(rows, s.plan.Columns(), s.per)
		return &Rows{Columns: s.columns(), Table: table}, err
	}

	if rows, err = s.pivot(rows); err != nil {
		return nil, err
	}
	columns, per := s.pivoted.columns(s.columns()), slices.Clone(s.per)
	for i, key := range per {
		per[i] = slices.Index(s.pivoted.others, key)
	}
	table, err := s.sortAndCut(rows, columns, per)
	return &Rows{Columns: columns, Table: table}, err
}

// columns describes the keys and the statistics, once every group has been seen.
func (s *shaper) columns() []result.Column {
	columns := s.plan.Columns()
	for i, output := range s.plan.Outputs {
		if slot := output.Slot(); slot >= 0 && s.plan.Slots[slot].Stat.PlacesFrom >= 0 {
			column := &columns[len(s.plan.Keys)+i]
			column.Decimals, column.AsRead = s.places[slot], true
		}
	}
	return columns
}

// filter keeps the groups that pass --having.
func (s *shaper) filter(in stream) (stream, error) {
	if s.plan.Having == nil {
		return in, nil
	}
	if _, err := s.plan.NewFilter(in.kinds); err != nil {
		return in, fault.Query(err)
	}
	return in.through(in.kinds, func() step {
		filter, _ := s.plan.NewFilter(in.kinds) // it has been tried
		return filter.Keep
	}), nil
}

// compute turns slots into the keys and the statistics that were asked for.
func (s *shaper) compute(in stream) (stream, error) {
	formulas := s.plan.Printed()
	tried, err := s.plan.NewEvaluator(in.kinds, formulas)
	if err != nil {
		return in, fault.Query(err)
	}
	return in.through(tried.Kinds, func() step {
		evaluator, _ := s.plan.NewEvaluator(in.kinds, formulas)
		return evaluator.Evaluate
	}), nil
}

// sortAndCut orders the rows, and keeps the top ones of all, or of each value of the per keys.
func (s *shaper) sortAndCut(in stream, columns []result.Column, per []int) (*Table, error) {
	by, err := s.order(columns)
	if err != nil {
		return nil, fault.Query(err)
	}
	if s.Top == 0 || len(per) == 0 {
		return s.sortTop(in, by, cut{top: s.Top})
	}
	sorted, err := s.sortTop(in, append(plainOrder(per), by...), cut{s.Top, len(per)})
	if err != nil {
		return nil, err
	}
	return s.sort(stream{in.kinds, 1, func(visit visitor) error {
		out, w := s.newOutput(in.kinds, visit), sorted.walk(per)
		for w.nextSeries() && out.err == nil {
			for kept := 0; kept < s.Top && w.inSeries(); kept++ {
				w.copyRow(out)
				w.advance()
			}
		}
		return cmp.Or(w.err, out.flush())
	}}, sorted.order[len(per):])
}

// total returns the row of totals. The groups are merged once more, with all their
// keys left blank but one that is pivoted.
func (s *shaper) total(snapshot *partition.Snapshot) (*typed.Page, error) {
	const partitions = 64
	store := partition.NewStore(snapshot.Layout, partitions, s.budget.Aside())
	defer store.Close()
	keys := len(s.plan.Keys)
	blank := groups.AppendKey(nil, make([][]byte, keys))
	err := snapshot.CopyTo(store, 0, func(dst, key []byte) ([]byte, bool) {
		if s.pivotKey < 0 {
			return append(dst, blank...), true
		}
		cells := make([][]byte, keys)
		groups.SplitKey(cells, key)
		clear(cells[:s.pivotKey])
		clear(cells[s.pivotKey+1:])
		return groups.AppendKey(dst, cells), true
	})
	if err != nil {
		return nil, err
	}
	counted, release, err := store.Snapshot().CountMembers()
	defer release()
	if err != nil {
		return nil, err
	}
	pooled := slices.ContainsFunc(without(s.keys(), s.pivotKey), func(key int) bool { return s.empty.Columns[key].Kind != typed.Time })
	var per []int // of the keys, only one that is pivoted is left
	if slices.Contains(s.per, s.pivotKey) {
		per = []int{s.pivotKey}
	}
	rows, err := s.share(s.finished(counted, true, pooled), per)
	if err == nil {
		rows, err = s.compute(rows)
	}
	if err != nil {
		return nil, err
	}
	if s.pivotKey >= 0 {
		sorted, err := s.sort(rows, nil)
		if err != nil {
			return nil, err
		}
		rows = s.spread(s.pivoted, sorted)
	}
	total, err := firstRow(rows)
	if err == nil {
		total.Columns[0].Reset(typed.Text)
		total.Columns[0].AppendText([]byte("Total"))
	}
	return total, err
}

// firstRow returns a copy of the row of a stream that has one.
func firstRow(in stream) (*typed.Page, error) {
	row := new(typed.Page)
	row.Reset(in.kinds)
	return row, in.each(func(_ int, page *typed.Page) error {
		row.Zone = page.Zone
		row.AppendRow(page, 0)
		return nil
	})
}
