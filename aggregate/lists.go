package aggregate

import (
	"slices"
	"strings"

	"github.com/rowfold/rowfold/aggregate/internal/result"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/field"
)

func parseLists(lists []string) (items []result.Item, err error) {
	for _, source := range lists {
		list, err := syntax.ParseList(source)
		if err != nil {
			return nil, err
		}
		for _, parsed := range list {
			items = append(items, result.Item{Item: parsed, Source: source})
		}
	}
	return items, nil
}

// quoteNames rewrites a list of keys so that those which are exactly a field's
// name, or can be nothing but a name, parse as one.
func quoteNames(list string, names []string) string {
	isName := func(text string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, text) })
	}
	needsQuotes := func(text string) bool {
		if text == "" || strings.ContainsRune(text, '"') && !isName(text) {
			return false
		}
		parsed, err := syntax.ParseList(text)
		if err != nil {
			return isName(text) || isName(quote(text)) || isWords(text)
		}
		isField := len(parsed) == 1 && parsed[0].Expr.Op == syntax.Field && !parsed[0].Aliased
		return !isField && (isName(text) || isName(quote(text)))
	}
	if whole := strings.TrimSpace(list); isName(whole) && needsQuotes(whole) {
		return quote(whole)
	}
	pieces := splitAtCommas(list)
	for i, piece := range pieces {
		if piece = strings.TrimSpace(piece); needsQuotes(piece) {
			pieces[i] = quote(piece)
		}
	}
	return strings.Join(pieces, ",")
}

// isWords says whether text has none of the marks of an expression.
func isWords(text string) bool {
	return !strings.ContainsAny(text, "()'[]+*/=<>~!,") && !slices.Contains(strings.Fields(strings.ToLower(text)), "as")
}

// splitAtCommas cuts a list at the commas that are in no parentheses or quotes.
func splitAtCommas(list string) (pieces []string) {
	depth, start, open := 0, 0, rune(0)
	for i, c := range list {
		switch {
		case open != 0:
			if c == open {
				open = 0
			}
		case c == '"' || c == '\'':
			open = c
		case c == '(':
			depth++
		case c == ')':
			depth--
		case c == ',' && depth == 0:
			pieces, start = append(pieces, list[start:i]), i+1
		}
	}
	return append(pieces, list[start:])
}

func quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// challengeItems asks for columns by position, and names them after the input's.
func challengeItems(names []string) (keys, stats []result.Item) {
	if len(names) != 2 || names[0] == "" || names[1] == "" {
		names = []string{"key", "value"}
	}
	column := func(position int) *syntax.Expr {
		return &syntax.Expr{Op: syntax.Field, Field: field.Field{Position: position}}
	}
	for _, name := range []string{"min", "mean", "max"} {
		call := &syntax.Expr{Op: syntax.Call, Text: name, Args: []*syntax.Expr{column(2)}}
		stats = append(stats, result.Item{Item: syntax.Item{Expr: call, Name: name + "(" + names[1] + ")"}})
	}
	return []result.Item{{Item: syntax.Item{Expr: column(1), Name: names[0]}}}, stats
}
