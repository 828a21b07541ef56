package eval

import (
	"strings"

	"github.com/rowfold/rowfold/aggregate/internal/syntax"
)

// A Type is what an expression gives.
type Type uint8

// The types. A field is Text, which is read as a number or a time where one is wanted.
const (
	Text Type = iota
	Number
	Time
	Condition
)

func (t Type) String() string { return [...]string{"text", "number", "time", "condition"}[t] }

// TypeOf returns the type of e.
func TypeOf(e *syntax.Expr) Type {
	switch e.Op {
	case syntax.Field, syntax.Text, syntax.Null, syntax.Concat:
		return Text
	case syntax.Number, syntax.Neg, syntax.Add, syntax.Sub, syntax.Mul, syntax.Div:
		return Number
	case syntax.Call:
		return callType(e)
	}
	return Condition
}

// literal returns the text of a quoted string, or of a bare true or false.
func literal(e *syntax.Expr) (text string, ok bool) {
	if e.Op == syntax.Field && len(e.Field.Path) == 1 {
		word := strings.ToLower(e.Field.Path[0].Name)
		return word, word == "true" || word == "false"
	}
	return e.Text, e.Op == syntax.Text
}
