package result

import (
	"iter"

	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/field"
)

// A Formula is an expression whose fields are slots, by their positions from 1.
type Formula struct {
	*syntax.Expr
	Source string
}

func slotExpr(slot, pos int) *syntax.Expr {
	return &syntax.Expr{Op: syntax.Field, Field: field.Field{Position: slot + 1}, Pos: pos}
}

// slotOf returns the slot that e is, or -1 if it is anything else.
func slotOf(e *syntax.Expr) int {
	if e.Op != syntax.Field {
		return -1
	}
	return e.Field.Position - 1
}

// slotsOf yields the slots that e reads, with any repeats.
func slotsOf(e *syntax.Expr) iter.Seq[int] {
	return func(yield func(int) bool) { eachSlot(e, yield) }
}

func eachSlot(e *syntax.Expr, yield func(int) bool) bool {
	for _, arg := range e.Args {
		if !eachSlot(arg, yield) {
			return false
		}
	}
	return slotOf(e) < 0 || yield(slotOf(e))
}

// size counts the operators and operands of e.
func size(e *syntax.Expr) int {
	n := 1
	for _, arg := range e.Args {
		n += size(arg)
	}
	return n
}

// mapArgs returns a copy of e with each argument replaced.
func mapArgs(e *syntax.Expr, replace func(*syntax.Expr) *syntax.Expr) *syntax.Expr {
	mapped := *e
	mapped.Args = make([]*syntax.Expr, len(e.Args))
	for i, arg := range e.Args {
		mapped.Args[i] = replace(arg)
	}
	return &mapped
}

func operation(op syntax.Op, pos int, args ...*syntax.Expr) *syntax.Expr {
	return &syntax.Expr{Op: op, Args: args, Pos: pos}
}
