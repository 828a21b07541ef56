// Command bench races rowfold against its peers and prints Markdown tables.
//
//	go run ./scripts/bench                          every row of workloads.go
//	go run ./scripts/bench -only csv -scale 0.1     a quick look
//	go run ./scripts/bench -kernel avx2 -rounds 9   as on a processor without AVX-512
//	go run ./scripts/bench -against OLD -with none  against another rowfold alone
//
// Whole processes are timed, in turns, and their answers are compared. A ratio
// is the median of the round-by-round ratios. peers.go names the environment
// variables that hold the peers' commands. Inputs are generated on first use, and kept.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"syscall"

	"github.com/rowfold/rowfold/worker"
)

type settings struct {
	store
	against, kernel, chart string
	only, with             regexp.Regexp
	rounds                 int
	generateOnly           bool
	kernels                []string // those that can run here, the fastest first
}

func main() {
	worker.Main()
	log.SetFlags(0)
	log.SetPrefix("bench: ")
	if len(os.Args) > 1 && libraryCalls[os.Args[1]] != nil {
		if err := callLibrary(os.Args[1], os.Args[2:]); err != nil {
			log.Fatal(err)
		}
		return
	}

	var s settings
	all := regexp.MustCompile("")
	flag.StringVar(&s.rowfold, "rowfold", "bin/rowfold", "the `binary` to race")
	flag.StringVar(&s.against, "against", "", "another rowfold `binary` to race it against, such as the last release")
	flag.TextVar(&s.only, "only", all, "run only the workloads whose name matches this `regexp`")
	flag.TextVar(&s.with, "with", all, "run only the peers and library calls whose name matches this `regexp`")
	flag.IntVar(&s.rounds, "rounds", 5, "timed rounds, after one that warms up and checks the answers")
	flag.StringVar(&s.kernel, "kernel", "", "rowfold's `kernel`, where a workload names none")
	flag.Float64Var(&s.scale, "scale", 1, "multiply row counts by this")
	flag.StringVar(&s.dir, "dir", ".cache/bench", "the `directory` for inputs")
	flag.StringVar(&s.stations, "stations", "", "a `directory` whose stations-413.txt and stations-10k.txt replace rowfold's own names")
	flag.StringVar(&s.chart, "chart", "", "also draw the ratios into this SVG `file`")
	flag.BoolVar(&s.generateOnly, "generate", false, "only generate the inputs")
	flag.Parse()
	if flag.NArg() > 0 {
		log.Fatalf("unexpected argument %q: pick workloads with -only", flag.Arg(0))
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := s.run(ctx)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

// run races every chosen workload, even after one fails.
func (s *settings) run(ctx context.Context) (err error) {
	chosen := slices.DeleteFunc(slices.Clone(workloads), func(w workload) bool { return !s.only.MatchString(w.name) })
	switch {
	case s.rounds < 1 || !(s.scale > 0):
		return errors.New("-rounds and -scale must be above zero")
	case len(chosen) == 0:
		return fmt.Errorf("no workload matches %q: scripts/bench/workloads.go lists them", &s.only)
	}
	if s.rowfold, err = locate(s.rowfold); err != nil {
		return fmt.Errorf("%w: run make build first", err)
	}
	if s.against != "" {
		if s.against, err = locate(s.against); err != nil {
			return err
		}
	}
	if err := s.generateAll(ctx, chosen); err != nil || s.generateOnly {
		return err
	}
	if err := adoptOrphans(); err != nil {
		return err
	}

	if s.kernels = usableKernels(ctx, s.rowfold); len(s.kernels) == 0 {
		return fmt.Errorf("%s fails on one row of the challenge", s.rowfold)
	}
	installed := findPeers(ctx, chosen, &s.with)
	var results []result
	var failures []error
	for _, w := range chosen {
		if w.kernel != "" && !slices.Contains(s.kernels, w.kernel) {
			log.Printf("%s: skipped: rowfold cannot run the %s kernel here", w.name, w.kernel)
			continue
		}
		r, err := s.race(ctx, w, s.entrants(w, installed))
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err != nil {
			log.Printf("%s: failed", w.name)
			failures = append(failures, fmt.Errorf("%s: %w", w.name, err))
			continue
		}
		log.Printf("%s: %s", w.name, r.summary())
		results = append(results, r)
	}
	printTables(os.Stdout, results)
	if s.chart != "" {
		failures = append(failures, os.WriteFile(s.chart, drawChart(results), 0o644))
	}
	return errors.Join(failures...)
}
