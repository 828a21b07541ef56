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
	Mark    byte // their decimal mark, if it is known

	// Key promises that the cells will only be used as the whole key of a group,
	// and that each new key is checked for a byte order mark. That spares a
	// splitter from checking each row.
	Key bool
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

// Flat spells f's path as the header of a flattened table would.
func (f Field) Flat() string {
	var name strings.Builder
	for i, step := range f.Path {
		switch {
		case step.IsIndex:
			name.WriteString("[" + strconv.Itoa(step.Index) + "]")
		case i > 0:
			name.WriteString("." + step.Name)
		default:
			name.WriteString(step.Name)
		}
	}
	return name.String()
}

// Named returns the field with a one-step path.
func Named(name string) Field { return Field{Path: []Step{{Name: name}}} }

// IsLine says whether f is _line, the whole record.
func (f Field) IsLine() bool { return len(f.Path) == 1 && f.Path[0].Name == "_line" }

// IsWithin says whether f is another field, or a part of it, in any letter case.
func (f Field) IsWithin(whole Field) bool {
	rest, ok := strings.CutPrefix(strings.ToLower(f.Flat()), strings.ToLower(whole.Flat()))
	return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
}
