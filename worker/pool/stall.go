package pool

import (
	"fmt"
	"sync"
	"time"
)

// A stall is counted in ticks that the parent saw pass, not read off the clock,
// so time spent suspended is no part of it.
const (
	ticksPerTimeout = 8
	// Two more allow for a heartbeat that is sent, and then noticed, a tick late.
	ticksToStall = ticksPerTimeout + 2
)

func stallTick(timeout time.Duration) time.Duration {
	return max(timeout/ticksPerTimeout, time.Millisecond)
}

// watch aborts the process if progress keeps returning the same number for the
// timeout. After stop returns, it no longer will.
func (p *process) watch(timeout time.Duration, progress func() uint64) (stop func()) {
	if timeout == 0 {
		return func() {}
	}
	w := &watchdog{process: p, timeout: timeout, progress: progress, lastTick: time.Now()}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.timer = time.AfterFunc(stallTick(timeout), w.tick)
	return w.stop
}

type watchdog struct {
	process  *process
	timeout  time.Duration
	progress func() uint64

	mu         sync.Mutex
	timer      *time.Timer // nil once stopped
	lastTick   time.Time
	lastSeen   uint64
	quietTicks int
}

func (w *watchdog) tick() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.timer == nil {
		return
	}
	tick := stallTick(w.timeout)
	wasSuspended := time.Since(w.lastTick) > 2*tick+20*time.Millisecond
	if seen := w.progress(); seen != w.lastSeen {
		w.lastSeen, w.quietTicks = seen, 0
	} else if !wasSuspended {
		w.quietTicks++
	}
	if w.quietTicks == ticksToStall {
		w.process.abort(fmt.Errorf("%w: no progress for %v", ErrStalled, w.timeout))
		return
	}
	w.lastTick = time.Now()
	w.timer.Reset(tick)
}

func (w *watchdog) stop() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.timer.Stop()
	w.timer = nil
}
