package learn

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"runtime"
	"runtime/pprof"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/google/renameio/v2"

	"github.com/rowfold/rowfold/cmd/internal/learn/ladder"
)

// A quick solution is run again, up to maxRuns times or for about runBudget, and its best time kept.
const (
	maxRuns   = 5
	runBudget = time.Second
)

// climb times the steps from first to last, counted from 1.
func climb(ctx context.Context, first, last int, board *scoreboard) error {
	steps := ladder.Steps()
	for n := first; n <= last; n++ {
		step := steps[n-1]
		var allocations uint64
		best, err := bestTime(func() (elapsed time.Duration, err error) {
			elapsed, allocations, err = runStep(ctx, step, board.input)
			return elapsed, err
		})
		if err != nil {
			return fmt.Errorf("step %d: %w", n, err)
		}
		count := humanize.Comma(int64(allocations))
		if step.Workers {
			count += "*"
		}
		if err := board.add(strconv.Itoa(n), step.Idea, best, count); err != nil {
			return err
		}
	}
	footer := "\nEvery answer was right.\n"
	if steps[last-1].Workers {
		footer += "* In the parent. Neither this count nor a profile sees into the workers.\n"
	}
	_, err := io.WriteString(board.out, footer)
	return err
}

func runStep(ctx context.Context, step ladder.Step, in input) (elapsed time.Duration, allocations uint64, err error) {
	var answer strings.Builder
	var before, after runtime.MemStats
	runtime.GC() // the last step's garbage is not this one's to collect
	runtime.ReadMemStats(&before)
	start := time.Now()
	if err := step.Solve(ctx, &answer, in.path); err != nil {
		return 0, 0, err
	}
	elapsed = time.Since(start)
	runtime.ReadMemStats(&after)
	return elapsed, after.Mallocs - before.Mallocs, checkAnswer(answer.String(), in.answer)
}

func bestTime(run func() (time.Duration, error)) (time.Duration, error) {
	best := time.Duration(math.MaxInt64)
	for runs, spent := 0, time.Duration(0); runs < maxRuns && spent < runBudget; runs++ {
		elapsed, err := run()
		if err != nil {
			return 0, err
		}
		best, spent = min(best, elapsed), spent+elapsed
	}
	return best, nil
}

// profiled saves a CPU profile of run at path.
func profiled(path string, run func() error) error {
	var profile bytes.Buffer
	if err := pprof.StartCPUProfile(&profile); err != nil {
		return err
	}
	err := run()
	pprof.StopCPUProfile()
	if err != nil {
		return err
	}
	return renameio.WriteFile(path, profile.Bytes(), 0o644)
}

// A scoreboard prints times as they come in, each measured against the first.
type scoreboard struct {
	out   io.Writer
	input input
	first time.Duration
}

const (
	scoreLine = "%4s  %-23s %9s %7s %8s %12s  %s"
	barWidth  = 10
)

func (b *scoreboard) add(label, idea string, elapsed time.Duration, allocations string) error {
	var text string
	if b.first == 0 {
		text = fmt.Sprintf("%s rows, %s stations, %s, %d cores\n\n", humanize.Comma(b.input.rows),
			humanize.Comma(int64(b.input.stations)), humanize.Bytes(uint64(b.input.size)), runtime.GOMAXPROCS(0))
		text += strings.TrimRight(fmt.Sprintf(scoreLine, "step", "idea", "time", "ns/row", "speed-up", "allocations", ""), " ") + "\n"
	}
	b.first = cmp.Or(b.first, elapsed)
	share := float64(elapsed) / float64(b.first)
	_, err := fmt.Fprintf(b.out, "%s"+scoreLine+"\n", text, label, idea,
		fmt.Sprintf("%.1f ms", elapsed.Seconds()*1e3),
		fmt.Sprintf("%.1f", float64(elapsed)/float64(b.input.rows)),
		fmt.Sprintf("%.1f×", 1/share), allocations, bar(share))
	return err
}

// bar draws a share of barWidth to an eighth of a cell, and never draws nothing.
func bar(share float64) string {
	eighths := max(1, int(math.Round(min(share, 2)*barWidth*8)))
	return strings.Repeat("█", eighths/8) + [...]string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
}
