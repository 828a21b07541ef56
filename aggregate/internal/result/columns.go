package result

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rowfold/rowfold/aggregate/internal/stat"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/blocks"
)

// Columns implements [blocks.Plan].
func (p *Plan) Columns() []blocks.Column { return slices.Clone(p.columns) }

func describe(keys, stats []Item) (columns []blocks.Column) {
	for i, it := range slices.Concat(keys, stats) {
		column, e := blocks.Column{Name: it.Name, Key: i < len(keys), Expr: it.Expr.String()}, it.Expr
		for e.Op == syntax.Filter {
			e = e.Args[0]
		}
		if e.Op == syntax.Call {
			column.Func = e.Text
		} else if e.Op == syntax.Field && !column.Key {
			column.Func = strings.ToLower(e.String())
		}
		columns = append(columns, column)
	}
	return columns
}

// FindColumn implements [blocks.Plan]. Letter case and spacing do not matter.
func (*Plan) FindColumn(columns []blocks.Column, name string) (int, error) {
	if i := findName(columns, name); i >= 0 {
		return i, nil
	}
	if number, err := strconv.Atoi(name); err == nil && 1 <= number && number <= len(columns) {
		return number - 1, nil
	}
	if e, err := syntax.ParseExpr(name); err == nil {
		if i := findExpr(columns, e); i >= 0 {
			return i, nil
		}
		if _, known := stat.Find(e.Text); known && e.Op == syntax.Call {
			return 0, fmt.Errorf("%w. --stat adds one", noSuchColumn(columns, name))
		}
	}
	return 0, noSuchColumn(columns, name)
}

func findName(columns []blocks.Column, name string) int {
	if i := slices.IndexFunc(columns, func(c blocks.Column) bool { return c.Name == name }); i >= 0 {
		return i
	}
	return slices.IndexFunc(columns, func(c blocks.Column) bool { return strings.EqualFold(c.Name, name) })
}

func findExpr(columns []blocks.Column, e *syntax.Expr) int {
	text := e.String()
	name := text
	if e.Op == syntax.Field && len(e.Field.Path) == 1 {
		name = e.Field.Path[0].Name
	}
	if i := findName(columns, name); i >= 0 && (e.Op == syntax.Field || columns[i].Name == name) {
		return i
	}
	if i := slices.IndexFunc(columns, func(c blocks.Column) bool { return c.Expr == text }); i >= 0 {
		return i
	}
	// Letter case matters in quoted text, though not in the names of fields.
	return slices.IndexFunc(columns, func(c blocks.Column) bool {
		return !strings.Contains(text, "'") && strings.EqualFold(c.Expr, text)
	})
}

func noSuchColumn(columns []blocks.Column, name string) error {
	const most = 40
	var names []string
	for _, c := range columns[:min(len(columns), most)] {
		names = append(names, strconv.Quote(c.Name))
	}
	if len(columns) > most {
		names = append(names, fmt.Sprintf("and %d more", len(columns)-most))
	}
	return fmt.Errorf("no column of the result is called %q; they are %s", name, strings.Join(names, ", "))
}
