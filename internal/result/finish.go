package result

import (
	"fmt"
	"slices"

	"github.com/rowfold/rowfold/internal/eval"
	"github.com/rowfold/rowfold/internal/groups"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/stat"
	"github.com/rowfold/rowfold/internal/table"
	"github.com/rowfold/rowfold/internal/typed"
)

// Layout returns what the plan's tables of groups are made from.
func (p *Plan) Layout(k kernel.Kernel, seed uint64) groups.Layout {
	return groups.Layout{Keys: len(p.Keys), Needs: p.Needs, Kernel: k, Seed: seed}
}

// A Finisher fills pages with the slots of groups. It is for one goroutine.
type Finisher struct {
	Page typed.Page
	stat.Groups

	plan  *Plan
	kinds []typed.Kind
}

// NewFinisher returns a Finisher for tallies that have read these things.
func (p *Plan) NewFinisher(read []stat.Reading) *Finisher {
	f := &Finisher{plan: p, Page: typed.Page{Zone: p.Zone}, Groups: stat.Groups{Read: read}}
	f.kinds = slices.Repeat([]typed.Kind{typed.Number}, len(p.Slots))
	for i, key := range p.Keys {
		f.kinds[i] = kindOf(eval.TypeOf(key.Expr))
	}
	return f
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

// Finish fills the page with a run of a table's groups. The sums behind shares are left missing.
func (f *Finisher) Finish(t *groups.Table, from, to uint32) *typed.Page {
	f.Page.Reset(f.kinds)
	f.Page.Rows, f.From, f.To, f.Tallies = int(to-from), from, to, t.Tallies
	t.ReadKeys(f.Page.Columns[:len(f.plan.Keys)], from, to)
	for i, slot := range f.plan.Slots {
		if slot.Stat != nil {
			slot.Stat.Finish(&f.Groups, &f.Page.Columns[i])
		} else if slot.SumOf != nil {
			for range f.Page.Rows {
				f.Page.Columns[i].AppendMissing()
			}
		}
	}
	f.Tallies = nil
	return &f.Page
}

// EmptyGroup returns a page with the slots of a group that has no rows, and whose keys are missing.
func (p *Plan) EmptyGroup(read []stat.Reading) *typed.Page {
	t := p.Layout(kernel.Portable, 1).NewTables(table.Compact)[0]
	id := t.Add(nil)
	return p.NewFinisher(read).Finish(t, id, id+1)
}

// CheckReadings refuses tallies that were given times by some inputs and numbers by others.
func (p *Plan) CheckReadings(read []stat.Reading) error {
	for i, n := range p.Needs {
		if read[i].Mixed() && len(n.Args) > 0 { // only damage gives a count a reading
			return fmt.Errorf("%[1]s holds times in some inputs and numbers in others; time(%[1]s) reads all as times", n.Args[len(n.Args)-1])
		}
	}
	return nil
}

// check compiles the formulas, to find their mistakes before any input is read.
func (p *Plan) check() error {
	formulas := slices.DeleteFunc(slices.Clone(p.Outputs), func(f Formula) bool { return f.Slot() >= 0 })
	if len(formulas) == 0 && p.Having == nil {
		return nil
	}
	// Whether a statistic such as max(x) is a number or a time is not known yet.
	kinds := p.EmptyGroup(make([]stat.Reading, len(p.Needs))).Kinds()
	for i, kind := range p.EmptyGroup(slices.Repeat([]stat.Reading{stat.ReadTimes}, len(p.Needs))).Kinds() {
		if kind != kinds[i] {
			kinds[i] = typed.Text
		}
	}
	_, err := p.NewEvaluator(kinds, formulas)
	if err == nil && p.Having != nil {
		_, err = p.NewFilter(kinds)
	}
	return err
}
