package main

import (
	"slices"

	"github.com/rowfold/rowfold/internal/kernel"
)

// A workload is one question about one input, put to rowfold and its rivals.
type workload struct {
	suite, name, title string

	input  input
	args   []string      // for rowfold; the input follows, or replaces FILE
	lookup *input        // a second input, which replaces LOOKUP
	kernel kernel.Kernel // Auto leaves the choice to rowfold and to -kernel
	rivals []rival
	target float64 // the ratio to reach against the fastest rival

	yardsticks []yardstick

	// base, if set, is a plainer or smaller input that rowfold also runs on.
	base *input
	// check, if set, judges rowfold's answer for an input of so many rows.
	check func(answer []byte, rows int64) error

	stdin bool // the input arrives through a pipe
	cold  bool // the input is dropped from the page cache before each run
	tally bool // the answer is the sum of the lines printed
}

func (w workload) id() string { return w.suite + "/" + w.name }

// A yardstick is timed in every round against a target of its own. It need not
// answer the question, so what it prints is not compared.
type yardstick struct {
	rival
	target float64
}

// workloads lists them all. The two files, if not empty, hold station names.
func workloads(stations413, stations10k string) []workload {
	keys413 := challenge(413, stations413, 200e6)
	keys10k := challenge(10_000, stations10k, 200e6)

	var all []workload
	add := func(suite string, lists ...[]workload) {
		for _, w := range slices.Concat(lists...) {
			w.suite = suite
			all = append(all, w)
		}
	}
	add("main", challengeWorkloads(keys413, keys10k), tableWorkloads(), manyKeysWorkloads(), logWorkloads(), otherWorkloads())
	add("shapes", shapesSuite(keys413.withRows(20e6)))
	add("functions", functionsSuite())
	add("statistics", statisticsSuite())
	add("shaping", shapingSuite())
	add("formats", formatsSuite())
	add("compressed", compressedSuite())
	add("growth", growthSuite(keys413))
	add("spill", spillSuite())
	return all
}

func query(by, stat string, more ...string) []string {
	return append([]string{"--by", by, "--stat", stat}, more...)
}
