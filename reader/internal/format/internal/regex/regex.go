// Package regex makes fields of the named groups of a regular expression.
package regex

import (
	"errors"
	"slices"

	"github.com/rowfold/rowfold/internal/pattern"
	"github.com/rowfold/rowfold/reader/internal/format/internal/lines"
)

var (
	errNoGroups = errors.New("it has no named group, such as (?P<level>\\w+), to make a field of")
	errNoMatch  = errors.New("the line does not fit --pattern; if such lines belong to the record above, as a stack trace does, give --multiline")
)

// Compile returns a pattern's fields, and a cutter of them. Of groups that share a
// name, the first to take part in a match gives the field.
func Compile(source string) (names []string, cut lines.Cutter, err error) {
	compiled, err := pattern.Compile(source)
	if err != nil {
		return nil, nil, err
	}
	type namedGroup struct{ group, place int }
	var groups []namedGroup
	for group, name := range compiled.Names() {
		if name == "" {
			continue
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
		groups = append(groups, namedGroup{group, slices.Index(names, name)})
	}
	if len(names) == 0 {
		return nil, nil, errNoGroups
	}
	inOrder := len(names) == len(compiled.Names())-1
	edges := make([]int, 2*len(names))
	return names, func(line []byte) ([]int, error) {
		match := compiled.Find(line)
		switch {
		case match == nil:
			return nil, errNoMatch
		case inOrder:
			return match[2:], nil
		}
		clear(edges)
		for _, g := range slices.Backward(groups) {
			if match[2*g.group] >= 0 {
				edges[2*g.place], edges[2*g.place+1] = match[2*g.group], match[2*g.group+1]
			}
		}
		return edges, nil
	}, nil
}
