// Command count says how many arm64 instructions a worker runs for each row, on the
// portable kernel and on NEON. It needs Linux and qemu-aarch64, but no Arm processor.
//
//	go run ./scripts/count measurements.txt
//	go run ./scripts/count -functions 10 metrics.csv --by host --stat 'mean(latency)'
//	scripts/count/all.sh    the published counts
//
// Each kernel reads the file's first lines twice: those to skip, and then those and
// the ones to count. The difference leaves out start-up and the learning of the keys.
// Go's scheduler and collector are left out too. Instructions differ in cost, so a
// count is no promise of time on real hardware.
package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"os/signal"
	"path"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/rowfold/rowfold/internal/kernel"
)

type settings struct {
	skip, rows, functions int
	input                 string
	query                 []string // flags for rowfold
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("count: ")
	var s settings
	flag.IntVar(&s.skip, "skip", 40_000, "`lines` to read before counting; the dense table needs 16 or more for each key")
	flag.IntVar(&s.rows, "rows", 40_000, "`lines` to count")
	flag.IntVar(&s.functions, "functions", 0, "also list so `many` of the functions that run the most instructions")
	flag.Parse()
	if flag.NArg() == 0 || s.skip < 1 || s.rows < 1 || s.functions < 0 {
		log.Fatal("usage: count [-skip N] [-rows N] [-functions N] FILE [flags for rowfold]")
	}
	s.input, s.query = flag.Arg(0), flag.Args()[1:]

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := s.run(ctx)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func (s settings) run(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "count")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	ext := filepath.Ext(s.input)
	rowfold, shorter, longer := filepath.Join(dir, "rowfold"), filepath.Join(dir, "shorter"+ext), filepath.Join(dir, "longer"+ext)
	err = errors.Join(build(ctx, rowfold), copyLines(shorter, s.input, s.skip), copyLines(longer, s.input, s.skip+s.rows))
	if err != nil {
		return err
	}

	var answers [2][]byte
	var added [2]profile
	kernels := [2]kernel.Kernel{kernel.Portable, kernel.NEON}
	for i, k := range kernels {
		args := append([]string{"--kernel", k.String()}, s.query...)
		_, before, err := trace(ctx, rowfold, shorter, args)
		if err != nil {
			return err
		}
		answers[i], added[i], err = trace(ctx, rowfold, longer, args)
		if err != nil {
			return err
		}
		added[i].subtract(before)
		added[i].dropRuntime()
	}
	if !bytes.Equal(answers[0], answers[1]) {
		return errors.New("the kernels gave different answers")
	}

	portable, neon := s.perRow(added[0].total()), s.perRow(added[1].total())
	fmt.Printf("%s: portable %.1f, neon %.1f instructions a row, ratio %.2f\n", filepath.Base(s.input), portable, neon, neon/portable)
	for i, k := range kernels {
		s.listFunctions(k, added[i])
	}
	return nil
}

func (s settings) perRow(instructions int64) float64 { return float64(instructions) / float64(s.rows) }

func (s settings) listFunctions(k kernel.Kernel, p profile) {
	names := slices.SortedFunc(maps.Keys(p), func(a, b string) int { return cmp.Compare(p[b], p[a]) })
	for _, name := range names[:min(s.functions, len(names))] {
		fmt.Printf("  %-8s %7.1f  %s\n", k, s.perRow(p[name]), path.Base(name))
	}
}

func build(ctx context.Context, binary string) error {
	cmd := exec.CommandContext(ctx, "go", "build", "-o", binary, "github.com/rowfold/rowfold/cmd/rowfold")
	cmd.Env, cmd.Stderr = append(os.Environ(), "GOARCH=arm64", "CGO_ENABLED=0"), os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("building for arm64: %w", err)
	}
	return nil
}
