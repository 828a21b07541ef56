package shape

import (
	"cmp"
	"slices"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/internal/blocks"
	"github.com/rowfold/rowfold/internal/fault"
	"github.com/rowfold/rowfold/internal/typed"
	"github.com/rowfold/rowfold/merge/internal/partition"
)

// Rows are a shaped result.
type Rows struct {
	Columns []blocks.Column
	*Sorted
	Total   *typed.Page // one more row, or nil
	Failing Failing
}

// A shaper takes one snapshot through the steps.
type shaper struct {
	Options
	plan        blocks.Plan
	keyCount    int
	per, filled []int // keys
	pivotKey    int   // or -1
	bucketKey   int   // or -1 if the query has no previous or running
	windowed    bool

	budget   partition.Budget
	finisher blocks.Finisher
	empty    *typed.Page // the slots of a group of no rows
	pivoted  *pivot
	sorts    []*Sorted // all that have been made, to be closed at the end
}

var one = decimal.New(1, 0)

// Shape makes rows of the groups in a snapshot. For read and oneInput, see [blocks.FinishOptions].
// Windowed says that the oldest buckets have been dropped, so they must not be filled in as empty.
func Shape(snapshot *partition.Snapshot, read blocks.Readings, oneInput, windowed bool, o Options) (rows *Rows, err error) {
	s, err := newShaper(snapshot.Layout.Plan, o)
	if err != nil {
		return nil, err
	}
	compared := len(o.Conditions()) > 0 || o.Sort != "" || o.Desc || o.Top > 0
	s.finisher, err = s.plan.NewFinisher(blocks.FinishOptions{Readings: read, OneInput: oneInput, Compared: compared})
	if err != nil {
		return nil, err
	}
	s.budget, s.empty, s.windowed = snapshot.Budget, s.finisher.EmptyGroup(), windowed
	snapshot.Layout.Plan = s.plan // --having may ask for more percentiles
	defer func() {
		for _, sorted := range s.sorts {
			if err != nil || sorted != rows.Sorted {
				sorted.Close()
			}
		}
	}()
	if rows, err = s.rows(snapshot); s.finisher.SettleKeys() {
		rows, err = s.rows(snapshot)
	}
	if err == nil && o.Total {
		rows.Total, err = s.total(snapshot)
	}
	return rows, err
}

func (s *shaper) keys() []int {
	keys := make([]int, s.keyCount)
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
	groups := s.finished(counted, s.keyCount == 0, false)
	for _, key := range s.filled {
		if groups, err = s.fill(groups, key); err != nil {
			return nil, err
		}
	}
	rows, err := s.kept(groups)
	if err != nil {
		return nil, err
	}
	var failing Failing
	if s.FailIf != "" {
		if failing, err = s.alert(groups, rows); err != nil {
			return nil, err
		}
	}
	if s.needsEveryCell() {
		p, sorted, err := s.findValues(groups)
		if err != nil {
			return nil, err
		}
		if rows, err = s.derive(s.withEveryCell(p, sorted), s.per); err != nil {
			return nil, err
		}
	}
	if rows, err = rows.compiled(s.plan.CompileColumns); err != nil {
		return nil, err
	}
	if s.pivotKey < 0 {
		sorted, err := s.sortAndCut(rows, s.plan.Columns(), s.per)
		return &Rows{Columns: s.finisher.Columns(), Sorted: sorted, Failing: failing}, err
	}

	if rows, err = s.pivot(rows); err != nil {
		return nil, err
	}
	columns, per := s.pivoted.columns(s.finisher.Columns()), slices.Clone(s.per)
	for i, key := range per {
		per[i] = slices.Index(s.pivoted.others, key)
	}
	sorted, err := s.sortAndCut(rows, columns, per)
	return &Rows{Columns: columns, Sorted: sorted, Failing: failing}, err
}

// kept derives the slots of some groups, and returns those that Having keeps.
func (s *shaper) kept(groups stream) (stream, error) {
	rows, err := s.derive(groups, s.per)
	if err != nil || s.Having == "" {
		return rows, err
	}
	return s.meeting(blocks.Having, rows)
}

// sortAndCut orders the rows, and keeps the top ones of all, or of each value of the per keys.
func (s *shaper) sortAndCut(in stream, columns []blocks.Column, per []int) (*Sorted, error) {
	by, err := s.order(columns)
	if err != nil {
		return nil, fault.Query(err)
	}
	if s.Top == 0 || len(per) == 0 {
		return s.sortTop(in, by, limit{top: s.Top})
	}
	sorted, err := s.sortTop(in, append(plainOrder(per), by...), limit{s.Top, len(per)})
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
	store := partition.NewStore(snapshot.Layout, partitions, s.budget.Secondary())
	defer store.Close()
	keys := s.keyCount
	blank := blocks.AppendKey(nil, make([][]byte, keys))
	err := snapshot.CopyTo(store, func(dst, key []byte) ([]byte, bool) {
		if s.pivotKey < 0 {
			return append(dst, blank...), true
		}
		cells := make([][]byte, keys)
		blocks.SplitKey(cells, key)
		clear(cells[:s.pivotKey])
		clear(cells[s.pivotKey+1:])
		return blocks.AppendKey(dst, cells), true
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
	groups := s.finished(counted, true, pooled)
	if s.needsEveryCell() {
		sorted, err := s.sort(groups, nil)
		if err != nil {
			return nil, err
		}
		groups = s.withEveryCell(s.pivoted, sorted)
	}
	rows, err := s.derive(groups, per)
	if err == nil {
		rows, err = rows.compiled(s.plan.CompileColumns)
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
