package main

import (
	"runtime/debug"
	"time"

	"github.com/rowfold/rowfold/cmd/internal/cli"
	"github.com/rowfold/rowfold/internal/budget"
)

// A heap of flat tables is nearly free to collect, so garbage is held to a fifth
// of it. The ballast, whose pages are never touched, keeps a small heap from being
// collected all the time.
const gcPercent, mostBallast = 20, 96 << 20

var ballast []byte //nolint:unused // it only has to stay alive

// limitMemory returns the run's budget, and holds this process's garbage to it.
func limitMemory(asked cli.Size) int64 {
	budget := budget.New(int64(asked))
	ballastSize := min(int64(budget)/4, mostBallast)
	debug.SetMemoryLimit(budget.ParentHeap() + ballastSize)
	debug.SetGCPercent(-1)
	time.AfterFunc(10*time.Millisecond, func() { // a tiny run is over by then, with no collection at all
		ballast = make([]byte, ballastSize)
		debug.SetGCPercent(gcPercent)
	})
	return int64(budget)
}
