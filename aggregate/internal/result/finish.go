package result

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/rowfold/rowfold/aggregate/internal/eval"
	"github.com/rowfold/rowfold/aggregate/internal/groups"
	"github.com/rowfold/rowfold/aggregate/internal/stat"
	"github.com/rowfold/rowfold/aggregate/internal/table"
	"github.com/rowfold/rowfold/aggregate/internal/tally"
	"github.com/rowfold/rowfold/internal/blocks"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/typed"
)

// Layout returns what the plan's tables of groups are made from.
func (p *Plan) Layout(k kernel.Kernel, seed uint64) groups.Layout {
	return groups.Layout{Keys: len(p.Keys), Needs: p.Needs, Kernel: k, Seed: seed}
}

// DependsOnOrder implements [blocks.Plan].
func (p *Plan) DependsOnOrder() bool { return slices.ContainsFunc(p.Needs, stat.Need.DependsOnOrder) }

// Lanes implements [blocks.Plan].
func (p *Plan) Lanes() int { return groups.Layout{Needs: p.Needs}.Lanes() }

// NewTables implements [blocks.Plan].
func (p *Plan) NewTables(k kernel.Kernel, seed uint64) (tables []blocks.Table) {
	for _, t := range p.Layout(k, seed).NewTables(table.Compact) {
		tables = append(tables, t)
	}
	return tables
}

// A finisher implements [blocks.Finisher].
type finisher struct {
	blocks.FinishOptions
	plan *Plan
	read []stat.Reading // by tally, and then by key

	mutex    sync.Mutex
	decimals []int // by slot: the most that its field was written with
	keys     []keyColumn
}

// NewFinisher implements [blocks.Plan]. It refuses tallies that were given times by
// some inputs and numbers by others.
func (p *Plan) NewFinisher(o blocks.FinishOptions) (blocks.Finisher, error) {
	f := &finisher{FinishOptions: o, plan: p, decimals: make([]int, len(p.Slots)), keys: make([]keyColumn, len(p.Keys))}
	for _, read := range o.Readings {
		f.read = append(f.read, stat.Reading(read))
	}
	for i, n := range p.Needs {
		if f.read[i].Mixed() && len(n.Args) > 0 { // only damage gives a count a reading
			return nil, fmt.Errorf("%[1]s holds times in some inputs and numbers in others; time(%[1]s) reads all as times", n.Args[len(n.Args)-1])
		}
	}
	return f, nil
}

func (f *finisher) EmptyGroup() *typed.Page { return f.plan.emptyGroup(f.read) }

func (f *finisher) Columns() []blocks.Column {
	columns := f.plan.Columns()
	kinds, withNoRows := f.EmptyGroup().Kinds(), f.plan.emptyGroup(make([]stat.Reading, len(f.read))).Kinds()
	for i, output := range f.plan.Outputs {
		for slot := range slotsOf(output.Expr) {
			if kinds[slot] != withNoRows[slot] && eval.TypeOf(output.Expr) != eval.Time {
				columns[len(f.keys)+i].Inferred = true
			}
		}
		if slot := f.plan.shownAs(slotOf(output.Expr)); slot >= 0 && f.plan.Slots[slot].Stat.PlacesFrom >= 0 {
			column := &columns[len(f.keys)+i]
			column.Decimals, column.AsRead = f.decimals[slot], true
		}
	}
	return columns
}

// origin returns the slot that an earlier one reads, and any other as it is.
func (p *Plan) origin(slot int) Slot {
	if p.Slots[slot].How == blocks.Earlier {
		slot = p.Slots[slot].From
	}
	return p.Slots[slot]
}

// shownAs returns the slot of the statistic whose kind of number a slot has, or -1.
func (p *Plan) shownAs(slot int) int {
	switch {
	case slot < 0 || p.Slots[slot].Stat != nil:
		return slot
	case p.Slots[slot].How == blocks.Earlier:
		return p.shownAs(p.Slots[slot].From)
	case p.Slots[slot].How == blocks.Running:
		return p.shownAs(slotOf(p.Slots[slot].Formula.Expr))
	}
	return -1
}

