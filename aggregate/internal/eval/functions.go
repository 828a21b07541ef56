package eval

import (
	"iter"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/rowfold/rowfold/aggregate/decimal"
	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/blocks"
	"github.com/rowfold/rowfold/internal/value"
)

// A function is a row of the table below. It is compiled by whichever of texts, numbers
// and instants it has, and that is the type that it gives. One that has branches instead
// is a [choice]. Other packages learn what it can do from traits.go, never from its name.
type function struct {
	name, usage      string
	minArgs, maxArgs int

	texts    func(*Program, *syntax.Expr) Texts
	numbers  func(*Program, *syntax.Expr) Numbers
	instants func(*Program, *syntax.Expr) Instants
	branches func(*syntax.Expr) choice

	// intervals is set if it puts values into intervals, and edges then lists those.
	intervals Intervals
	edges     func(e *syntax.Expr, zone *time.Location, present []decimal.Decimal) (iter.Seq[decimal.Decimal], error)

	edits       bool // it gives its first argument changed, so is absent only where that is; see [Program.absent]
	cutsWords   bool // it gives some letters of a word, which are no word themselves
	measures    bool // it gives a number that depends on how its argument is spelled
	rounds      bool // it gives an exact number even of an inexact one
	converts    bool // it gives the value that its first argument stands for, as another type
	keepsRatios bool // of a quotient, it is the quotient of itself of each side
	givesLevels bool // it gives the usual word for a level
	insertsLast bool // its last argument is text that it puts into its result
	timeFormat  bool // its second argument, if it has one, is a format of times

	recase func(string) string // what it does to a word, if it only changes the case of letters

	unit value.Kind // what its number measures, so that it compares with quoted text of that kind
}

// The functions that the compiler itself writes calls of.
const (
	timeFunction         = "time"
	millisecondsFunction = "ms"
	sizeFunction         = "size"
	ifFunction           = "if"
)

// functions is filled in by init, as its entries lead back to it.
var functions []function

func init() {
	type p = Program
	functions = []function{
		{name: "abs", usage: "abs(number)", minArgs: 1, maxArgs: 1, numbers: (*p).abs, keepsRatios: true},
		{name: "bin", usage: "bin(number, 50)", minArgs: 2, maxArgs: 2, numbers: (*p).bin, rounds: true, intervals: EqualBins, edges: binEdges},
		{name: "bucket", usage: "bucket(time, '5m')", minArgs: 2, maxArgs: 2, instants: (*p).bucket, intervals: TimeBuckets, edges: bucketEdges},
		{name: "coalesce", usage: "coalesce(value, otherwise, ...)", minArgs: 1, maxArgs: math.MaxInt, branches: coalesceBranches},
		{name: "extract", usage: "extract(text, 'REGEXP')", minArgs: 2, maxArgs: 2, texts: (*p).extract},
		{name: "floor", usage: "floor(number)", minArgs: 1, maxArgs: 1, numbers: (*p).floor, rounds: true},
		{name: ifFunction, usage: "if(condition, value, otherwise)", minArgs: 3, maxArgs: 3, branches: ifBranches},
		{name: "kv", usage: "kv(text, 'NAME')", minArgs: 2, maxArgs: 2, texts: (*p).kv},
		{name: "length", usage: "length(text)", minArgs: 1, maxArgs: 1, numbers: (*p).length, measures: true},
		{name: "logbin", usage: "logbin(number)", minArgs: 1, maxArgs: 1, numbers: (*p).logbin, rounds: true, intervals: LogBins, edges: logbinEdges},
		{name: "level", usage: "level(text)", minArgs: 1, maxArgs: 1, texts: (*p).level, givesLevels: true},
		{name: "lower", usage: "lower(text)", minArgs: 1, maxArgs: 1, texts: (*p).lower, edits: true, recase: strings.ToLower},
		{name: millisecondsFunction, usage: "ms(duration)", minArgs: 1, maxArgs: 1, numbers: (*p).milliseconds, converts: true, unit: value.Duration},
		{name: "param", usage: "param(url, 'NAME')", minArgs: 2, maxArgs: 2, texts: (*p).param},
		{name: "replace", usage: "replace(text, 'REGEXP', 'WITH')", minArgs: 3, maxArgs: 3, texts: (*p).replace, edits: true, insertsLast: true},
		{name: "round", usage: "round(number) or round(number, 2)", minArgs: 1, maxArgs: 2, numbers: (*p).round, rounds: true},
		{name: "route", usage: "route(path)", minArgs: 1, maxArgs: 1, texts: (*p).route, edits: true},
		{name: sizeFunction, usage: "size(text)", minArgs: 1, maxArgs: 1, numbers: (*p).size, converts: true, unit: value.Size},
		{name: "split", usage: "split(text, '/', 2)", minArgs: 3, maxArgs: 3, texts: (*p).split, edits: true},
		{name: "strftime", usage: "strftime(time, '%H:%M')", minArgs: 2, maxArgs: 2, texts: (*p).strftime, timeFormat: true},
		{name: "subnet", usage: "subnet(ip, 24) or subnet(ip, 24, 64)", minArgs: 2, maxArgs: 3, texts: (*p).subnet},
		{name: "substr", usage: "substr(text, from) or substr(text, from, count)", minArgs: 2, maxArgs: 3, texts: (*p).substr, edits: true, cutsWords: true},
		{name: blocks.TemplateFunc, usage: "template(message)", minArgs: 1, maxArgs: 1, texts: (*p).template, edits: true},
		{name: timeFunction, usage: "time(text) or time(text, '%d/%m/%Y')", minArgs: 1, maxArgs: 2, instants: (*p).parseTime, converts: true, timeFormat: true},
		{name: "trim", usage: "trim(text) or trim(text, 'CHARACTERS')", minArgs: 1, maxArgs: 2, texts: (*p).trim, edits: true},
		{name: "upper", usage: "upper(text)", minArgs: 1, maxArgs: 1, texts: (*p).upper, edits: true, recase: strings.ToUpper},
	}
}

