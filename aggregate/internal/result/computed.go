package result

import (
	"cmp"
	"slices"

	"github.com/rowfold/rowfold/internal/blocks"
	"github.com/rowfold/rowfold/internal/typed"
)

// afterComputed returns a step that fills in the computed slots that some formulas read, and then
// takes the step that compile gives for the kinds that result.
func (p *Plan) afterComputed(slots []typed.Kind, formulas []Formula, compile func([]typed.Kind) (blocks.Step, error)) (blocks.Step, error) {
	places := p.computedSlots(formulas)
	if len(places) == 0 {
		return compile(slots)
	}
	slots, steps := slices.Clone(slots), make([]blocks.Step, len(places))
	for i, place := range places {
		var err error
		if steps[i], err = p.evaluator(slots, []Formula{*p.Slots[place].Formula}, true); err != nil {
			return blocks.Step{}, err
		}
		slots = slices.Clone(slots) // each evaluator keeps its own
		slots[place] = steps[i].Kinds[0]
	}
	last, err := compile(slots)
	var view typed.Page
	return blocks.Step{Kinds: last.Kinds, Apply: func(page *typed.Page) (*typed.Page, error) {
		var first error
		view = typed.Page{Columns: append(view.Columns[:0], page.Columns...), Rows: page.Rows, Zone: page.Zone}
		for i, step := range steps {
			computed, err := step.Apply(&view)
			view.Columns[places[i]], first = computed.Columns[0], cmp.Or(first, err)
		}
		out, err := last.Apply(&view)
		return out, cmp.Or(first, err)
	}}, err
}

// computedSlots returns in order those that the formulas read, even by way of each other.
func (p *Plan) computedSlots(formulas []Formula) (places []int) {
	needed := make([]bool, len(p.Slots))
	need := func(f Formula) {
		for slot := range slotsOf(f.Expr) {
			needed[slot] = true
		}
	}
	for _, f := range formulas {
		need(f)
	}
	for place, slot := range slices.Backward(p.Slots) { // a slot reads only those before it
		if needed[place] && slot.isComputed() {
			need(*slot.Formula)
			places = append(places, place)
		}
	}
	slices.Reverse(places)
	return places
}
