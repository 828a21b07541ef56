package worker

import (
	"math"
	"slices"
	"time"

	"github.com/rowfold/rowfold/internal/identity"
	"github.com/rowfold/rowfold/merge/report"
	"github.com/rowfold/rowfold/worker/internal/protocol"
	"github.com/rowfold/rowfold/worker/pool"
)

// workersToStart returns how many workers the inputs surely repay, and how many they may.
//
// A worker takes a little of the parent's time to start, and then a share of the work. The sum
// of those is least when the workers are as many as the square root of the work.
func (r *run) workersToStart() (atOnce, most int) {
	const (
		startCost = 512 << 10 // in bytes that could be folded meanwhile
		openCost  = 16 << 10  // of a file, likewise
		expansion = 32        // of compressed text, on the high side
	)
	repaid := func(work int64) int { return min(max(int(math.Sqrt(float64(work/startCost))), 1), r.workers) }
	var packed, streams int64
	for _, s := range r.sources {
		if identity.UnpackedName(s.Name()) != s.Name() {
			packed, streams = packed+max(s.Size(), 0), streams+1
		}
	}
	size := r.share.To - r.share.From
	packed = min(packed, size)
	plain := size - packed + openCost*int64(len(r.sources))
	if most = repaid(plain + packed*expansion); r.share.Unsized || r.RangeSize > 0 {
		most = r.workers
	}
	// One stream is unpacked too slowly to occupy many workers: they are added as it needs them.
	return max(repaid(plain), min(int(streams), most)), most
}

func (r *run) poolSettings() pool.Settings {
	settings := *r.Pool
	atOnce, most := r.workersToStart()
	settings.Min, settings.Max = max(settings.Min, atOnce), max(settings.Min, most)
	settings.Env = slices.Concat(r.budget.WorkerEnv(r.workers), settings.Env)
	return settings
}

func (r *run) poolJob() pool.Job[*task] {
	job := pool.Job[*task]{
		Handler: protocol.Handler,
		Setup:   func() []byte { return r.setup },
		Tasks:   r.queue.until(r.ctx, r.allDone),
		Name:    (*task).String,
		Request: r.request,
		Next:    r.continueShift,
		Done:    r.takeAnswer,
		Lost:    r.giveUp,
	}
	if r.Trace {
		r.summary.Spans = []report.Span{}
		job.OnFinish = func(a pool.Attempt[*task]) {
			span := report.Span{Lane: a.Worker, Name: a.Task.String(), PID: a.PID, Attempt: a.Number}
			if a.Err != nil {
				span.Death = a.Err.Error()
			}
			r.trace(span, a.Start, a.End)
		}
	}
	return job
}

func (r *run) trace(span report.Span, start, end time.Time) {
	span.Start, span.End = start.Sub(r.summary.Start), end.Sub(r.summary.Start)
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.summary.Spans = append(r.summary.Spans, span)
}
