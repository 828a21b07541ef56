package aggregate

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/aggregate/internal/eval"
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
		a.dropsMissing = column.DashIsMissing && slices.ContainsFunc(r.queries, func(p *plan) bool { return p.dropsMissing(needs.Fields[i]) })
		if !column.Levels && (a.asksMissing || a.dropsMissing || len(a.sought) > 0) {
			fields, advisers = append(fields, needs.Fields[i]), append(advisers, a)
		}
	}
	eachHeadCell(in, reading, fields, func(i int, cell []byte) { advisers[i].see(cell) })
	for _, a := range advisers {
		if note := a.advice(); note != "" {
			notes = append(notes, note)
		}
	}
	return notes
}

// eachHeadCell shows see the cells of some fields in an input's head, with the place of each one's field.
func eachHeadCell(in source.Input, reading source.Reading, fields []field.Field, see func(i int, cell []byte)) {
	if len(fields) == 0 {
		return
	}
	scanner, err := reading.NewScanner(fields, kernel.Auto)
	if err != nil {
		return
	}
	head, _ := in.Head()
	rows := head[min(reading.Facts().Start, len(head)):]
	_, _ = scanner.ScanFrom("", rows, len(rows), func(b *batch.Batch) error { // the run itself reports any fault
		for i := range fields {
			for row := range b.Rows() {
				see(i, b.Columns[i].Cell(row))
			}
		}
		return nil
	})
}

// dropsMissing says whether the query tests that a field is not some text, and nowhere deals with its missing values.
func (p *plan) dropsMissing(f field.Field) bool {
	var isField func(*syntax.Expr) bool
	isField = func(e *syntax.Expr) bool {
		return e.Op == syntax.Field && e.String() == f.String() || eval.ReadsSpelling(e) && len(e.Args) > 0 && isField(e.Args[0])
	}
	var excludes, dealsWith bool
	var visit func(e *syntax.Expr, negated bool)
	visit = func(e *syntax.Expr, negated bool) {
		isOfField := slices.ContainsFunc(e.Args, isField)
		dealsWith = dealsWith || isOfField && (e.Op == syntax.IsNull || eval.IsChoice(e))
		for _, arg := range e.Args {
			visit(arg, negated != (e.Op == syntax.Not))
			if isOfField && arg.Op == syntax.Text && slices.Contains([]syntax.Op{syntax.Eq, syntax.Ne, syntax.Match, syntax.In}, e.Op) {
				excludes = excludes || negated != (e.Op == syntax.Ne)
				dealsWith = dealsWith || arg.Text == "-" || arg.Text == "" || e.Op == syntax.Match && matchesDash(arg.Text)
			}
		}
	}
	for _, it := range p.items() {
		if it.Expr != nil {
			visit(it.Expr, false)
		}
	}
	return excludes && !dealsWith
}

func matchesDash(pattern string) bool {
	matches, _ := regexp.MatchString(pattern, "-") // the query has been checked
	return matches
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
	column       content.Column
	nulls        content.Nulls
	sought       [][]byte
	asksMissing  bool
	dropsMissing bool

	note           string
	word           string // the first cell that would be missing among numbers
	hasNA, hasText bool
	hasCodes       bool // such as DE and EMEA, among which NA is one more
}

func (a *spellingAdviser) see(cell []byte) {
	name := a.column.Name
	switch {
	case a.note != "":
		return
	case len(cell) == 0 && a.dropsMissing:
		a.note = fmt.Sprintf(`where %s is -, it is missing, and passes no test, not even !=, !~ or "not in"; add "or %[1]s is null" to take those rows`, name)
		return
	case len(cell) == 0 || a.nulls.Match(cell, a.column.Mark) || slices.ContainsFunc(a.sought, func(text []byte) bool { return bytes.Equal(text, cell) }):
		return
	case !a.asksMissing:
	case string(cell) == "NULL" || string(cell) == `\N`:
		a.note = a.isText(string(cell))
		return
	case decimal.IsMissing(cell):
		a.word, a.hasNA = cmp.Or(a.word, string(cell)), a.hasNA || string(cell) == "NA"
	default:
		a.hasText = true
		a.hasCodes = a.hasCodes || len(cell) > 1 && !bytes.ContainsFunc(cell, func(r rune) bool { return r < 'A' || r > 'Z' })
	}
	for _, text := range a.sought {
		if remedy := a.remedy(cell, text); remedy != "" {
			a.note = fmt.Sprintf("%s has %s, which does not equal %s; use %s to take any spelling", name, token.Quote(cell), token.Quote(text), remedy)
			return
		}
	}
}

// advice returns the note that the cells call for, or "".
func (a *spellingAdviser) advice() string {
	switch {
	case a.note == "" && a.hasNA && !a.hasCodes:
		return a.isText("NA")
	case a.note == "" && a.word != "" && !a.hasText:
		return a.isText(a.word)
	}
	return a.note
}

func (a *spellingAdviser) isText(word string) string {
	return fmt.Sprintf("%s in %s is text, as the field is not one of numbers or times; --null '%[1]s' makes it missing", word, a.column.Name)
}

// remedy returns what a query can write to take a cell for a text, if they differ only in spelling.
func (a *spellingAdviser) remedy(cell, text []byte) string {
	name := a.column.Name
	if level, ok := typed.ParseLevel(text); ok {
		if other, ok := typed.ParseLevel(cell); ok && other == level && (string(text) == level.String() || !bytes.EqualFold(cell, text)) {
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
