// Package stat holds the statistics: what each one tallies of a group's rows, and
// how it is finished into a column.
//
// A statistic is a row in the table below and a file with its plan function. That
// function asks for the tallies that it reads, with [need], and returns a [Finisher].
// Nothing outside the table knows a statistic by its name.
package stat

import (
	"slices"
	"strings"
)

// A Statistic is a row of the table.
type Statistic struct {
	name, alias string
	// matches, if set, recognises a family of names, which name then only describes.
	matches func(name string) bool

	leastArgs, mostArgs int
	example             string // of its arguments, for messages

	Traits
	plan func(*call) Finisher
}

// Traits tell how a statistic is to be printed.
type Traits struct {
	Counts       bool // it is a whole number, whatever the input held
	Interpolates bool // it may have more decimals than any number that was read
	AcrossGroups bool // it has no tally, but is a group's part of a sum over the finished groups
	keepsPlaces  bool // it is shown with as many decimals as its argument was written with
}

var statistics = []Statistic{
	{name: "count", mostArgs: 1, example: "x", plan: count, Traits: Traits{Counts: true}},
	{name: "sum", leastArgs: 1, mostArgs: 1, example: "x", plan: sum, Traits: Traits{keepsPlaces: true}},
	{name: "min", leastArgs: 1, mostArgs: 1, example: "x", plan: least, Traits: Traits{keepsPlaces: true}},
	{name: "max", leastArgs: 1, mostArgs: 1, example: "x", plan: greatest, Traits: Traits{keepsPlaces: true}},
	{name: "mean", alias: "avg", leastArgs: 1, mostArgs: 1, example: "x", plan: mean, Traits: Traits{keepsPlaces: true}},
	{name: "stddev", leastArgs: 1, mostArgs: 1, example: "x", plan: stddev},
	{name: "median", leastArgs: 1, mostArgs: 1, example: "x", plan: median, Traits: Traits{Interpolates: true}},
	{name: "distinct", leastArgs: 1, mostArgs: 1, example: "x", plan: distinct, Traits: Traits{Counts: true}},
	{name: "share", leastArgs: 1, mostArgs: 1, example: "count", Traits: Traits{AcrossGroups: true}},
	{name: "p0 to p100", matches: isPercentile, leastArgs: 1, mostArgs: 1, example: "x", plan: percentile, Traits: Traits{Interpolates: true}},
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
	last := len(names) - 1
	return strings.Join(names[:last], ", ") + ", and " + names[last]
}
