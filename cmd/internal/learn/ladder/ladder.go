// Package ladder holds ten solutions to the billion-row challenge, each one
// idea faster than the last.
//
// Steps 1 to 8 trust their input, as the challenge's entries do: every row is
// a name of 1 to 100 bytes, a semicolon, a number from -99.9 to 99.9 with one
// decimal, and a newline. The caller checks that first.
package ladder

import (
	"context"
	"embed"
	"fmt"
	"io"
	"runtime/debug"
)

//go:embed [0-9]*.go
var sources embed.FS

// A Step is one solution.
type Step struct {
	Idea string
	// Workers says that the work is done in other processes.
	Workers bool
	// Solve writes the challenge's answer for the file at path.
	Solve func(ctx context.Context, w io.Writer, path string) error
	file  string
}

// Steps lists the solutions in order: step N is at index N-1.
func Steps() []Step {
	return []Step{
		{Idea: "a CSV reader and floats", file: "01_csv.go", Solve: inProcess(readCSV)},
		{Idea: "splitting by hand", file: "02_split.go", Solve: inProcess(splitByHand)},
		{Idea: "one map look-up per row", file: "03_lookup.go", Solve: inProcess(lookUpOnce)},
		{Idea: "integers for floats", file: "04_integers.go", Solve: inProcess(useIntegers)},
		{Idea: "mmap", file: "05_mmap.go", Solve: inProcess(mapped(walkBytes))},
		{Idea: "a custom table", file: "06_table.go", Solve: inProcess(mapped(useTable))},
		{Idea: "a word at a time", file: "07_words.go", Solve: inProcess(mapped(scanWords))},
		{Idea: "ranges in goroutines", file: "08_ranges.go", Solve: inProcess(mapped(scanRanges))},
		{Idea: "worker processes", file: "09_workers.go", Solve: useWorkers, Workers: true},
		{Idea: "the vector kernel", file: "10_vectors.go", Solve: useVectors, Workers: true},
	}
}

// Source returns the step's Go source.
func (s Step) Source() ([]byte, error) { return sources.ReadFile(s.file) }

// inProcess adds printing and cancelling to an early step, to keep both out of
// its source. A cancelled step is left to run on until the program exits.
func inProcess(solve func(path string) (Stations, error)) func(context.Context, io.Writer, string) error {
	return func(ctx context.Context, w io.Writer, path string) error {
		var stations Stations
		done := make(chan error, 1)
		go func() {
			done <- guarded(func() (err error) {
				stations, err = solve(path)
				return err
			})
		}()
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case err := <-done:
			if err == nil {
				_, err = io.WriteString(w, stations.String())
			}
			return err
		}
	}
}

// guarded runs code that trusts a file, which can still be cut short or
// rewritten after it was checked.
func guarded(run func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the file seems to have changed while it was read (%v)", cause)
		}
	}()
	return run()
}
