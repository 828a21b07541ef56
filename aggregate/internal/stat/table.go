// Package stat holds the statistics: what each one tallies of a group's rows, and
// how it is finished into a column.
//
// A statistic is a row in the table below and a file with its plan function. That
// function asks for the tallies that it reads, with [need], and returns a [Finisher].
package stat

import (
	"iter"
	"slices"
	"strings"

	"github.com/rowfold/rowfold/aggregate/internal/syntax"
	"github.com/rowfold/rowfold/internal/blocks"
)

// A Statistic is a row of the table.
type Statistic struct {
	name, alias string
	// matches, if set, recognises a family of names, such as p99. Name is then only for messages.
	matches func(name string) bool

	leastArgs, mostArgs int
	example             string // of its arguments, for messages
	summary             string // for the help

	Traits
	plan  func(*call) Finisher
	check func(args []*syntax.Expr) (at *syntax.Expr, mistake string) // nil if any arguments will do

	// Derivation is set in place of plan if it has no tally, but is worked out from finished groups.
	Derivation blocks.Derivation
}

// Traits tell what a statistic can do. No other package tests a statistic's name.
type Traits struct {
	Counts       bool // it is a whole number, whatever the input held
	Adds         bool // its value for two groups together is the sum of theirs
	Least        bool // it is the low end of its argument's range
	Mean         bool // it is the mean within that range
	Greatest     bool // it is the high end
	Interpolates bool // it may have more decimals than any number that was read
	keepsPlaces  bool // it is shown with as many decimals as its argument was written with
}

// Count names the statistic that may be written with no brackets, and that a query has if it asks for none.
const Count = "count"

var statistics = []Statistic{
	{
		name: Count, mostArgs: 1, example: "x", plan: count, Traits: Traits{Adds: true, Counts: true},
		summary: "The rows. count(x) is those that have an x, or where x holds.",
	},
	{
		name: "sum", leastArgs: 1, mostArgs: 1, example: "x", plan: sum, Traits: Traits{Adds: true, keepsPlaces: true},
		summary: "The exact sum.",
	},
	{
		name: "min", leastArgs: 1, mostArgs: 1, example: "x", plan: least, Traits: Traits{Least: true, keepsPlaces: true},
		summary: "The least number or time.",
	},
	{
		name: "max", leastArgs: 1, mostArgs: 1, example: "x", plan: greatest, Traits: Traits{Greatest: true, keepsPlaces: true},
		summary: "The greatest number or time.",
	},
	{
		name: "mean", alias: "avg", leastArgs: 1, mostArgs: 1, example: "x", plan: mean, Traits: Traits{Mean: true, keepsPlaces: true},
		summary: "The mean. Of a condition, the share of rows where it holds.",
	},
	{
		name: "stddev", leastArgs: 1, mostArgs: 1, example: "x", plan: stddev,
		summary: "The sample standard deviation.",
	},
	{
		name: "median", leastArgs: 1, mostArgs: 1, example: "x", plan: median, Traits: Traits{Interpolates: true},
		summary: "The exact median.",
	},
	{
		name: "distinct", leastArgs: 1, mostArgs: 1, example: "x", plan: distinct, Traits: Traits{Counts: true},
		summary: "How many different values there are, exactly.",
	},
	{
		name: "share", leastArgs: 1, mostArgs: 1, example: "count", Traits: Traits{Adds: true}, Derivation: blocks.Sum,
		summary: "A statistic's part of its sum over all the groups.",
	},
	{
		name: "previous", leastArgs: 1, mostArgs: 2, example: "count, '7d'", Derivation: blocks.Earlier,
		summary: "A statistic so long before. Without a length, one bucket before.",
	},
	{
		name: "running", leastArgs: 1, mostArgs: 1, example: "count", Derivation: blocks.Running,
		summary: "A statistic's sum over the buckets so far.",
	},
	{
		name: "p0 to p100", matches: isPercentile, leastArgs: 1, mostArgs: 1, example: "x", plan: percentile, Traits: Traits{Interpolates: true},
		summary: "An exact percentile, such as p99.9(x).",
	},
	{
		name: "mode", leastArgs: 1, mostArgs: 1, example: "x", plan: mode,
		summary: "The commonest value, and the least of equals.",
	},
	{
		name: "first", leastArgs: 1, mostArgs: 2, example: "x, time", plan: first,
		summary: "x from the earliest row. Without a time, the first in the input.",
	},
	{
		name: "last", leastArgs: 1, mostArgs: 2, example: "x, time", plan: last,
		summary: "x from the latest row. Without a time, the last in the input.",
	},
	{
		name: "arg_min", leastArgs: 2, mostArgs: 2, example: "x, by", plan: first,
		summary: "x from the row with the least by.",
	},
	{
		name: "arg_max", leastArgs: 2, mostArgs: 2, example: "x, by", plan: argMax,
		summary: "x from the row with the greatest by.",
	},
	{
		name: "rate", leastArgs: 2, mostArgs: 2, example: "counter, time", plan: rate,
		summary: "The rise per second, where a fall is a restart from zero.",
	},
	{
		name: "profile", leastArgs: 2, mostArgs: 2, example: "x, 'kind'", plan: profile, check: checkProfile,
		summary: "The kind, present, min, max, mean, distinct or commonest of any values, in little memory.",
	},
}

// Find returns the statistic that is called so, in lower case.
func Find(name string) (Statistic, bool) {
	i := slices.IndexFunc(statistics, func(s Statistic) bool {
		if s.matches != nil {
			return s.matches(name)
		}
		return name == s.name || name == s.alias && name != ""
	})
	if i < 0 {
		return Statistic{}, false
	}
	return statistics[i], true
}

// Names lists the statistics, for messages.
func Names() string {
	var names []string
	for _, s := range statistics {
		names = append(names, s.name)
	}
	end := len(names) - 1
	return strings.Join(names[:end], ", ") + " and " + names[end]
}

// Help lists how each statistic is written, and what it gives.
func Help() iter.Seq2[string, string] {
	return func(yield func(usage, summary string) bool) {
		for _, s := range statistics {
			if !yield(s.usage(), s.summary) {
				return
			}
		}
		yield("STAT filter (where CONDITION)", "Any statistic, over only the rows where the condition holds.")
	}
}

func (s Statistic) usage() string {
	switch args := "(" + s.example + ")"; {
	case s.leastArgs == 0:
		return s.name
	case s.matches != nil:
		return strings.Replace(s.name, " ", args+" ", 1) + args
	case s.alias != "":
		return s.name + args + ", " + s.alias + args
	default:
		return s.name + args
	}
}
