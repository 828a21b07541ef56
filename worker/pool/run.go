package pool

import (
	"context"
	"iter"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rowfold/rowfold/internal/osfile"
)

// descriptorsPerWorker are its pipes, with the ends that the parent holds while it starts.
const descriptorsPerWorker = 9

// Run runs every task of the job, and returns when all its children are reaped.
//
// The error is a [*TaskError], [*StartError] or [*HandlerError], one that wraps
// [ErrSettings], one from the job's own functions, or the cause of ctx's end.
// Tasks lost under [KeepGoing] are not an error.
func Run[T any](ctx context.Context, s Settings, job Job[T]) (Summary, error) {
	exitIfMeantToServe()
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
		runners:   1,
	}
	osfile.Expect(r.Min * descriptorsPerWorker)
	if job.Handler != "" && ctx.Err() == nil {
		r.startMinimum()
	}
	go func() {
		// Not on the caller's goroutine: if that is locked to its thread, no other could pull.
		r.next, r.stop = iter.Pull(job.Tasks)
		r.runTasks()
	}()
	select {
	case <-r.exhausted:
	case <-ctx.Done():
	}
	r.shutDown()

	sum := Summary{
		Tasks: r.pulled, Retries: int(r.retries.Load()), Lost: int(r.lost.Load()),
		Workers: len(r.slots), Started: int(r.started.Load()), Elapsed: time.Since(start),
	}
	r.Logger.Info("run ended", "tasks", sum.Tasks, "retries", sum.Retries, "lost", sum.Lost,
		"workers", sum.Workers, "started", sum.Started, "elapsed", sum.Elapsed)
	return sum, context.Cause(ctx)
}

// A run has no dispatcher. Up to Max goroutines, its runners, each pull a task,
// take a slot and run the task to its end, so nothing is handed from one thread
// to another between a reply and the next task. A task stays with its runner
// until it succeeds or is given up, which puts retries ahead of new tasks.
type run[T any] struct {
	launcher
	job  Job[T]
	fail context.CancelCauseFunc

	setupOnce sync.Once
	setupData []byte

	pullMu    sync.Mutex // held for as long as the iterator blocks, so Run never takes it
	next      func() (T, bool)
	stop      func()
	exhausted chan struct{}

	mu      sync.Mutex
	closed  bool // no further task may begin
	pulled  int
	runners int
	busy    int // runners that have a task
	slots   []*slot
	idle    []*slot // the most recently used last

	unfinished    sync.WaitGroup
	hookMu        sync.Mutex
	retries, lost atomic.Int64
	lastDuration  atomic.Int64 // of a successful attempt, from which chaos picks its moment
}

// A slot is the place of one child. Its worker is nil for commands, and until needed.
type slot struct {
	index    int
	worker   *worker
	starting sync.WaitGroup // guards worker, if that is one of the first Min
}

// A task is a task of the job, with its place in the run.
type task[T any] struct {
	value   T
	serial  int // from 1
	slot    *slot
	follows bool // Job.Next gave it
}

// startMinimum starts the first workers side by side, and waits for none of them.
func (r *run[T]) startMinimum() {
	for i := range r.Min {
		l := &slot{index: i}
		r.slots = append(r.slots, l)
		l.starting.Go(func() {
			if err := r.ensureWorker(l); err != nil {
				r.fail(err)
			}
		})
	}
	for _, l := range slices.Backward(r.slots) {
		r.idle = append(r.idle, l)
	}
}

func (r *run[T]) setup() []byte {
	if r.job.Setup != nil {
		r.setupOnce.Do(func() { r.setupData = r.job.Setup() })
	}
	return r.setupData
}

func (r *run[T]) runTasks() {
	for {
		t, ok := r.pull()
		if !ok {
			return
		}
		for next := &t; next != nil; {
			var err error
			if next, err = r.complete(*next); err != nil {
				r.fail(err)
			}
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

// admit gives the task a slot, and starts another runner if none is free to pull the next.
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
		t.slot, r.idle = r.idle[last], r.idle[:last]
	} else {
		t.slot = &slot{index: len(r.slots)}
		r.slots = append(r.slots, t.slot)
	}
	if r.busy++; r.busy == r.runners && r.runners < r.Max {
		r.runners++
		go r.runTasks()
	}
	return true
}

// complete runs a task, and then calls Done or Lost. It returns any task that follows in the same slot.
func (r *run[T]) complete(t task[T]) (next *task[T], err error) {
	reply, lost, err := r.runWithRetries(t)
	switch {
	case err != nil:
		return nil, err
	case lost == nil:
		if next = r.passOn(t, reply); r.job.Done == nil {
			return next, nil
		}
		return next, r.job.Done(t.value, reply)
	case r.Policy != KeepGoing:
		return nil, lost
	}
	r.free(t.slot)
	r.lost.Add(1)
	r.Logger.Warn("task lost", "task", lost.Name, "attempts", len(lost.Attempts))
	return nil, r.job.Lost(t.value, lost)
}

// passOn gives a task's slot to the one that Job.Next names, or else frees it. That comes
// before Done, so that a task which Done lets out of the iterator finds an idle worker.
func (r *run[T]) passOn(t task[T], reply []byte) *task[T] {
	if r.job.Next != nil {
		if value, ok := r.job.Next(t.value, reply); ok {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.pulled++
			return &task[T]{value: value, serial: r.pulled, slot: t.slot, follows: true}
		}
	}
	r.free(t.slot)
	return nil
}

func (r *run[T]) free(l *slot) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.idle = append(r.idle, l)
}

func (r *run[T]) shutDown() {
	r.mu.Lock()
	r.closed = true
	r.mu.Unlock()
	r.unfinished.Wait()

	var stopping sync.WaitGroup
	for _, l := range r.slots {
		stopping.Go(l.stop)
	}
	stopping.Wait()
}

// stop ends and reaps the slot's worker, which is idle.
func (l *slot) stop() {
	if l.starting.Wait(); l.worker != nil {
		l.worker.stopIdle()
		l.worker.finish()
	}
}
