// Command bench races rowfold against its peers and prints a Markdown table.
//
//	go run ./scripts/bench                          every row of workloads.go
//	go run ./scripts/bench -only csv -scale 0.1     a quick look
//	go run ./scripts/bench -kernel auto,avx2        also as on a processor without AVX-512
//	go run ./scripts/bench -against OLD -with none  against another rowfold alone
//
// Whole processes are timed, in turns, and their answers are compared. A ratio
// is the median of the round-by-round ratios. peers.go names the environment
// variables that hold the peers' commands. Inputs are generated on first use, and kept.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"slices"

	"github.com/rowfold/rowfold/worker"
)

type settings struct {
	store
	against, kernels, chart string
	only, with              regexp.Regexp
	rounds                  int
}

func main() {
	worker.Main()
	log.SetFlags(0)
	log.SetPrefix("bench: ")
	var s settings
	all := regexp.MustCompile("")
	flag.StringVar(&s.rowfold, "rowfold", "bin/rowfold", "the `binary` to race")
	flag.StringVar(&s.against, "against", "", "another rowfold `binary` to race it against, such as the last release")
	flag.TextVar(&s.only, "only", all, "run only the workloads whose name matches this `regexp`")
	flag.TextVar(&s.with, "with", all, "run only the peers and library calls whose name matches this `regexp`")
	flag.IntVar(&s.rounds, "rounds", 5, "timed rounds, after one that warms up and checks the answers")
	flag.StringVar(&s.kernels, "kernel", "auto", "rowfold's `kernel`, where a workload names none; each further one, after a comma, gets a column")
	flag.Float64Var(&s.scale, "scale", 1, "multiply row counts by this")
	flag.StringVar(&s.dir, "dir", ".cache/bench", "the `directory` for inputs")
	flag.StringVar(&s.stations, "stations", "", "a `directory` whose stations-413.txt and stations-10k.txt replace rowfold's own names")
	flag.StringVar(&s.chart, "chart", "", "also draw the ratios into this SVG `file`")
	flag.Parse()

	var err error
	switch {
	case flag.NArg() == 0:
		err = s.run()
	case flag.Arg(0) == runCall || flag.Arg(0) == foldCall:
		err = callLibrary(flag.Arg(0), flag.Args()[1:])
	default:
		err = fmt.Errorf("unexpected argument %q: pick workloads with -only", flag.Arg(0))
	}
	if err != nil {
		log.Fatal(err)
	}
}

// run races every chosen workload, even after one fails.
func (s *settings) run() (err error) {
	chosen := slices.DeleteFunc(slices.Clone(workloads), func(w workload) bool { return !s.only.MatchString(w.name) })
	if len(chosen) == 0 || s.rounds < 1 || !(s.scale > 0) {
		return errors.New("nothing to time: -only must match a name in workloads.go, and -rounds and -scale be above zero")
	}
	if s.rowfold, err = locate(s.rowfold); err == nil && s.against != "" {
		s.against, err = locate(s.against)
	}
	if err := errors.Join(err, os.MkdirAll(s.dir, 0o755)); err != nil {
		return err
	}

	installed := findPeers(chosen, &s.with)
	var results []result
	var failures []error
	for _, w := range chosen {
		if _, err := (command{words: []string{s.rowfold, "--kernel", w.kernel, os.DevNull}}).run(false); w.kernel != "" && err != nil {
			log.Printf("%s: skipped: %v", w.name, err)
		} else if r, err := s.race(w, s.entrants(w, installed)); err != nil {
			log.Printf("%s: failed", w.name)
			failures = append(failures, fmt.Errorf("%s: %w", w.name, err))
		} else {
			log.Printf("%s:%s", w.name, r.summary())
			results = append(results, r)
		}
	}
	printTable(os.Stdout, results)
	if s.chart != "" {
		failures = append(failures, os.WriteFile(s.chart, drawChart(results), 0o644))
	}
	return errors.Join(failures...)
}
