package aggregate

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/internal/token"
	"github.com/rowfold/rowfold/internal/typed"
	"github.com/rowfold/rowfold/internal/value"
)

// SpellingAdvice is part of [partial.Plan].
func (r *run) SpellingAdvice(in source.Input, reading source.Reading) (notes []string) {
	needs, facts := r.needs(source.Needs{}), reading.Facts()
	var fields []field.Field
	var advisers []spellingAdviser
	for i, column := range facts.Columns {
		a := spellingAdviser{column: column, nulls: needs.Nulls, sought: r.textsComparedWith(needs.Fields[i])}
		a.asksMissing = needs.Questions[i]&content.AskMissing != 0 && !column.WordsMissing()
		if !column.Levels && (a.asksMissing || len(a.sought) > 0) {
			fields, advisers = append(fields, needs.Fields[i]), append(advisers, a)
		}
	}
	if len(fields) == 0 {
		return nil
	}
	scanner, err := reading.NewScanner(fields, kernel.Auto)
	if err != nil {
		return nil
	}
	head, _ := in.Head()
	rows := head[min(facts.Start, len(head)):]
	notes = make([]string, len(fields))
	_, _ = scanner.ScanFrom("", rows, len(rows), func(b *batch.Batch) error { // the run itself reports any fault
		for i := range advisers {
			for row := 0; row < b.Rows() && notes[i] == ""; row++ {
				notes[i] = advisers[i].advise(b.Columns[i].Cell(row))
			}
		}
		return nil
	})
	return slices.DeleteFunc(notes, func(note string) bool { return note == "" })
}

// textsComparedWith returns the first few quoted texts that the queries test a field for with =, != or in.
func (r *run) textsComparedWith(f field.Field) (texts [][]byte) {
	const most = 32
	isField := func(e *syntax.Expr) bool { return e.Op == syntax.Field && e.String() == f.String() }
	var visit func(*syntax.Expr)
	visit = func(e *syntax.Expr) {
		isTest := (e.Op == syntax.Eq || e.Op == syntax.Ne || e.Op == syntax.In) && len(e.Args) <= most && slices.ContainsFunc(e.Args, isField)
		for _, arg := range e.Args {
			if visit(arg); isTest && arg.Op == syntax.Text && isComparedByBytes(arg.Text) {
				texts = append(texts, []byte(arg.Text))
			}
		}
	}
	for _, p := range r.queries {
		for _, it := range p.items() {
			if it.Expr != nil {
				visit(it.Expr)
			}
		}
	}
	return texts
}

func isComparedByBytes(text string) bool {
	return value.KindOf(text) <= value.Number && !value.IsFlag([]byte(text))
}

// A spellingAdviser looks at one field's cells for those that a query misses only by their spelling.
type spellingAdviser struct {
	column      content.Column
	nulls       content.Nulls
	sought      [][]byte
	asksMissing bool
}

func (a *spellingAdviser) advise(cell []byte) string {
	if len(cell) == 0 || a.nulls.Match(cell, a.column.Mark) || slices.ContainsFunc(a.sought, func(text []byte) bool { return bytes.Equal(text, cell) }) {
		return ""
	}
	name := a.column.Name
	if a.asksMissing && (string(cell) == "NULL" || string(cell) == `\N`) {
		return fmt.Sprintf("%s in %s is text, like the cells around it; --null '%[1]s' makes it missing", cell, name)
	}
	for _, text := range a.sought {
		if remedy := a.remedy(cell, text); remedy != "" {
			return fmt.Sprintf("%s has %s, which does not equal %s; use %s to take any spelling", name, token.Quote(cell), token.Quote(text), remedy)
		}
	}
	return ""
}

// remedy returns what a query can write to take a cell for a text, if they differ only in spelling.
func (a *spellingAdviser) remedy(cell, text []byte) string {
	name := a.column.Name
	if level, ok := typed.ParseLevel(text); ok {
		if other, ok := typed.ParseLevel(cell); ok && other == level {
			return fmt.Sprintf("level(%s) = '%s'", name, level)
		}
	}
	if number, err := decimal.Parse(text, '.'); err == nil {
		if other, err := decimal.Parse(cell, a.column.Mark); err == nil && other.Cmp(number) == 0 {
			return fmt.Sprintf("%s = %s, with no quotes,", name, number)
		}
	}
	if bytes.EqualFold(bytes.TrimSpace(cell), text) {
		return fmt.Sprintf("lower(trim(%s))", name)
	}
	if string(bytes.TrimSuffix(cell, []byte("~"))) == string(text) { // HAProxy's mark of TLS
		return fmt.Sprintf("trim(%s, '~')", name)
	}
	return ""
}
