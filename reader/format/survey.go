package format

import (
	"bytes"
	"slices"

	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/reader/format/internal/jsonl"
	"github.com/rowfold/rowfold/reader/format/internal/lines"
)

// Recognize returns the layout of the log format that a line proves, if any does.
func Recognize(line []byte) (Layout, bool) {
	for i := range formats {
		if e := &formats[i]; e.recognize != nil {
			if logFormat, ok := e.recognize(line); ok {
				return Layout{Format: e.format, LogFormat: logFormat}, true
			}
		}
	}
	return Layout{}, false
}

// Refuse returns an error if text starts as something that is mistaken for a log.
func Refuse(text []byte) error {
	if bytes.HasPrefix(text, make([]byte, 8)) {
		return lines.ErrNULs
	}
	return jsonl.RefuseDocument(text)
}

// Fields lists the fields of a layout, up to so many, and says whether there are
// more. Where records name their own, they are those of the records in text.
func (l Layout) Fields(text []byte, most int) (fields []field.Field, more bool, err error) {
	e := l.Format.entry()
	seen := map[string]bool{}
	if e.survey != nil {
		steps := 4 * most // so that deep paths cost no more than many short ones
		e.survey(text, func(path []field.Step) bool {
			name := field.Field{Path: path}.String()
			if more = !seen[name] && (len(fields) == most || steps <= 0); !seen[name] && !more {
				steps -= len(path)
				seen[name], fields = true, append(fields, field.Field{Path: slices.Clone(path)})
			}
			return !more
		})
		return fields, more, nil
	}
	if e.names != nil {
		l.Names, err = e.names(l)
	}
	count := make(map[string]int, len(l.Names))
	for _, name := range l.Names {
		count[name]++
	}
	for i, name := range l.Names[:min(len(l.Names), most)] {
		if name == "" || count[name] > 1 || field.IsPosition(name) {
			fields = append(fields, field.Field{Position: i + 1})
		} else {
			fields = append(fields, field.Named(name))
		}
	}
	return fields, len(l.Names) > most, err
}
