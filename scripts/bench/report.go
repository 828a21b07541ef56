package main

import (
	"cmp"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/klauspost/cpuid/v2"
)

// times returns the timed rounds, or the first run if there was no other.
func (e *entrant) times() []float64 {
	if len(e.rounds) == 0 {
		return []float64{e.first.wall}
	}
	return e.rounds
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// over is the median of the round-by-round ratios of an entrant's time to
// another's. Pairing the rounds cancels most of a shared machine's drift.
func (e *entrant) over(other *entrant) float64 {
	var ratios []float64
	for i, seconds := range other.times() {
		ratios = append(ratios, e.times()[i%len(e.times())]/seconds)
	}
	return median(ratios)
}

// fastestPeer returns the peer with the lowest median time, or nil if none ran.
func (r result) fastestPeer() (best *entrant) {
	for _, e := range r.entrants {
		if e.isPeer && (best == nil || median(e.times()) < median(best.times())) {
			best = e
		}
	}
	return best
}

// time spells the median, with the minimum in brackets.
func (e *entrant) time() string {
	middle, least := median(e.times()), slices.Min(e.times())
	switch {
	case len(e.rounds) == 0:
		return fmt.Sprintf("%.2f s (one run)", middle)
	case middle < 0.1:
		return fmt.Sprintf("%.1f ms (%.1f)", 1000*middle, 1000*least)
	}
	return fmt.Sprintf("%.2f s (%.2f)", middle, least)
}

// timeAndRatio holds a further kernel against the fastest peer, and any other entrant against rowfold.
func (r result) timeAndRatio(e *entrant) string {
	if best := r.fastestPeer(); e.isKernel && best != nil {
		return fmt.Sprintf("%s, **%.2f×**", e.time(), best.over(e))
	}
	return fmt.Sprintf("%s, %.2f×", e.time(), e.over(r.entrants[0]))
}

func (r result) summary() (text string) {
	for _, e := range r.entrants {
		text += fmt.Sprintf("\n\t%s %s", e.name, r.timeAndRatio(e))
	}
	return text
}

// A cell is part of a table's row, under the column that it names.
type cell struct{ column, text string }

func (r result) cells() []cell {
	ours := r.entrants[0]
	mib := func(e *entrant) string { return fmt.Sprintf("%d MiB", e.first.memory>>20) }
	missed := map[bool]string{true: ", missed"}
	cells := []cell{{"Workload", r.title}, {"Input", humanize.SI(float64(r.rows), "") + " rows, " + humanize.SIWithDigits(float64(r.bytes), 1, "B")}}
	cells = append(cells, cell{"rowfold", ours.time()}, cell{"Memory", mib(ours)})
	if r.perWorker {
		cells = append(cells, cell{"Target", fmt.Sprintf("%g ms%s", r.target, missed[1000*median(ours.times()) > r.target])})
	}
	if best := r.fastestPeer(); best != nil {
		cells = append(cells, cell{"Fastest peer", best.name + " " + best.time()}, cell{"Peer's memory", mib(best)}, cell{"Ratio", fmt.Sprintf("**%.2f×**", best.over(ours))})
		if r.target > 0 {
			cells = append(cells, cell{"Target", fmt.Sprintf("%g×%s", r.target, missed[best.over(ours) < r.target])})
		}
	}
	for _, e := range r.entrants[1:] {
		if !e.isPeer {
			cells = append(cells, cell{e.name, r.timeAndRatio(e)})
		}
	}
	return cells
}

// printTable prints the columns that some result has.
func printTable(w io.Writer, results []result) {
	// A virtual machine's brand name often leaves out the model.
	fmt.Fprintf(w, "%s (family %d, model %d), %d cores, %s/%s.\n", cmp.Or(strings.TrimSpace(cpuid.CPU.BrandName), "Unknown processor"),
		cpuid.CPU.Family, cpuid.CPU.Model, runtime.GOMAXPROCS(0), runtime.GOOS, runtime.GOARCH)
	fmt.Fprintln(w, "Each × is a time over rowfold's. In bold, it is the fastest peer's time.")
	var columns []string
	for _, r := range results {
		for _, c := range r.cells() {
			if !slices.Contains(columns, c.column) {
				columns = append(columns, c.column)
			}
		}
	}
	fmt.Fprintf(w, "\n| %s |\n|%s\n", strings.Join(columns, " | "), strings.Repeat("---|", len(columns)))
	for _, r := range results {
		row := make([]string, len(columns))
		for _, c := range r.cells() {
			row[slices.Index(columns, c.column)] = c.text
		}
		fmt.Fprintf(w, "| %s |\n", strings.Join(row, " | "))
	}
}
