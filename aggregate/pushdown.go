package aggregate

import (
	"slices"
	"strings"
	"unicode"

	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/partial"
	"github.com/rowfold/rowfold/internal/source"
)

// choices lists the parts of the filter that hold only where a field is one of some names,
// such as level = 'error', so that a reader can take them into account.
// With a join there are none, as a field may be the joined table's.
func (p *plan) choices() []source.Choice {
	if p.Where.Expr == nil || p.join != nil {
		return nil
	}
	return appendChoices(nil, p.Where.Expr)
}

func appendChoices(dst []source.Choice, e *syntax.Expr) []source.Choice {
	if e.Op == syntax.And {
		return appendChoices(appendChoices(dst, e.Args[0]), e.Args[1])
	}
	if e.Op != syntax.Eq && e.Op != syntax.In || e.Args[0].Op != syntax.Field {
		return dst
	}
	choice := source.Choice{Field: e.Args[0].Field.Flat()}
	for _, value := range e.Args[1:] {
		if value.Op != syntax.Text || !isPlainName(value.Text) {
			return dst
		}
		choice.Values = append(choice.Values, value.Text)
	}
	return append(dst, choice)
}

// isPlainName rules out times, durations and addresses, which equal more than their own bytes.
func isPlainName(text string) bool {
	return strings.IndexFunc(text, unicode.IsLetter) == 0 && !strings.ContainsAny(text, ": ")
}

// filter returns the run as a filter, or nil if some query keeps every row.
func (r *run) filter() source.Filter {
	if slices.ContainsFunc(r.queries, func(p *plan) bool { return p.Where.Expr == nil }) {
		return nil
	}
	return r
}

// Kept is part of [source.Filter].
func (r *run) Kept(reading source.Reading, name string, text []byte, yield func(record []byte)) error {
	folder, err := r.folding.NewFolder(partial.Options{Partitions: 1})
	if err != nil {
		return err
	}
	return folder.Kept(partial.Text{Reading: reading, Name: name, Bytes: text, Stop: len(text), Print: yield})
}

// Separates is part of [source.Filter].
func (r *run) Separates(field, value string) bool {
	return !slices.ContainsFunc(r.queries, func(p *plan) bool { return !separates(p.Where.Expr, field, value) })
}

func separates(e *syntax.Expr, field, value string) bool {
	if e.Op == syntax.And {
		return separates(e.Args[0], field, value) || separates(e.Args[1], field, value)
	}
	excludes := e.Op == syntax.Not
	if excludes {
		e = e.Args[0]
	}
	if e.Op != syntax.Eq && e.Op != syntax.Ne && e.Op != syntax.In || e.Args[0].Op != syntax.Field || !strings.EqualFold(e.Args[0].Field.Flat(), field) ||
		slices.ContainsFunc(e.Args[1:], func(arg *syntax.Expr) bool { return arg.Op != syntax.Text && arg.Op != syntax.Number }) {
		return false
	}
	lists := slices.ContainsFunc(e.Args[1:], func(arg *syntax.Expr) bool { return arg.Text == value })
	if excludes != (e.Op == syntax.Ne) {
		return lists
	}
	return !lists || len(e.Args) == 2
}
