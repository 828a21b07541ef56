package jsonl

import (
	"iter"

	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/logtext"
	"github.com/rowfold/rowfold/reader/internal/format/internal/jsontape"
)

// A jsonPath finds one field in JSON records. ECS and OpenTelemetry write
// a.b as the one name "a.b", so a name may stand for several steps.
type jsonPath struct {
	steps  []field.Step
	flat   string // the steps' names, each followed by a point
	starts []int  // of each step in flat, and then its length
}

func newJSONPath(f field.Field) jsonPath {
	p := jsonPath{steps: f.Path, starts: []int{0}}
	var flat []byte
	for _, step := range f.Path {
		flat = append(append(flat, step.Name...), '.')
		p.starts = append(p.starts, len(flat))
	}
	p.flat = string(flat)
	return p
}

// names yields each name that a member may have at a step, after the step that it leads to.
func (p *jsonPath) names(step int) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for next := step + 1; next <= len(p.steps) && !p.steps[next-1].IsIndex; next++ {
			if !yield(next, p.flat[p.starts[step]:p.starts[next]-1]) {
				return
			}
		}
	}
}

// find returns the field's value in a parsed record, or nil. Exact letter case
// counts most, then nested names over flat ones, then the last of equal names.
func (p *jsonPath) find(tape *jsontape.Tape) *jsontape.Value {
	if len(p.steps) == 0 {
		return nil
	}
	v := p.findFrom(tape, 0, 0, false)
	if v == nil {
		v = p.findFrom(tape, 0, 0, true)
	}
	return v
}

func (p *jsonPath) findFrom(tape *jsontape.Tape, parent, step int, anyCase bool) *jsontape.Value {
	switch v := &tape.Values[parent]; {
	case step == len(p.steps):
		return v
	case v.Kind == jsontape.Array && p.steps[step].IsIndex:
		for rank, child := range tape.Children(parent) {
			if rank == p.steps[step].Index {
				return p.findFrom(tape, child, step+1, anyCase)
			}
		}
	case v.Kind == jsontape.Object:
		for next, name := range p.names(step) {
			if child := jsonMember(tape, parent, name, anyCase); child > 0 {
				if v := p.findFrom(tape, child, next, anyCase); v != nil {
					return v
				}
			}
		}
	}
	return nil
}

// jsonMember returns where an object's member is on the tape, or 0.
func jsonMember(tape *jsontape.Tape, object int, wanted string, anyCase bool) int {
	var exact, near int
	for _, child := range tape.Children(object) {
		switch name := tape.Name(child); {
		case string(name) == wanted:
			exact = child
		case anyCase && logtext.EqualButForCase(name, wanted):
			near = child
		}
	}
	if exact > 0 {
		return exact
	}
	return near
}

// advance returns how many steps of the path are behind after entering a value,
// given how many were before, or 0 if the path does not lead there.
func (p *jsonPath) advance(step int, into field.Step) int {
	if into.IsIndex {
		if p.steps[step].IsIndex && p.steps[step].Index == into.Index {
			return step + 1
		}
		return 0
	}
	for next, name := range p.names(step) {
		if name == into.Name || logtext.EqualButForCase([]byte(into.Name), name) {
			return next
		}
	}
	return 0
}
