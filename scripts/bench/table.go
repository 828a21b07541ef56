package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
)

// A column is a heading and the way to fill its cells. One with no cells is left out.
type column struct {
	heading string
	cell    func(result) string
}

var columns = []column{
	{"Workload", func(r result) string { return r.Title }},
	{"Input", func(r result) string {
		return strings.TrimSpace(humanize.SI(float64(r.Rows), "")) + " rows, " + humanize.Bytes(uint64(r.Rowfold.InputBytes))
	}},
	{"rowfold", func(r result) string { return r.Rowfold.times() }},
	{"Fastest peer", withPeer(func(_ result, p *record) string { return p.Name + " " + p.times() })},
	{"Ratio", withPeer(func(r result, p *record) string { return fmt.Sprintf("**%.2f×**", p.over(r.Rowfold, wallTime)) })},
	{"Target", withPeer(func(r result, p *record) string {
		if r.Target == 0 {
			return ""
		}
		return fmt.Sprintf("%g×%s", r.Target, missed(p.over(r.Rowfold, wallTime), r.Target))
	})},
	{"Other kernel", withPeer(func(r result, p *record) string {
		if r.OnKernel == nil {
			return ""
		}
		ratio := p.over(r.OnKernel, wallTime)
		return fmt.Sprintf("%s %s, **%.2f×**%s", r.OnKernel.Name, r.OnKernel.times(), ratio, missed(ratio, r.Target))
	})},
	{"Yardstick", func(r result) string {
		var cells []string
		for _, y := range r.Yardsticks {
			ratio := y.over(r.Rowfold, wallTime)
			cells = append(cells, fmt.Sprintf("%s %s, **%.2f×** for a target of %g×%s", y.Name, y.times(), ratio, y.Target, missed(ratio, y.Target)))
		}
		return strings.Join(cells, "; ")
	}},
	{"Others", func(r result) string {
		var others []string
		for _, p := range r.Peers {
			if p != r.fastestPeer() {
				others = append(others, p.Name+" "+p.times())
			}
		}
		return strings.Join(others, ", ")
	}},
	{"Cost per byte", withBase(baseIsPlainer, func(r result) string {
		return fmt.Sprintf("%.2f× plain", r.Rowfold.over(r.Base, wallTime)*float64(r.Base.InputBytes)/float64(r.Rowfold.InputBytes))
	})},
	{"As one stream", withBase(baseIsOneStream, func(r result) string { return r.Base.times() })},
	{"At a tenth", withBase(baseIsSmaller, func(r result) string { return r.Base.times() })},
	{"Time grows", withBase(baseIsSmaller, func(r result) string { return fmt.Sprintf("**%.1f×**", r.Rowfold.over(r.Base, wallTime)) })},
	{"Largest RSS", func(r result) string { return mebibytes(r.Rowfold.Memory.Largest) }},
	{"Memory", func(r result) string { return mebibytes(r.Rowfold.Memory.Summed) }},
	{"Memory at a tenth", withBase(baseIsSmaller, func(r result) string { return mebibytes(r.Base.Memory.Summed) })},
	{"Peer's memory", withPeer(func(_ result, p *record) string { return mebibytes(p.Memory.Summed) })},
	{"Parent's CPU", func(r result) string {
		if r.Rowfold.First.CPU == 0 {
			return ""
		}
		return fmt.Sprintf("%.1f%%", median(r.Rowfold.each(func(u usage) float64 { return 100 * u.ParentCPU / u.CPU })))
	}},
}

const legend = `Times are medians, with minima in brackets, until a command's last process is gone.
A ratio is the median of the round-by-round ratios, or the ratio to the median where a program was run once.
Largest RSS is rowfold's largest process, with its mapped input;
memory is the peak sum over all of a command's processes, without mapped files. Both are sampled.`

func withPeer(cell func(result, *record) string) func(result) string {
	return func(r result) string {
		if p := r.fastestPeer(); p != nil {
			return cell(r, p)
		}
		return ""
	}
}

func missed(ratio, target float64) string {
	if ratio < target {
		return ", missed"
	}
	return ""
}

// What a workload's second input is depends on its suite.
var (
	baseIsPlainer   = []string{"shapes"}
	baseIsOneStream = []string{"compressed"}
	baseIsSmaller   = []string{"growth", "spill"}
)

// withBase fills the cells of results that have a second input, in the given suites.
func withBase(suites []string, cell func(result) string) func(result) string {
	return func(r result) string {
		if r.Base != nil && slices.Contains(suites, r.Suite) {
			return cell(r)
		}
		return ""
	}
}

// printTables prints a Markdown table for each suite, then notes on them all.
func printTables(w io.Writer, results []result) {
	var suites, notes []string
	for _, r := range results {
		suites = append(suites, r.Suite)
		for _, note := range r.notes() {
			if !slices.Contains(notes, note) {
				notes = append(notes, note)
			}
		}
	}
	for _, suite := range slices.Compact(suites) {
		printTable(w, slices.DeleteFunc(slices.Clone(results), func(r result) bool { return r.Suite != suite }))
	}
	if len(results) > 0 {
		fmt.Fprintf(w, "%s\n\n- %s\n", legend, strings.Join(notes, "\n- "))
	}
}

func printTable(w io.Writer, results []result) {
	lines := make([]string, 2+len(results))
	for _, c := range columns {
		if !slices.ContainsFunc(results, func(r result) bool { return c.cell(r) != "" }) {
			continue
		}
		lines[0] += "| " + c.heading + " "
		lines[1] += "|---"
		for i, r := range results {
			lines[2+i] += "| " + c.cell(r) + " "
		}
	}
	fmt.Fprintf(w, "%s|\n\n", strings.Join(lines, "|\n"))
}

// reapingTime is the seconds that it may take to notice that a lone process has gone.
const reapingTime = 0.002

func (r result) notes() []string {
	notes := []string{"Machine: " + r.Machine + "."}
	for _, p := range slices.Concat(r.Peers, r.Yardsticks) {
		if p.Version != "" {
			notes = append(notes, p.Name+": "+p.Version+".")
		}
	}
	switch p := r.fastestPeer(); {
	case p == nil && r.Target > 0:
		notes = append(notes, r.Title+": no peer was found, so the answer was not compared.")
	case p != nil && median(p.each(exitTime)) < 0.98*median(p.each(wallTime))-reapingTime:
		notes = append(notes, fmt.Sprintf("%s: %s exits before its workers are gone. Stopping both clocks at the exit gives %.2f×.",
			r.Title, p.Name, p.over(r.Rowfold, exitTime)))
	}
	return notes
}

// summary is a result in a few words, for the progress log.
func (r result) summary() string {
	if p := r.fastestPeer(); p != nil {
		return fmt.Sprintf("%s, %.2f× %s", r.Rowfold.times(), p.over(r.Rowfold, wallTime), p.Name)
	}
	return r.Rowfold.times()
}

func (r *record) times() string {
	if len(r.Laps) == 0 {
		return fmt.Sprintf("%.2f s (one run)", r.First.Wall)
	}
	walls := r.each(wallTime)
	if median(walls) < 0.1 {
		return fmt.Sprintf("%.1f ms (%.1f)", 1e3*median(walls), 1e3*slices.Min(walls))
	}
	return fmt.Sprintf("%.2f s (%.2f)", median(walls), slices.Min(walls))
}

func mebibytes(n int64) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf("%d MiB", (n+1<<20-1)>>20)
}
