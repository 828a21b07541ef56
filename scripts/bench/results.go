package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
	"github.com/klauspost/cpuid/v2"

	"github.com/rowfold/rowfold/internal/kernel"
)

// A result is one workload's race.
type result struct {
	Suite, Title string
	Machine      string
	Rows         int64
	Target       float64 `json:",omitempty"`
	Rowfold      *record
	Base         *record   `json:",omitempty"` // rowfold on the plainer or smaller input
	OnKernel     *record   `json:",omitempty"` // rowfold on the kernel that -kernel names
	Peers        []*record `json:",omitempty"`
	Yardsticks   []*record `json:",omitempty"`
}

// A record is one program's part in a race.
type record struct {
	Name       string
	Version    string  `json:",omitempty"`
	Target     float64 `json:",omitempty"` // of a yardstick
	InputBytes int64
	First      usage // the run that warms up, and whose answer is checked
	Memory     memory
	Laps       []usage // one for each round; none for a program that was run only once
}

func describeMachine() string {
	processor := cmp.Or(strings.TrimSpace(cpuid.CPU.BrandName), "an unnamed processor")
	if cpuid.CPU.Family > 0 { // a virtual machine's brand name often leaves out the model
		processor += fmt.Sprintf(" (family %d, model %d)", cpuid.CPU.Family, cpuid.CPU.Model)
	}
	best, _ := kernel.Auto.Resolve() // there always is one
	return fmt.Sprintf("%s, %d cores, %s/%s, best kernel %s", processor, runtime.GOMAXPROCS(0), runtime.GOOS, runtime.GOARCH, best)
}

func wallTime(u usage) float64 { return u.Wall }
func exitTime(u usage) float64 { return u.Exit }

// each measures every timed run, which is the first if there was no other.
func (r *record) each(measure func(usage) float64) []float64 {
	if len(r.Laps) == 0 {
		return []float64{measure(r.First)}
	}
	values := make([]float64, len(r.Laps))
	for i, lap := range r.Laps {
		values[i] = measure(lap)
	}
	return values
}

// over is the median of the round-by-round ratios of r's time to other's.
// Pairing the rounds cancels most of a shared machine's drift.
func (r *record) over(other *record, measure func(usage) float64) float64 {
	ratios, others := r.each(measure), other.each(measure)
	if len(ratios) != len(others) {
		return median(ratios) / median(others)
	}
	for i := range ratios {
		ratios[i] /= others[i]
	}
	return median(ratios)
}

// fastestPeer returns the peer with the lowest median time, or nil if none ran.
func (r result) fastestPeer() *record {
	if len(r.Peers) == 0 {
		return nil
	}
	return slices.MinFunc(r.Peers, byKey(func(p *record) float64 { return median(p.each(wallTime)) }))
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func byKey[T any](key func(T) float64) func(a, b T) int {
	return func(a, b T) int { return cmp.Compare(key(a), key(b)) }
}

// A resultSet holds the latest result of each workload, by id.
type resultSet map[string]result

func loadResults(path string) (resultSet, error) {
	set := resultSet{}
	text, err := os.ReadFile(path)
	if errors.Is(err, os.ErrNotExist) {
		return set, nil
	}
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(text, &set); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return set, nil
}

func (set resultSet) save(path string) error {
	text, err := json.MarshalIndent(set, "", "\t")
	if err != nil {
		return err
	}
	return renameio.WriteFile(path, append(text, '\n'), 0o644)
}

// of returns the results that the set has for workloads, in their order.
func (set resultSet) of(workloads []workload) []result {
	var results []result
	for _, w := range workloads {
		if r, ok := set[w.id()]; ok {
			results = append(results, r)
		}
	}
	return results
}
