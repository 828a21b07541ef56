// Package report shows a result, and the run that made it, as pictures: one
// self-contained HTML page, or a trace for Perfetto.
package report

import "time"

// A Run describes how a result was made.
type Run struct {
	Title    string   // the command line
	Facts    []Fact   // rows, bytes, time, kernel
	Warnings []string // skipped rows, missing ranges
	Spans    []Span   // in any order
}

// A Fact is a named figure, already worded.
type Fact struct{ Name, Value string }

// Parent is the lane of the parent process.
const Parent = -1

// A Span is a stretch of time that one process spent on one thing.
type Span struct {
	Lane       int           // a worker, counted from 0, or Parent
	Name       string        // such as "m.txt, bytes 0 to 4096", "merge" or "sort"
	Start, End time.Duration // since the run began
	PID        int
	Attempt    int    // counted from 1, so 2 is the first retry; 0 where that means nothing
	Death      string // how the process died, or empty if it did not
}
