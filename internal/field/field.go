// Package field names the cells of a record, as queries do.
package field

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// A Field is a query's way of naming a cell.
type Field struct {
	Path     []Step // by name, or
	Position int    // by column, from 1

	// Numeric promises that the cells will only be read as numbers.
	Numeric bool
}

// A Step is one part of a path: a name or, if IsIndex, an array index from 0.
type Step struct {
	Name    string
	Index   int
	IsIndex bool
}

// String returns f as a query spells it, with quotes only where they are needed.
func (f Field) String() string {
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
		plain := name != "" && NameLength(name) == len(name)
		if i > 0 {
			b.WriteByte('.')
		} else {
			r, _ := utf8.DecodeRuneInString(name)
			plain = plain && StartsName(r) && !IsPosition(name) && (len(f.Path) > 1 || !IsKeyword(name))
		}
		if !plain {
			name = `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
		}
		b.WriteString(name)
	}
	return b.String()
}
