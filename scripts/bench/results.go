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
)

// A result is one workload's race.
type result struct {
	Suite, Title string
	Machine      string
	Rows         int64
	Target       float64 `json:",omitempty"`
	Rowfold      *record
	Base         *record   `json:",omitempty"` // rowfold on the plainer or smaller input
	Peers        []*record `json:",omitempty"`
}

// A record is one program's part in a race.
type record struct {
	Name       string
	Version    string `json:",omitempty"`
	InputBytes int64
	WarmUp     float64
	Memory     memory
	Laps       []usage // one for each round; none for an outpaced peer
}

func describeMachine() string {
	machine := fmt.Sprintf("%s/%s, %d cores", runtime.GOOS, runtime.GOARCH, runtime.GOMAXPROCS(0))
	return strings.TrimSpace(cpuid.CPU.BrandName + " " + machine)
}

func wallTime(u usage) float64 { return u.Wall }
func exitTime(u usage) float64 { return u.Exit }

func (r *record) each(measure func(usage) float64) []float64 {
	values := make([]float64, len(r.Laps))
	for i, lap := range r.Laps {
		values[i] = measure(lap)
	}
	return values
}

// over is the median of the round-by-round ratios of r's time to other's.
// Pairing the rounds cancels most of a shared machine's drift.
func (r *record) over(other *record, measure func(usage) float64) float64 {
	ratios := r.each(measure)
	for i, lap := range other.Laps {
		ratios[i] /= measure(lap)
	}
	return median(ratios)
}

// fastestPeer returns the peer with the lowest median time, or nil if none ran.
func (r result) fastestPeer() *record {
	timed := slices.DeleteFunc(slices.Clone(r.Peers), func(p *record) bool { return len(p.Laps) == 0 })
	if len(timed) == 0 {
		return nil
	}
	return slices.MinFunc(timed, byKey(func(p *record) float64 { return median(p.each(wallTime)) }))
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
