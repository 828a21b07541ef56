package render

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/rowfold/rowfold/internal/typed"
	"github.com/rowfold/rowfold/merge/internal/places"
)

func jsonBoard(out *output, b Board, o Options) {
	member := asText(func(t Table, o Options) layout { return jsonArray(t, o, "\n  ") })
	out.print("{")
	for i, section := range b.Sections {
		if i > 0 {
			out.print(",")
		}
		out.print("\n  ", spelled(section.Name, (*buffer).addJSONString), ": ")
		out.section(member, section, o)
	}
	out.print("\n}\n")
}

func jsonLayout(t Table, o Options) layout {
	array := jsonArray(t, o, "\n")
	array.tail += "\n"
	return array
}

// jsonArray writes an array whose lines start with newline, which holds any indent.
func jsonArray(t Table, o Options, newline string) layout {
	objects := newJSONObjects(t, o)
	beforeRow, tail := newline+"  ", newline+"]"
	if t.Len() == 0 {
		tail = "]"
	}
	return layout{
		head: func(b *buffer) {
			b.notUTF8 = objects.notUTF8
			b.add("[")
		},
		row: func(b *buffer, r row) {
			if r.number > 0 {
				b.add(",")
			}
			b.add(beforeRow)
			objects.add(b, r)
		},
		tail: tail,
	}
}

func jsonLinesLayout(t Table, o Options) layout {
	objects := newJSONObjects(t, o)
	return layout{
		head: func(b *buffer) { b.notUTF8 = objects.notUTF8 },
		row: func(b *buffer, r row) {
			objects.add(b, r)
			b.add("\n")
		},
	}
}

// jsonObjects writes rows as objects.
type jsonObjects struct {
	rules   []places.Rule
	names   []string // quoted, and all different
	notUTF8 bool     // in some name
}

func newJSONObjects(t Table, o Options) *jsonObjects {
	names, notUTF8 := uniqueNames(t, (*buffer).addJSONString)
	return &jsonObjects{rules: machineRules(t, o), names: names, notUTF8: notUTF8}
}

// uniqueNames spells the columns' names with add. It names repeated columns n, n_2, n_3,
// passing over the names of other columns.
func uniqueNames(t Table, add func(*buffer, string)) (names []string, notUTF8 bool) {
	var b buffer
	quote := func(name string) string {
		b.out = b.out[:0]
		add(&b, name)
		return string(b.out)
	}
	columns := t.Columns()
	names = make([]string, len(columns))
	for i, column := range columns {
		names[i] = quote(column.Name)
	}
	for i, column := range columns {
		if slices.Index(names, names[i]) == i {
			continue
		}
		name := names[i]
		for n := 2; slices.Contains(names, name); n++ {
			name = quote(column.Name + "_" + strconv.Itoa(n))
		}
		names[i] = name
	}
	return names, b.notUTF8
}

func (j *jsonObjects) add(b *buffer, r row) {
	b.add("{")
	for i, name := range j.names {
		if i > 0 {
			b.add(",")
		}
		b.add(name)
		b.add(":")
		switch text, isText := r.text(i); {
		case isText:
			b.addJSONText(text, &r.page.Columns[i], r.at)
		case r.isMissing(i):
			b.add("null")
		case r.page.Columns[i].Kind == typed.Time:
			b.add(`"`)
			b.out = r.append(b.out, i, places.Rule{})
			b.add(`"`)
		default:
			b.out = r.append(b.out, i, j.rules[i])
		}
	}
	b.add("}")
}

// addJSONText writes text as a string, unless it stands for a number.
func (b *buffer) addJSONText(text string, c *typed.Column, row int) {
	switch meaning, value := c.Meaning(row); {
	case !standsForNumber(c, row):
		b.addJSONString(text)
	case meaning == typed.MarkedNumber:
		b.out = value.Append(b.out)
	default:
		b.add(strings.TrimSpace(text))
	}
}

func (b *buffer) addJSONString(text string) {
	b.add(`"`)
	b.addEscaped(text, `\\x`, appendJSONRune)
	b.add(`"`)
}

// appendJSONRune escapes more than JSON requires. That loses nothing, and makes it safe on a terminal.
func appendJSONRune(dst []byte, r rune) []byte {
	switch {
	case r == '"' || r == '\\':
		return append(dst, '\\', byte(r))
	case r == '\n' || r == '\r' || r == '\t':
		return appendVisible(dst, r)
	case isHidden(r):
		return appendHex(dst, `\u`, r, 4)
	}
	return utf8.AppendRune(dst, r)
}