// Help lists each function's name, and how it is written.
func Help() iter.Seq2[string, string] {
	return func(yield func(name, usage string) bool) {
		for _, f := range functions {
			if !yield(f.name, f.usage) {
				return
			}
		}
	}
}

// Names lists the functions, for messages and the help.
func Names() string {
	var names []string
	for _, f := range functions {
		names = append(names, f.name)
	}
	return strings.Join(names, ", ")
}

func findFunction(name string) (function, bool) {
	if i := slices.IndexFunc(functions, func(f function) bool { return f.name == name }); i >= 0 {
		return functions[i], true
	}
	return function{}, false
}

// IsFunction says whether a function of rows has this name.
func IsFunction(name string) bool {
	_, ok := findFunction(name)
	return ok
}

// called returns the function that e calls, if e is a call with the right number of arguments.
func called(e *syntax.Expr) (f function, ok bool) {
	if e.Op == syntax.Call {
		f, ok = findFunction(e.Text)
	}
	return f, ok && f.minArgs <= len(e.Args) && len(e.Args) <= f.maxArgs
}

func callType(e *syntax.Expr) Type {
	switch f, ok := called(e); {
	case f.numbers != nil:
		return Number
	case f.instants != nil:
		return Time
	case f.branches != nil && ok:
		return f.branches(e).gives()
	}
	return Text
}

// function checks a call.
func (p *Program) function(e *syntax.Expr) (function, bool) {
	f, ok := called(e)
	if f.name == "" {
		p.Fail(e, "%s is not a function of a row; those are %s", e.Text, Names())
	} else if !ok {
		p.Fail(e, "%s is written %s", f.name, f.usage)
	}
	return f, ok
}

// setting builds something from an argument that must be a quoted string.
func setting[T any](p *Program, e *syntax.Expr, build func(string) (T, error)) T {
	if e.Op != syntax.Text {
		p.Fail(e, "this must be text in 'single quotes'")
	}
	built, err := build(e.Text)
	if err != nil {
		p.Fail(e, "%v", err)
	}
	return built
}

// writtenNumber returns the value of a number that is written out, with any sign.
func writtenNumber(e *syntax.Expr) (d decimal.Decimal, ok bool) {
	if e.Op == syntax.Neg {
		d, ok = writtenNumber(e.Args[0])
		return d.Neg(), ok
	}
	d, err := decimal.Parse([]byte(e.Text), 0)
	return d, err == nil && e.Op == syntax.Number
}

// wholeSetting reads an argument that must be a whole number, written out and within bounds.
func (p *Program) wholeSetting(e *syntax.Expr, least, most int) int {
	d, isWritten := writtenNumber(e)
	n, isWhole := d.Scaled(0)
	if !isWritten || !isWhole || n < int64(least) || n > int64(most) {
		p.Fail(e, "this must be a whole number from %d to %d", least, most)
		return 0
	}
	return int(n)
}
