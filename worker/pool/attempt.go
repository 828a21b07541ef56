package pool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"syscall"
	"time"
)

// signalGrace is how long a death by a signal that people send to a whole
// process group is held back, in case the parent is about to stop for it too.
const signalGrace = 250 * time.Millisecond

// runWithRetries tries a task until it has a reply, gives it up, or meets an error that ends the run.
func (r *run[T]) runWithRetries(t task[T]) (reply []byte, lost *TaskError[T], err error) {
	var failures []Attempt[T]
	for number := 1; r.ctx.Err() == nil; number++ {
		req, err := r.job.Request(t.value, number)
		if err != nil {
			return nil, nil, err
		}
		if err := req.validate(r.job.Handler); err != nil {
			return nil, nil, fmt.Errorf("%s: %w", r.name(t), err)
		}
		a := r.attempt(t, number, req)
		if a.Err == nil || r.ctx.Err() != nil || !isDeath(a.Err) {
			return a.Output, nil, a.Err
		}
		if r.Policy == FailFast || !errors.Is(a.Err, ErrChaos) {
			a.Output = nil
			failures = append(failures, a)
		}
		if r.Policy == FailFast || len(failures) > r.Retries {
			return nil, &TaskError[T]{Task: t.value, Name: r.name(t), Attempts: failures}, nil
		}
		r.retries.Add(1)
		r.Logger.Warn("retrying", "task", r.name(t), "attempt", number, "pid", a.PID, "cause", a.Err)
	}
	return nil, nil, context.Cause(r.ctx)
}

func (r *run[T]) attempt(t task[T], number int, req Request) Attempt[T] {
	a := Attempt[T]{Task: t.value, Number: number, Worker: t.slot.index, Start: time.Now()}
	chaosKills := r.Chaos > 0 && rand.Float64() < r.Chaos
	started := func(p *process) {
		a.PID = p.pid
		r.notify(r.job.OnStart, a)
		if chaosKills {
			r.killAtRandom(p)
		}
	}
	var o outcome
	if r.job.Handler == "" {
		o = r.runCommand(req, chaosKills, started, func() {
			r.Logger.Warn("waiting for a background process that holds the output open; the command itself has ended", "task", r.name(t), "pid", a.PID)
		})
	} else if o.err = r.workerFor(t, number); o.err == nil {
		w := t.slot.worker
		started(w.process)
		if o = w.call(r.setup(), req, number, chaosKills); o.err != nil {
			t.slot.worker = nil
		} else if r.job.OnFinish != nil {
			o.stderr = w.stderr.take()
		}
	}

	if handlerErr, ok := errors.AsType[*HandlerError](o.err); ok && handlerErr.Name == "" {
		o.err = &HandlerError{Name: r.name(t), Message: handlerErr.Message}
	}

	a.End, a.Output, a.Stderr, a.Err = time.Now(), o.output, o.stderr, o.err
	a.ExitStatus = o.status.ExitStatus()
	if o.status.Signaled() {
		a.Signal = o.status.Signal()
	}
	switch {
	case chaosKills && (a.Err == nil || isDeath(a.Err)):
		a.Err = ErrChaos // even for a silent command that ended before the signal came
	case a.Err == nil:
		r.lastDuration.Store(int64(a.End.Sub(a.Start)))
	case a.Signal == syscall.SIGINT || a.Signal == syscall.SIGTERM || a.Signal == syscall.SIGHUP:
		select {
		case <-r.ctx.Done():
			a.Err = context.Cause(r.ctx)
		case <-time.After(signalGrace):
		}
	}
	if a.PID != 0 {
		r.notify(r.job.OnFinish, a)
	}
	return a
}

// workerFor readies the slot's worker for an attempt.
func (r *run[T]) workerFor(t task[T], attempt int) error {
	if t.follows && attempt == 1 { // even if it has died, so that the job learns of that
		return nil
	}
	t.slot.starting.Wait()
	if err := cmp.Or(context.Cause(r.ctx), checkSize("setup", r.setup())); err != nil {
		return err
	}
	return r.ensureWorker(t.slot)
}

// ensureWorker starts a worker unless the slot has a live one. One that died while idle has cost no
// task an attempt, and is quietly replaced unless every death must end the run.
func (r *run[T]) ensureWorker(l *slot) (err error) {
	if l.worker != nil && r.Policy != FailFast && l.worker.dead() {
		r.Logger.Debug("idle worker died", "pid", l.worker.pid)
		l.worker.finish()
		l.worker = nil
	}
	if l.worker == nil {
		l.worker, err = r.startWorker()
	}
	return err
}

// killAtRandom kills the process at a random moment that should fall within its task.
func (r *run[T]) killAtRandom(p *process) {
	delay := time.Duration(rand.Int64N(r.lastDuration.Load()/2 + 1))
	// Timers are too coarse for a short task. A handler then dies as it replies, and a command at once.
	if r.job.Handler == "" && delay < time.Millisecond {
		p.abort(ErrChaos)
		p.signal()
		return
	}
	time.AfterFunc(delay, func() { p.abort(ErrChaos) })
}

func (r *run[T]) notify(hook func(Attempt[T]), a Attempt[T]) {
	if hook != nil {
		r.hookMu.Lock()
		defer r.hookMu.Unlock()
		hook(a)
	}
}

func (r *run[T]) name(t task[T]) string {
	if r.job.Name == nil {
		return fmt.Sprintf("task %d", t.serial)
	}
	return r.job.Name(t.value)
}
