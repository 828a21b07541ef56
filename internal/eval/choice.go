package eval

import "github.com/rowfold/rowfold/internal/syntax"

func callType(e *syntax.Expr) Type {
	f, _ := findFunction(e.Text)
	return f.gives
}

func (p *Program) branchesSeem(e *syntax.Expr) Type { return TypeOf(e) }
