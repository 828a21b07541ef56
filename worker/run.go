package worker

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/budget"
	"github.com/rowfold/rowfold/internal/detect"
	"github.com/rowfold/rowfold/internal/engine"
	"github.com/rowfold/rowfold/internal/ingest"
	"github.com/rowfold/rowfold/internal/union"
	"github.com/rowfold/rowfold/merge/report"
	"github.com/rowfold/rowfold/worker/pool"
)

// A run is a Job under way. One goroutine opens the inputs and cuts them (feed.go),
// the pool's goroutines prove and merge the replies (replies.go), and the inputs join
// the summary in order, which makes the first error the one reported (order.go).
//
// Locks are taken in one order: an input's mutex, then the run's, then any of the
// reader's. No goroutine holds the mutexes of two inputs.
type run struct {
	Job
	ctx    context.Context
	cancel context.CancelCauseFunc

	sources []*ingest.Source
	resumed []*resumed // if set, the sources are open already: see tracker
	growing bool       // the inputs' last records may be unfinished
	share   *share
	budget  budget.Budget
	workers int

	binder engine.Binder

	// Set from the first input, before there is any task.
	plan    *engine.Plan
	options engine.Options
	partial *union.Union

	tasks        chan *task    // never full, since it has room for all that are in flight
	inFlight     chan struct{} // bounds the ranges that are cut but not yet merged
	allDone      chan struct{}
	smallReplies atomic.Bool // the last reply was far smaller than its range

	mutex    sync.Mutex // guards all below
	inputs   []*input   // by place; nil until it is opened, and after it is accounted for
	next     int        // the first input that is not accounted for
	failedAt int        // the first input known to fail, or len(inputs)
	failure  error
	over     bool
	stored   int64 // bytes done, for Progress
	origin   union.Origin
	summary  Summary
}

// Collect is Run, short of sorting: it returns a result that can be saved and
// merged. A shard's fields are not checked, since other shards may have them.
func Collect(ctx context.Context, job Job) (*aggregate.Partial, Summary, error) {
	first := &run{Job: job, binder: engine.Binder{Known: job.Known}}
	saved, summary, err := first.collect(ctx)
	if misread, ok := errors.AsType[*engine.ReadingError](err); ok && first.canRepeat() {
		second := &run{Job: first.Job, binder: engine.Binder{Known: misread.Known}}
		saved, summary, err = second.collect(ctx)
		summary.Elapsed += summary.Start.Sub(first.summary.Start)
	}
	if saved != nil {
		saved.Unrecorded = job.Unsaved
	}
	return saved, summary, publicError(err)
}

// canRepeat says whether the inputs can be read again, with nothing written twice.
func (r *run) canRepeat() bool {
	return !r.share.unsized && (r.Rejects == nil || r.summary.Rows.Skipped == 0)
}

func (r *run) collect(ctx context.Context) (*aggregate.Partial, Summary, error) {
	r.summary.Start = time.Now()
	r.ctx, r.cancel = context.WithCancelCause(ctx)
	defer r.cancel(nil)
	err := r.prepare()
	defer r.closeSources()
	if err != nil {
		return nil, r.summary, err
	}

	go r.feed()
	poolSummary, err := pool.Run(r.ctx, r.poolSettings(), r.poolJob())
	err = r.end(err)
	if errors.Is(err, errHeld) { // what was merged so far may come from a wrong start
		r.partial.Close()
		r.partial, err = union.NewUnion(r.plan, engine.Options{}, union.Limits{})
	}
	r.summary.Pool, r.summary.Elapsed = poolSummary, time.Since(r.summary.Start)
	if err != nil {
		return nil, r.summary, err
	}
	r.summary.Rows = aggregate.Rows(r.partial.Rows())
	saved, err := r.saved()
	return saved, r.summary, err
}

