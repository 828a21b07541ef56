package field

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// IndexIn returns the index of f among some names, or -1 if it is not there. If they are
// numbered, $N picks one. Letter case is ignored where no name matches exactly.
// A name that fits two is an error.
func (f Field) IndexIn(names []string, numbered bool) (index int, err error) {
	if len(f.Path) == 0 {
		if !numbered || f.Position < 1 || f.Position > len(names) {
			return -1, nil
		}
		return f.Position - 1, nil
	}
	name := f.Flat()
	for _, same := range []func(string) bool{
		func(other string) bool { return other == name },
		func(other string) bool { return strings.EqualFold(other, name) },
	} {
		if index = slices.IndexFunc(names, same); index < 0 {
			continue
		}
		if gap := slices.IndexFunc(names[index+1:], same); gap >= 0 {
			if !numbered {
				return -1, fmt.Errorf("%q could be %q or %q", name, names[index], names[index+1+gap])
			}
			return -1, fmt.Errorf("%q names both column %d and column %d: write $%[2]d or $%[3]d", name, index+1, index+gap+2)
		}
		return index, nil
	}
	if position, err := strconv.Atoi(strings.TrimPrefix(name, "$")); err == nil && name[0] == '$' {
		return Field{Position: position}.IndexIn(names, numbered)
	}
	return -1, nil
}
