// Package budget shares out the memory of a run among its processes.
package budget

import (
	"cmp"
	"fmt"
	"math"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/dustin/go-humanize"

	"github.com/rowfold/rowfold/internal/fault"
)

// allowedMemory is what the machine, or this process's cgroup, allows.
var allowedMemory = sync.OnceValue(func() int64 {
	allowed := uint64(math.MaxInt64)
	for _, limit := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup} {
		if bytes, err := limit(); err == nil { // an error means that there is no such limit
			allowed = min(allowed, bytes)
		}
	}
	return int64(allowed)
})

// A Budget is the memory for a whole run, in bytes. Half is for uniting and sorting
// the groups, and a quarter for the workers' own. The rest is for replies on their
// way, and for garbage.
type Budget int64

// New returns the budget that was asked for, up to what the machine or the cgroup
// allows: past that, the kernel would kill the run. Zero asks for three quarters of it.
func New(asked int64) Budget {
	return Budget(min(cmp.Or(asked, allowedMemory()/4*3), allowedMemory()))
}

// Groups is what uniting and sorting the groups may take, before they spill.
func (b Budget) Groups() int64 { return max(int64(b)/2, leastPerProcess/2) }

// ParentHeap is a value for debug.SetMemoryLimit that keeps the parent's
// garbage within the budget too.
func (b Budget) ParentHeap() int64 { return int64(b)/3*2 + leastPerProcess }

// leastPerProcess is enough for a batch and its columns.
const leastPerProcess = 8 << 20

// MostWorkers matters in a container that has little memory and sees many cores.
func (b Budget) MostWorkers() int { return int(max(b/4/leastPerProcess, 1)) }

// PerWorker is what the groups of each of so many workers may take.
func (b Budget) PerWorker(workers int) int64 { return max(int64(b)/4/int64(workers), leastPerProcess) }

// LargestRange is a size whose groups, with so many tallies each, fit a worker's
// reply even if every row starts one.
func (b Budget) LargestRange(workers, tallies int) int64 {
	const batchRows, tallySize = 4096, 32
	memory := b.PerWorker(workers)
	if int64(tallies)*batchRows*tallySize > memory { // not even a whole batch is sure to fit
		return memory / int64(tallies*tallySize) * 2
	}
	return memory / int64(max(16, 2*tallies))
}

// LargestCopy is the most of an input that the parent may hold, to look at it.
func (b Budget) LargestCopy() int64 { return max(int64(b)/8, leastPerProcess/2) }

// WorkerEnv holds a worker's garbage within its share. Short of that it is collected
// rarely: the first collection costs a millisecond, and most workers need none.
func (b Budget) WorkerEnv(workers int) []string {
	return []string{"GOMAXPROCS=1", "GOGC=400", fmt.Sprint("GOMEMLIMIT=", b.PerWorker(workers)+leastPerProcess)}
}

// An Error reports one row, one batch of rows or one saved block that is too
// large for the budget. Any number of them can spill. It matches fault.ErrMemory.
type Error struct {
	Budget   Budget
	InWorker bool // it was a batch
}

func (e *Error) Error() string {
	advice := "use shorter rows or keys"
	if e.InWorker {
		advice = "use fewer --workers, fewer statistics or shorter keys"
	}
	remedy := ": raise --memory, or "
	if int64(e.Budget) >= allowedMemory() {
		remedy = ", which is all that the machine or its cgroup allows: "
	}
	return "the query needs more than the memory limit of " + humanize.IBytes(uint64(e.Budget)) + remedy + advice
}

func (e *Error) Unwrap() error { return fault.ErrMemory }
