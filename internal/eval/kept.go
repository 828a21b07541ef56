package eval

import "github.com/rowfold/rowfold/internal/syntax"

// MarksOf says which decimal marks are known to be in use in the cells of e. It is for
// a caller that keeps them as text, and reads them later.
func (p *Program) MarksOf(e *syntax.Expr) (point, comma bool) {
	mark := p.markOf(e)
	return mark == '.' || mark == ',' && p.TypedNumbers, mark == ','
}
