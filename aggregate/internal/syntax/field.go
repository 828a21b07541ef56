package syntax

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rowfold/rowfold/reader/split"
)

func startsName(r rune) bool { return unicode.IsLetter(r) || r == '_' || r == '@' || r == '$' }

func continuesName(r rune) bool { return startsName(r) || unicode.IsDigit(r) || unicode.IsMark(r) }

// nameLength returns the length of the bare name that s starts with.
func nameLength(s string) int { return len(s) - len(strings.TrimLeftFunc(s, continuesName)) }

// isPosition says whether a bare name is a column's number, as $3 is.
func isPosition(name string) bool {
	return len(name) > 1 && name[0] == '$' && digitsAt(name, 1) == len(name)-1
}

// scanField reads the position or path that s starts with.
func scanField(s string) (f split.Field, size int, _ *flaw) {
	if name := s[:nameLength(s)]; isPosition(name) {
		position, err := strconv.ParseInt(name[1:], 10, 32)
		if err != nil || position == 0 {
			return f, 0, &flaw{0, "there is no column " + clip(name) + ": the first is $1"}
		}
		return split.Field{Position: int(position)}, len(name), nil
	}
	for size == 0 || size < len(s) && (s[size] == '.' || s[size] == '[') {
		scan := scanName
		switch s[size] {
		case '[':
			scan = scanIndex
		case '.':
			size++
		}
		step, n, flaw := scan(s[size:])
		if flaw != nil {
			flaw.at += size
			return f, 0, flaw
		}
		f.Path, size = append(f.Path, step), size+n
	}
	return f, size, nil
}

func scanName(s string) (step split.Step, size int, _ *flaw) {
	if strings.HasPrefix(s, `"`) {
		name, size, flaw := unquote(s)
		return split.Step{Name: name}, size, flaw
	}
	if size = nameLength(s); size == 0 {
		return step, 0, &flaw{0, `expected a name after the dot; a name that has a dot in it goes in "double quotes"`}
	}
	return split.Step{Name: s[:size]}, size, nil
}

func scanIndex(s string) (step split.Step, size int, _ *flaw) {
	inside, _, closed := strings.Cut(s[1:], "]")
	index, err := strconv.ParseUint(strings.TrimSpace(inside), 10, 31)
	if !closed || err != nil {
		return step, 0, &flaw{0, `expected an index such as [0]; a name that has brackets in it goes in "double quotes"`}
	}
	return split.Step{Index: int(index), IsIndex: true}, len(inside) + 2, nil
}

// FieldName returns f as a query spells it, with quotes only where they are needed.
func FieldName(f split.Field) string {
	if len(f.Path) == 0 {
		return "$" + strconv.Itoa(f.Position)
	}
	var b strings.Builder
	for i, step := range f.Path {
		if step.IsIndex {
			b.WriteString("[" + strconv.Itoa(step.Index) + "]")
			continue
		}
		name := step.Name
		bare := name != "" && nameLength(name) == len(name)
		if i > 0 {
			b.WriteByte('.')
		} else {
			r, _ := utf8.DecodeRuneInString(name)
			bare = bare && startsName(r) && !isPosition(name) && (len(f.Path) > 1 || !isKeyword(name))
		}
		if !bare {
			name = quote(name, `"`)
		}
		b.WriteString(name)
	}
	return b.String()
}
