package syntax

import (
	"strconv"
	"strings"

	"github.com/rowfold/rowfold/internal/field"
)

// scanField reads the position or path that s starts with.
func scanField(s string) (f field.Field, size int, _ *tokenError) {
	if name := s[:field.NameLength(s)]; field.IsPosition(name) {
		position, err := strconv.ParseInt(name[1:], 10, 32)
		if err != nil || position == 0 {
			return f, 0, &tokenError{0, "there is no column " + clip(name) + ": the first is $1"}
		}
		return field.Field{Position: int(position)}, len(name), nil
	}
	for size == 0 || size < len(s) && (s[size] == '.' || s[size] == '[') {
		scan := scanName
		switch s[size] {
		case '[':
			scan = scanIndex
		case '.':
			size++
		}
		step, n, bad := scan(s[size:])
		if bad != nil {
			bad.at += size
			return f, 0, bad
		}
		f.Path, size = append(f.Path, step), size+n
	}
	return f, size, nil
}

func scanName(s string) (step field.Step, size int, _ *tokenError) {
	if strings.HasPrefix(s, `"`) {
		name, size, bad := unquote(s)
		return field.Step{Name: name}, size, bad
	}
	if size = field.NameLength(s); size == 0 {
		return step, 0, &tokenError{0, `expected a name after the dot; a name that has a dot in it goes in "double quotes"`}
	}
	return field.Step{Name: s[:size]}, size, nil
}

func scanIndex(s string) (step field.Step, size int, _ *tokenError) {
	inside, _, closed := strings.Cut(s[1:], "]")
	index, err := strconv.ParseUint(strings.TrimSpace(inside), 10, 31)
	if !closed || err != nil {
		return step, 0, &tokenError{0, `expected an index such as [0]; a name that has brackets in it goes in "double quotes"`}
	}
	return field.Step{Index: int(index), IsIndex: true}, len(inside) + 2, nil
}
