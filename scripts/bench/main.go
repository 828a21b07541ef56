// Command bench races rowfold against its peers and prints a Markdown table.
//
//	go run ./scripts/bench                      the main suite
//	go run ./scripts/bench -suite shapes        inputs off the tuned path
//	go run ./scripts/bench -kernel avx2         the AVX2 kernel too, in the same rounds
//	go run ./scripts/bench -only csv -scale 0.1 a quick look
//	go run ./scripts/bench -chart speed.svg     draw the saved results
//
// Whole processes are timed, in turns, and their answers are compared. A ratio
// is the median of the round-by-round ratios. The peers' commands come from
// PEER_C, PEER_GO, PEER_DUCKDB, PEER_PYTHON (with Polars) and PEER_PARALLEL,
// or else from PATH. Two more are optional: PEER_SKETCH, a bare AVX2 loop over
// the challenge, and PEER_ROWFOLD, an earlier release. Inputs are generated on first use, and kept.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/google/renameio/v2"

	"github.com/rowfold/rowfold/internal/kernel"
)

type settings struct {
	rowfold, dir             string
	suite, only              string
	stations413, stations10k string
	chart                    string
	scale                    float64
	rounds                   int
	once                     time.Duration
	kernel                   kernel.Kernel
	inflate                  string
	generate, saved          bool
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("bench: ")
	var s settings
	flag.StringVar(&s.rowfold, "rowfold", "bin/rowfold", "the `binary` to race")
	flag.StringVar(&s.dir, "dir", ".cache/bench", "the `directory` for inputs and results")
	flag.StringVar(&s.suite, "suite", "", "`names` with commas between: main, shapes, functions, statistics, shaping, formats, compressed, growth, spill or all (default main, or all with -only)")
	flag.StringVar(&s.only, "only", "", "run the workloads whose suite/name matches this `regexp`")
	flag.StringVar(&s.stations413, "stations-413", "", "a `file` of name;mean lines to replace the 413 built-in names")
	flag.StringVar(&s.stations10k, "stations-10k", "", "a `file` of name;mean lines to replace the 10,000 built-in names")
	flag.StringVar(&s.chart, "chart", "", "only draw the saved results into this SVG `file`")
	flag.Float64Var(&s.scale, "scale", 1, "multiply row counts by this")
	flag.IntVar(&s.rounds, "rounds", 5, "timed rounds, after one that warms up and checks the answers")
	flag.DurationVar(&s.once, "once", 10*time.Second, "a program whose first run takes longer than this is not run again")
	flag.TextVar(&s.kernel, "kernel", kernel.Auto, "also time rowfold on this `kernel`, where a workload has none of its own")
	flag.StringVar(&s.inflate, "inflate", "", "only unpack this gzip `file`, as the yardstick of the gzip workload")
	flag.BoolVar(&s.generate, "generate", false, "only generate the inputs")
	flag.BoolVar(&s.saved, "saved", false, "only print the saved results")
	flag.Parse()
	if flag.NArg() > 0 {
		log.Fatalf("unexpected argument %q: pick workloads with -suite or -only", flag.Arg(0))
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := s.run(ctx)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func (s settings) run(ctx context.Context) error {
	if s.inflate != "" {
		return inflate(s.inflate)
	}
	if s.rounds < 1 || !(s.scale > 0) {
		return errors.New("-rounds and -scale must be above zero")
	}
	chosen, err := s.choose()
	if err != nil {
		return err
	}
	// Each scale has its own file, so a quick look never replaces a full run.
	savedPath := filepath.Join(s.dir, fmt.Sprintf("results-scale-%g.json", s.scale))
	saved, err := loadResults(savedPath)
	if err != nil {
		return err
	}
	if !s.saved && s.chart == "" {
		return s.raceAll(ctx, chosen, saved, savedPath)
	}

	results := saved.of(chosen)
	switch {
	case len(results) == 0:
		return fmt.Errorf("%s holds no results for these workloads: run them first", savedPath)
	case s.chart != "":
		return renameio.WriteFile(s.chart, drawChart(results), 0o644)
	}
	printTables(os.Stdout, results)
	return nil
}

func (s settings) choose() ([]workload, error) {
	only, err := regexp.Compile(s.only)
	if err != nil {
		return nil, fmt.Errorf("-only: %w", err)
	}
	suite := s.suite
	if suite == "" && s.only == "" {
		suite = "main"
	}
	chosen := slices.DeleteFunc(workloads(s.stations413, s.stations10k), func(w workload) bool {
		inSuite := suite == "" || suite == "all" || slices.Contains(strings.Split(suite, ","), w.suite)
		return !inSuite || !only.MatchString(w.id())
	})
	if len(chosen) == 0 {
		return nil, fmt.Errorf("no workload matches -suite %q -only %q", s.suite, s.only)
	}
	return chosen, nil
}

// raceAll runs every workload, even after one fails, and saves as it goes.
func (s settings) raceAll(ctx context.Context, chosen []workload, saved resultSet, savedPath string) error {
	rowfold, err := locate(s.rowfold)
	if err != nil {
		return fmt.Errorf("%w: run make build first", err)
	}
	inputs := store{dir: s.dir, scale: s.scale, rowfold: rowfold}
	if err := inputs.generateAll(ctx, chosen); err != nil || s.generate {
		return err
	}
	if err := adoptOrphans(); err != nil {
		return err
	}
	if _, err := s.kernel.Resolve(); err != nil {
		return err
	}
	log.Print(describeMachine())
	t := track{store: inputs, rounds: s.rounds, once: s.once, kernel: s.kernel, peers: findPeers(ctx, chosen)}

	var failures []error
	for _, w := range chosen {
		if _, err := w.kernel.Resolve(); err != nil {
			log.Printf("%s: skipped: %v", w.id(), err)
			continue
		}
		r, err := t.race(ctx, w)
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case err != nil:
			log.Printf("%s: failed", w.id())
			failures = append(failures, fmt.Errorf("%s: %w", w.id(), err))
			delete(saved, w.id())
		default:
			log.Printf("%s: %s", w.id(), r.summary())
			saved[w.id()] = r
		}
		if err := saved.save(savedPath); err != nil {
			return err
		}
	}
	printTables(os.Stdout, saved.of(chosen))
	return errors.Join(failures...)
}
