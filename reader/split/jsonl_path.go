package split

import (
	"slices"

	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/reader/split/internal/jsontape"
)

// A jsonPath finds one field in JSON records. ECS and OpenTelemetry write
// a.b as the one name "a.b", so a name may stand for several steps.
type jsonPath struct {
	steps   []field.Step
	names   [][]string // names[i][n] stands for steps i to i+n
	anyCase bool
}

func newJSONPath(layout Layout, f field.Field) jsonPath {
	p := jsonPath{
		steps:   f.Path,
		names:   make([][]string, len(f.Path)),
		anyCase: !slices.Contains(layout.Names, f.String()),
	}
	for i, step := range slices.Backward(f.Path) {
		if step.IsIndex {
			continue
		}
		p.names[i] = []string{step.Name}
		if i+1 < len(f.Path) {
			for _, rest := range p.names[i+1] {
				p.names[i] = append(p.names[i], step.Name+"."+rest)
			}
		}
	}
	return p
}

// find returns the field's value in a parsed record, or nil. Exact letter case
// counts most, then nested names over flat ones, then the last of equal names.
func (p *jsonPath) find(tape *jsontape.Tape) *jsontape.Value {
	if len(p.steps) == 0 {
		return nil
	}
	v := p.findFrom(tape, 0, 0, false)
	if v == nil && p.anyCase {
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
		for n, name := range p.names[step] {
			if child := jsonMember(tape, parent, name, anyCase); child > 0 {
				if v := p.findFrom(tape, child, step+n+1, anyCase); v != nil {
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
		case anyCase && equalButForCase(name, wanted):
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
	for n, name := range p.names[step] {
		if name == into.Name || p.anyCase && equalButForCase([]byte(into.Name), name) {
			return step + n + 1
		}
	}
	return 0
}
