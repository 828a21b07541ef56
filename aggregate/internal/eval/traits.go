package eval

import "github.com/rowfold/rowfold/aggregate/internal/syntax"

// This file answers what an expression's outermost function can do, from the table of functions.

// functionOf returns the row of the function that e calls, or an empty row.
func functionOf(e *syntax.Expr) function {
	f, _ := called(e)
	return f
}

func callOf(name string, arg *syntax.Expr) *syntax.Expr {
	return &syntax.Expr{Op: syntax.Call, Text: name, Args: []*syntax.Expr{arg}, Pos: arg.Pos}
}

// AsTime returns an expression that reads e as a time.
func AsTime(e *syntax.Expr) *syntax.Expr { return callOf(timeFunction, e) }

// IsChoice says whether e gives one of its arguments, as if and coalesce do.
func IsChoice(e *syntax.Expr) bool { return functionOf(e).branches != nil }

// Rounds says whether e gives an exact number even when its argument is inexact.
func Rounds(e *syntax.Expr) bool { return functionOf(e).rounds }

// ReadsSpelling says whether e depends on the characters of its first argument,
// and not on the number or time that they stand for.
func ReadsSpelling(e *syntax.Expr) bool {
	f := functionOf(e)
	return f.texts != nil || f.measures
}

// Unconverted returns e without the calls round it that only change its type, such as time and ms.
func Unconverted(e *syntax.Expr) *syntax.Expr {
	for functionOf(e).converts && len(e.Args) > 0 {
		e = e.Args[0]
	}
	return e
}

// ReadsTimeByFormat says whether e parses times by a format that the query gives.
func ReadsTimeByFormat(e *syntax.Expr) bool {
	f := functionOf(e)
	return f.timeFormat && f.instants != nil && len(e.Args) > 1
}

// WritesTimeAs returns the format in which e writes a time as text, if it does.
func WritesTimeAs(e *syntax.Expr) (format string, ok bool) {
	if f := functionOf(e); f.timeFormat && f.texts != nil && len(e.Args) > 1 {
		return e.Args[1].Text, true
	}
	return "", false
}
