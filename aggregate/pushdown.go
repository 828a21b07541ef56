package aggregate

import (
	"strings"
	"unicode"

	"github.com/rowfold/rowfold/aggregate/internal/syntax"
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

// labels lists the values that the filter keeps or drops by name, so that a reader need not refuse a row
// of totals that has one: 'Total' for sex != 'Total', and any value of sex for sex = 'F'.
func (p *plan) labels() []source.Label {
	if p.Where.Expr == nil {
		return nil
	}
	return appendLabels(nil, p.Where.Expr, false)
}

func appendLabels(dst []source.Label, e *syntax.Expr, negated bool) []source.Label {
	switch {
	case e.Op == syntax.Not:
		return appendLabels(dst, e.Args[0], !negated)
	case e.Op == syntax.And && !negated, e.Op == syntax.Or && negated:
		return appendLabels(appendLabels(dst, e.Args[0], negated), e.Args[1], negated)
	case len(e.Args) == 0 || e.Args[0].Op != syntax.Field:
	case e.Op == syntax.IsNull && negated:
		return append(dst, source.Label{Field: e.Args[0].Field})
	case e.Op == syntax.Eq, e.Op == syntax.In, e.Op == syntax.Ne:
		keeps := negated == (e.Op == syntax.Ne)
		for _, value := range e.Args[1:] {
			if value.Op == syntax.Text && keeps {
				return append(dst, source.Label{Field: e.Args[0].Field, Any: true})
			} else if value.Op == syntax.Text {
				dst = append(dst, source.Label{Field: e.Args[0].Field, Text: value.Text})
			}
		}
	}
	return dst
}
