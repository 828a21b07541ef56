package aggregate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rowfold/rowfold/internal/eval"
	"github.com/rowfold/rowfold/internal/field"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/stat"
	"github.com/rowfold/rowfold/internal/syntax"
	"github.com/rowfold/rowfold/internal/times"
)

// A Plan is a checked Query. It holds no state, and is safe for concurrent use.
type Plan struct {
	recipe Recipe
	zone   *time.Location

	where      item // with a nil Expr if there is no filter
	keys       []item
	stats      []item
	values     []valueFunc // one for each of stats
	placesFrom []int       // likewise
	tallies    []stat.Need

	fields            []field.Field
	decoded, doubtful []string // see eval.Program
}

// A Recipe is plain data from which Compile makes the same Plan again, in
// another process or a later release.
type Recipe struct {
	Query
	Names []string `json:"names,omitempty"` // the challenge's two columns
}

// Compile checks q. The names are those of the input's fields, if they are
// known: a key that is exactly one of them needs no quotes. Errors match [ErrQuery].
func Compile(q Query, names []string) (*Plan, error) {
	p := &Plan{recipe: Recipe{Query: q}}
	err := p.parse(names)
	if err == nil {
		err = p.check(names)
	}
	if err != nil {
		return nil, queryError{err}
	}
	return p, nil
}

func (p *Plan) parse(names []string) (err error) {
	q := &p.recipe.Query
	if p.zone, err = times.LoadZone(q.Zone); err != nil {
		return err
	}
	if q.IsChallenge() {
		p.keys, p.stats = challengeItems(names)
		if len(names) == 2 {
			p.recipe.Names = names
		}
		return nil
	}
	q.By = slices.Clone(q.By)
	for i, list := range q.By {
		q.By[i] = quoteNames(list, names)
	}
	if len(q.Stats) == 0 {
		q.Stats = []string{"count"}
	}
	if p.keys, err = parseLists(q.By); err != nil {
		return err
	}
	if p.stats, err = parseLists(q.Stats); err != nil || q.Where == "" {
		return err
	}
	p.where.source = q.Where
	p.where.Expr, err = syntax.ParseExpr(q.Where)
	return err
}

// check works out which tallies the statistics need, and compiles everything
// once to find its mistakes and its fields.
func (p *Plan) check(names []string) error {
	planner := planner{plan: p, Planner: stat.Planner{Names: names}}
	for _, it := range p.stats {
		planner.source = it.source
		value, err := planner.value(it.Expr)
		if err != nil {
			return err
		}
		p.values, p.placesFrom = append(p.values, value), append(p.placesFrom, planner.placesFrom)
	}
	p.tallies = planner.Needs
	pipe, err := p.newPipeline(eval.Settings{Kernel: kernel.Portable}, p.newPartial(Options{Kernel: kernel.Portable}).parts[0])
	if err != nil {
		return err
	}
	p.fields, p.decoded, p.doubtful = pipe.Fields, pipe.Decoded, pipe.Doubtful
	return nil
}

// Recipe returns what to give Compile to get this Plan.
func (p *Plan) Recipe() Recipe { return p.recipe }

// String describes what is computed. Plans that agree on it can merge their
// results, however they were spaced and whatever they call their columns.
func (p *Plan) String() string {
	list := func(items []item) string {
		var texts []string
		for _, it := range items {
			texts = append(texts, it.Expr.String())
		}
		return strings.Join(texts, ", ")
	}
	text := list(p.stats)
	if len(p.keys) > 0 {
		text += " by " + list(p.keys)
	}
	if p.where.Expr != nil {
		text += " where " + p.where.Expr.String()
	}
	if nulls := p.recipe.Nulls; len(nulls) > 0 {
		text += fmt.Sprintf(" without %q", slices.Compact(slices.Sorted(slices.Values(nulls))))
	}
	if zone := cmp.Or(p.zone.String(), "UTC"); zone != "UTC" {
		text += " in " + zone
	}
	return text
}

// Columns describes the result's columns, all but their Decimals.
func (p *Plan) Columns() (columns []Column) {
	for i, it := range slices.Concat(p.keys, p.stats) {
		column := Column{Name: it.Name, Key: i < len(p.keys)}
		if it.Expr.Op == syntax.Call {
			column.Func = it.Expr.Text
		} else if !column.Key && it.Expr.Op == syntax.Field {
			column.Func = "count"
		}
		columns = append(columns, column)
	}
	return columns
}

// Column finds a column by its name, in any letter case or spacing, by the
// expression that it was made from, or by its number from 1.
func (p *Plan) Column(name string) (int, error) {
	items := slices.Concat(p.keys, p.stats)
	parsed := func() string {
		if e, err := syntax.ParseExpr(name); err == nil {
			return e.String()
		}
		return ""
	}
	for _, matches := range []func(int) bool{
		func(i int) bool { return items[i].Name == name },
		func(i int) bool { return strings.EqualFold(items[i].Name, name) },
		func(i int) bool { return fmt.Sprint(i+1) == name },
		func(i int) bool { return strings.EqualFold(items[i].Expr.String(), parsed()) },
	} {
		for i := range items {
			if matches(i) {
				return i, nil
			}
		}
	}
	var names []string
	for _, it := range items {
		names = append(names, it.Name)
	}
	return 0, queryError{fmt.Errorf("no column of the result is called %q; they are %s", name, quoteAll(names))}
}

func quoteAll(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = fmt.Sprintf("%q", name)
	}
	return strings.Join(quoted, ", ")
}

// CheckSame returns an error unless the other plan computes what p does.
func (p *Plan) CheckSame(other *Plan) error {
	if p.String() != other.String() {
		return fmt.Errorf("it is of a different query: %s, not %s", other, p)
	}
	return nil
}
