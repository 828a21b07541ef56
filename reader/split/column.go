package split

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/rowfold/rowfold/internal/field"
)

// Column returns the index of f among the names of a layout that is not
// SelfNamed, or -1 if it is not there. Letter case is ignored where no name
// matches exactly. A name that fits two columns is an error.
func (l Layout) Column(f field.Field) (index int, err error) {
	if len(f.Path) == 0 {
		return l.columnAt(f.Position), nil
	}
	name := columnName(f.Path)
	for _, same := range []func(a, b string) bool{func(a, b string) bool { return a == b }, strings.EqualFold} {
		index = -1
		for i, candidate := range l.Names {
			if !same(candidate, name) {
				continue
			}
			if index >= 0 {
				return -1, fmt.Errorf("%q names both column %d and column %d: write $%[2]d or $%[3]d", name, index+1, i+1)
			}
			index = i
		}
		if index >= 0 {
			return index, nil
		}
	}
	if digits, ok := strings.CutPrefix(name, "$"); ok {
		if position, err := strconv.Atoi(digits); err == nil {
			return l.columnAt(position), nil
		}
	}
	return -1, nil
}

func (l Layout) columnAt(position int) int {
	if position < 1 || position > len(l.Names) {
		return -1
	}
	return position - 1
}

// columnName spells a path as the header of a flattened table would.
func columnName(path []field.Step) string {
	var name strings.Builder
	for i, step := range path {
		switch {
		case step.IsIndex:
			fmt.Fprintf(&name, "[%d]", step.Index)
		case i > 0:
			name.WriteString("." + step.Name)
		default:
			name.WriteString(step.Name)
		}
	}
	return name.String()
}