func (r *run) saved() (s *aggregate.Partial, err error) {
	s = &aggregate.Partial{State: r.partial, Origin: r.origin}
	if r.Shard.Count > 0 {
		s.Shards = []union.ShardRange{r.share.record}
		return s, nil
	}
	if err := r.partial.CheckReading(); err != nil {
		return nil, fmt.Errorf("%s: %w", r.inputNames(), err)
	}
	if r.resumed == nil && !r.Order.AllowAbsent && len(r.summary.Missing) == 0 {
		err = r.partial.CheckFields()
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

func (r *run) inputNames() string {
	name := r.sources[0].Name
	if name == "-" {
		name = "<stdin>"
	}
	if others := len(r.sources) - 1; others > 0 {
		name += " and " + english.Plural(others, "other input", "")
	}
	return name
}

func (r *run) prepare() (err error) {
	if err := r.Validate(); err != nil {
		return err
	}
	if err := r.loadJoin(); err != nil {
		return err
	}
	r.Pool = cmp.Or(r.Pool, DefaultPool())
	r.options.Kernel, _ = r.kernel() // it has been checked
	r.summary.Kernel = r.options.Kernel.String()
	r.binder.Query, r.binder.Hints, r.binder.AllowAbsent = r.query(), detect.Hints(r.Read), r.Order.AllowAbsent
	r.budget = budget.New(r.Memory)
	r.workers = cmp.Or(r.Pool.Max, runtime.GOMAXPROCS(0))
	r.workers = max(min(r.workers, r.budget.MostWorkers(), descriptorLimit().mostWorkers()), r.Pool.Min)
	if r.sources, err = r.findSources(); err != nil {
		return err
	}
	r.binder.OneInput = len(r.sources) == 1 && r.resumed == nil
	r.inputs, r.failedAt = make([]*input, len(r.sources)), len(r.sources)
	window := 3*r.workers + 2
	r.tasks, r.inFlight, r.allDone = make(chan *task, window), make(chan struct{}, window), make(chan struct{})
	if r.share, err = newShare(r.Shard, r.sources); err != nil {
		return err
	}
	if r.resumed != nil {
		return r.prepareResumed()
	}
	r.watchPipes()
	return r.checkRepeats()
}

func (r *run) findSources() (sources []*ingest.Source, err error) {
	switch {
	case r.resumed != nil:
		for _, in := range r.resumed {
			sources = append(sources, in.source)
		}
		return sources, nil
	case len(r.Pinned) > 0:
		return ingest.Sources(r.Pinned), nil
	}
	return ingest.Stat(r.Inputs)
}

func (r *run) closeSources() {
	if r.resumed == nil {
		for _, source := range r.sources {
			source.Close()
		}
	}
}

// start readies the run for a plan.
func (r *run) start(plan *engine.Plan, small bool) (err error) {
	if err := r.checkOrder(plan); err != nil {
		return err
	}
	r.options = engine.Options{Kernel: r.options.Kernel, Seed: rand.Uint64() | 1, Memory: r.budget.PerWorker(r.workers)}
	limits := union.Limits{Memory: r.budget.Groups(), TempDir: r.TempDir}
	if !small {
		r.options.Partitions = limits.Partitions(r.share.to - r.share.from)
	}
	r.plan = plan
	r.partial, err = union.NewUnion(plan, r.options, limits)
	return err
}

func (r *run) poolSettings() pool.Settings {
	settings := *r.Pool
	settings.Max = r.workers
	settings.Min = max(settings.Min, int(min(int64(r.workers), (r.share.to-r.share.from)/leastRange+1)))
	settings.Env = slices.Concat(r.budget.WorkerEnv(r.workers), settings.Env)
	return settings
}

func (r *run) poolJob() pool.Job[*task] {
	job := pool.Job[*task]{
		Handler: handlerName,
		Tasks:   r.eachTask,
		Name:    (*task).String,
		Request: r.request,
		Done:    r.takeReplies,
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

func (r *run) request(t *task, _ int) (req pool.Request, err error) {
	if t.text == nil {
		err = r.fetch(t)
		req.File = t.File
	}
	size := 0
	for _, t := range t.withBundled() {
		size += len(t.text) + len(t.input.Name) + 10*wordSize
	}
	req.Payload = make([]byte, 0, size+len(t.input.setup))
	var last []byte
	for _, t := range t.withBundled() {
		one := request{
			window: t.Window, input: int64(t.input.place), start: t.Start, context: t.claim.from.context,
			text: t.text, name: []byte(t.input.source.Name), setup: t.input.setup,
		}
		one.growing = t.input.Growing() && !t.input.Streamed && t.Start+t.Window.Reach == t.input.Size
		if bytes.Equal(one.setup, last) {
			one.setup = nil
		}
		req.Payload, last = one.append(req.Payload), t.input.setup
	}
	return req, err
}

func (r *run) eachTask(yield func(*task) bool) {
	for {
		select {
		case t := <-r.tasks:
			if !yield(t) {
				return
			}
		case <-r.allDone:
			return
		case <-r.ctx.Done():
			return
		}
	}
}

func (r *run) trace(span report.Span, start, end time.Time) {
	span.Start, span.End = start.Sub(r.summary.Start), end.Sub(r.summary.Start)
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.summary.Spans = append(r.summary.Spans, span)
}

// end closes what is still open once the pool has stopped, and returns the run's error.
func (r *run) end(err error) error {
	err = cmp.Or(err, context.Cause(r.ctx))
	if crash, ok := errors.AsType[*pool.TaskError[*task]](err); ok {
		err = cmp.Or(crash.Task.input.Verify(), err) // a file that changed may be why
	}
	r.cancel(err)

	r.mutex.Lock()
	r.over = true
	open := slices.Clone(r.inputs)
	if err == nil && r.next < len(r.inputs) {
		err = fmt.Errorf("%s was not read to its end", r.sources[r.next].Name)
	}
	if r.failure != nil {
		r.summary.First = r.share.record.Start
	}
	r.mutex.Unlock()
	for _, in := range open {
		if in != nil {
			in.discard()
		}
	}
	return err
}
