// Package engine compiles a query and folds text into exact, mergeable
// statistics, all in the calling process.
//
// A [Binder] compiles a [Query] into a [Plan], and finds how to read each input. A
// [Folder] takes ranges of an input's text, and encodes its [Partial] result for
// package union to unite with others.
//
// Each batch of rows goes through four stages, column by column: split, decode,
// group and fold.
package engine

import (
	"slices"
	"strings"

	"github.com/rowfold/rowfold/internal/fault"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/syntax"
)

// A Query says what to compute, in the language of docs/queries.md. With no By,
// Stats or Where it is the challenge: the minimum, mean and maximum of the
// second column for each key in the first.
type Query struct {
	By    []string `json:"by,omitempty"`    // keys; each may be a list with commas
	Stats []string `json:"stats,omitempty"` // likewise; the default is count
	Where string   `json:"where,omitempty"`

	// Since and Until keep the rows from one time and before another. Either may be a
	// duration ago, such as 30m. Time is their field or expression, if several could be meant.
	Since string `json:"since,omitempty"`
	Until string `json:"until,omitempty"`
	Time  string `json:"time,omitempty"`

	Join *Join `json:"join,omitempty"`

	// Unprinted are expressions whose statistics are kept with no column, for merge.Options.Having.
	Unprinted []string `json:"unprinted,omitempty"`

	Zone  string   `json:"zone,omitempty"`  // of buckets, and of times with no offset; the default is UTC
	Nulls []string `json:"nulls,omitempty"` // more spellings of a missing value
}

// IsChallenge says whether q asks for the default job.
func (q Query) IsChallenge() bool {
	return len(q.By) == 0 && len(q.Stats) == 0 && q.Where == "" && !q.hasPeriod() && q.Join == nil
}

// ErrQuery matches every error that the query is to blame for, and not the input.
var ErrQuery = fault.ErrQuery

type queryError struct{ error }

func (e queryError) Unwrap() []error { return []error{e.error, ErrQuery} }

// An item is a column as it was asked for.
type item struct {
	syntax.Item
	source string // of the list that it is in
}

func parseLists(lists []string) (items []item, err error) {
	for _, source := range lists {
		list, err := syntax.ParseList(source)
		if err != nil {
			return nil, err
		}
		for _, parsed := range list {
			items = append(items, item{parsed, source})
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
func challengeItems(names []string) (keys, stats []item) {
	if len(names) != 2 || names[0] == "" || names[1] == "" {
		names = []string{"key", "value"}
	}
	column := func(position int) *syntax.Expr {
		return &syntax.Expr{Op: syntax.Field, Field: field.Field{Position: position}}
	}
	for _, name := range []string{"min", "mean", "max"} {
		call := &syntax.Expr{Op: syntax.Call, Text: name, Args: []*syntax.Expr{column(2)}}
		stats = append(stats, item{Item: syntax.Item{Expr: call, Name: name + "(" + names[1] + ")"}})
	}
	return []item{{Item: syntax.Item{Expr: column(1), Name: names[0]}}}, stats
}
