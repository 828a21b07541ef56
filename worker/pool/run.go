package pool

import (
	"context"
	"iter"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Run runs every task of the job, and returns when all its children are reaped.
//
// The error is a [*TaskError], [*StartError] or [*HandlerError], one that wraps
// [ErrSettings], one from the job's own functions, or the cause of ctx's end.
// Tasks lost under [KeepGoing] are not an error.
func Run[T any](ctx context.Context, s Settings, job Job[T]) (Summary, error) {
	exitIfStrayChild()
	if err := s.Validate(); err != nil {
		return Summary{}, err
	}
	if err := job.validate(s.Policy); err != nil {
		return Summary{}, err
	}
	start := time.Now()
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	r := &run[T]{
		launcher:  launcher{Settings: s.withDefaults(), ctx: ctx, env: s.environment(job.Handler)},
		job:       job,
		fail:      fail,
		exhausted: make(chan struct{}),
		drivers:   1,
	}
	if job.Handler != "" && ctx.Err() == nil {
		r.startMinimum()
	}
	go func() {
		// Not on the caller's goroutine: were that locked to its thread, no other could pull.
		r.next, r.stop = iter.Pull(job.Tasks)
		r.drive()
	}()
	select {
	case <-r.exhausted:
	case <-ctx.Done():
	}
	r.shutDown()

	sum := Summary{
		Tasks: r.pulled, Retries: int(r.retries.Load()), Lost: int(r.lost.Load()),
		Workers: len(r.lanes), Started: int(r.started.Load()), Elapsed: time.Since(start),
	}
	r.Logger.Info("run ended", "tasks", sum.Tasks, "retries", sum.Retries, "lost", sum.Lost,
		"workers", sum.Workers, "started", sum.Started, "elapsed", sum.Elapsed)
	return sum, context.Cause(ctx)
}

// A run has no dispatcher. Up to Max goroutines, its drivers, each pull a task,
// borrow a lane and see the task through, so nothing is handed from one thread
// to another between a reply and the next task. A task stays with its driver
// until it succeeds or is given up, which puts retries ahead of new tasks.
type run[T any] struct {
	launcher
	job  Job[T]
	fail context.CancelCauseFunc

	pullMu    sync.Mutex // held for as long as the iterator blocks, so Run never takes it
	next      func() (T, bool)
	stop      func()
	exhausted chan struct{}

	mu      sync.Mutex
	closed  bool // no further task may begin
	pulled  int
	drivers int
	busy    int // drivers that have a task
	lanes   []*lane
	idle    []*lane // the most recently used last

	unfinished    sync.WaitGroup
	hookMu        sync.Mutex
	retries, lost atomic.Int64
	lastDuration  atomic.Int64 // of a successful attempt, for chaos to aim by
}

// A lane is the place of one child. Its worker is nil for commands, and until needed.
type lane struct {
	index  int
	worker *worker
}

// A task is a task of the job, on its way through the run.
type task[T any] struct {
	value  T
	serial int // from 1
	lane   *lane
}

func (r *run[T]) startMinimum() {
	var starting sync.WaitGroup
	for i := range r.Min {
		l := &lane{index: i}
		r.lanes = append(r.lanes, l)
		start := func() {
			if err := r.staff(l); err != nil {
				r.fail(err)
			}
		}
		if i < r.Min-1 {
			starting.Go(start)
		} else {
			start()
		}
	}
	starting.Wait()
	for _, l := range slices.Backward(r.lanes) {
		r.idle = append(r.idle, l)
	}
}

func (r *run[T]) drive() {
	for {
		t, ok := r.pull()
		if !ok {
			return
		}
		if err := r.complete(t); err != nil {
			r.fail(err)
		}
		r.mu.Lock()
		r.busy--
		r.mu.Unlock()
		r.unfinished.Done()
	}
}

func (r *run[T]) pull() (t task[T], ok bool) {
	r.pullMu.Lock()
	defer r.pullMu.Unlock()
	if r.next == nil {
		return t, false
	}
	if r.ctx.Err() == nil {
		t.value, ok = r.next()
	}
	if ok && r.admit(&t) {
		return t, true
	}
	r.next = nil
	r.stop()
	close(r.exhausted)
	return t, false
}

// admit gives the task a lane, and sees that a driver is free to pull the next.
func (r *run[T]) admit(t *task[T]) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return false
	}
	r.unfinished.Add(1)
	r.pulled++
	t.serial = r.pulled
	if last := len(r.idle) - 1; last >= 0 {
		t.lane, r.idle = r.idle[last], r.idle[:last]
	} else {
		t.lane = &lane{index: len(r.lanes)}
		r.lanes = append(r.lanes, t.lane)
	}
	if r.busy++; r.busy == r.drivers && r.drivers < r.Max {
		r.drivers++
		go r.drive()
	}
	return true
}

// complete sees a task through to Done or Lost.
func (r *run[T]) complete(t task[T]) error {
	reply, gaveUp, err := r.persist(t)
	if err != nil {
		return err
	}
	if gaveUp != nil && r.Policy != KeepGoing {
		return gaveUp
	}
	// The lane is freed first, for any task that Done lets out of the iterator.
	r.mu.Lock()
	r.idle = append(r.idle, t.lane)
	r.mu.Unlock()
	if gaveUp == nil {
		return r.job.Done(t.value, reply)
	}
	r.lost.Add(1)
	r.Logger.Warn("task lost", "task", gaveUp.Name, "attempts", len(gaveUp.Attempts))
	return r.job.Lost(t.value, gaveUp)
}

func (r *run[T]) shutDown() {
	r.mu.Lock()
	r.closed = true
	r.mu.Unlock()
	r.unfinished.Wait()

	// In two passes, so that the workers die side by side.
	for _, l := range r.lanes {
		if l.worker != nil {
			l.worker.dismiss()
		}
	}
	for _, l := range r.lanes {
		if l.worker != nil {
			l.worker.finish()
		}
	}
}
