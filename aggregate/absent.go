package aggregate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/fault"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/partial"
)

// An absentError reports a field that no record has.
type absentError struct {
	field  string
	known  []string // names that the input does have
	file   string   // the input that lacks it; empty if all do
	hint   string
	advice string
}

func (e *absentError) Error() string { return strings.TrimSpace(e.finding() + "\n" + e.advice) }

func (e *absentError) Unwrap() error { return partial.ErrAbsent }

func (e *absentError) finding() string {
	message := fmt.Sprintf("no record has the field %s", e.field)
	if e.file != "" {
		message = e.file + ": " + message
	}
	if nearest := e.nearest(); len(nearest) > 0 && !field.IsPosition(e.field) {
		return message + "; did you mean " + listSome(nearest, 3) + "?"
	} else if len(e.known) > 0 {
		message += "; the input has " + listSome(e.known, 20)
	}
	return message + e.hint
}

// nearest lists the known names that the field may be a misspelling of, likeliest first.
func (e *absentError) nearest() (nearest []string) {
	plain := func(name string) string { return strings.ToLower(strings.ReplaceAll(name, `"`, "")) }
	wanted, distances := plain(e.field), map[string]int{}
	for _, name := range e.known {
		known := plain(name)
		distances[name] = levenshtein.ComputeDistance(wanted, known)
		if distances[name] <= max(len(wanted)/3, min(len(wanted)-1, 2)) || len(wanted) > 2 && strings.Contains(known, wanted) {
			nearest = append(nearest, name)
		}
	}
	slices.SortStableFunc(nearest, func(a, b string) int { return cmp.Compare(distances[a], distances[b]) })
	return nearest
}

// listSome lists up to so many names, in quotes where a query would need them.
func listSome(names []string, most int) string {
	shown := slices.Clone(names[:min(len(names), most)])
	for i, name := range shown {
		if e, err := syntax.ParseExpr(name); err != nil || e.Op != syntax.Field {
			shown[i] = quote(name)
		}
	}
	if len(names) > most && most > 3 {
		shown = append(shown, fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(shown, ", ")
}

// lacks returns the error for a field that the inputs do not have, though they have those names.
func (p *plan) lacks(f field.Field, names []string, file, hint string) error {
	if p.Where.Expr != nil {
		if err := p.Result.CheckWhere(p.Where.Expr, p.Where.Source, f.String()); err != nil {
			return p.recipe.blame(fault.Query(err))
		}
	}
	err := &absentError{field: f.String(), known: p.withJoined(names), file: file, hint: hint, advice: p.quotingAdvice(f)}
	return p.blameField(fault.Query(err), f.String())
}