func (f *finisher) noteDecimals(t *groups.Table) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for i, slot := range f.plan.Slots {
		if slot.Stat != nil && slot.Stat.PlacesFrom >= 0 {
			f.decimals[i] = max(f.decimals[i], t.Tallies[slot.Stat.PlacesFrom].(*tally.Totals).Places())
		}
	}
}

func (f *finisher) NewPager(pooled bool) blocks.Pager {
	p := f.plan.newPager(f.read)
	p.finisher, p.run.Pooled = f, pooled
	return p
}

// A pager implements [blocks.Pager].
type pager struct {
	plan     *Plan
	finisher *finisher
	kinds    []typed.Kind
	page     typed.Page
	run      stat.Groups
}

func (p *Plan) newPager(read []stat.Reading) *pager {
	kinds := slices.Repeat([]typed.Kind{typed.Number}, len(p.Slots))
	for i, key := range p.Keys {
		kinds[i] = kindOf(eval.TypeOf(key.Expr))
	}
	return &pager{plan: p, kinds: kinds, page: typed.Page{Zone: p.Zone}, run: stat.Groups{Read: read}}
}

func kindOf(t eval.Type) typed.Kind {
	switch t {
	case eval.Number:
		return typed.Number
	case eval.Time:
		return typed.Time
	}
	return typed.Text
}

func (p *pager) Pages(all blocks.Table, visit func(*typed.Page) error) (err error) {
	const pageRows = 1024
	t := all.(*groups.Table)
	p.finisher.noteDecimals(t)
	for from, end := uint32(1), uint32(t.Len())+1; from < end && err == nil; from += pageRows {
		page := p.fill(t, from, min(from+pageRows, end))
		p.finisher.watchKeys(page)
		err = visit(page)
	}
	return err
}

func (p *pager) Err() error { return p.run.Err }

// fill fills the page with a run of a table's groups. Slots that are no key or statistic are left missing.
func (p *pager) fill(t *groups.Table, from, to uint32) *typed.Page {
	p.page.Reset(p.kinds)
	p.page.Rows, p.run.From, p.run.To, p.run.Tallies = int(to-from), from, to, t.Tallies
	t.ReadKeys(p.page.Columns[:len(p.plan.Keys)], from, to)
	for i, slot := range p.plan.Slots {
		if slot.Stat != nil {
			slot.Stat.Finish(&p.run, &p.page.Columns[i])
		} else if i >= len(p.plan.Keys) {
			if slot.How == blocks.Earlier {
				p.page.Columns[i].Reset(p.page.Columns[slot.From].Kind)
			}
			for range p.page.Rows {
				p.page.Columns[i].AppendMissing()
			}
		}
	}
	p.run.Tallies = nil
	return &p.page
}

// emptyGroup returns a page with the slots of a group that has no rows, and whose keys are missing.
func (p *Plan) emptyGroup(read []stat.Reading) *typed.Page {
	t := p.Layout(kernel.Portable, 1).NewTables(table.Compact)[0]
	id := t.Add(nil)
	return p.newPager(read).fill(t, id, id+1)
}

// check compiles the formulas, to find their mistakes before any input is read.
func (p *Plan) check() error {
	formulas := slices.DeleteFunc(slices.Clone(p.Outputs), func(f Formula) bool { return slotOf(f.Expr) >= 0 })
	if len(formulas) == 0 && cmp.Or(p.conditions[:]...) == nil {
		return nil
	}
	// Whether a statistic such as max(x) is a number or a time is not known yet.
	kinds := p.emptyGroup(make([]stat.Reading, len(p.Needs))).Kinds()
	for i, kind := range p.emptyGroup(slices.Repeat([]stat.Reading{stat.ReadTimes}, len(p.Needs))).Kinds() {
		if kind != kinds[i] {
			kinds[i] = typed.Text
		}
	}
	_, err := p.compile(kinds, formulas, false)
	for c, condition := range p.conditions {
		if err == nil && condition != nil {
			_, err = p.CompileCondition(blocks.Condition(c), kinds)
		}
	}
	return err
}
