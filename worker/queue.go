package worker

import (
	"context"
	"iter"
	"sync"
)

// A queue holds the tasks that wait for a worker, and bounds the work that is in flight.
type queue struct {
	places chan struct{} // one is taken for each new task, and for each answer that waits to be merged
	fresh  chan *task    // never full, since each has a place

	mutex  sync.Mutex
	urgent []*task       // work that is done again, and that merging waits for
	wake   chan struct{} // says that urgent has grown
}

func newQueue(places int) *queue {
	return &queue{places: make(chan struct{}, places), fresh: make(chan *task, places), wake: make(chan struct{}, 1)}
}

// reserve waits for a place, and says whether the run is still on.
func (q *queue) reserve(ctx context.Context) bool {
	select {
	case q.places <- struct{}{}:
		return true
	case <-ctx.Done():
		return false
	}
}

func (q *queue) unreserve() { <-q.places }

// add queues new parts in a place that was reserved for them.
func (q *queue) add(parts ...*part) { q.fresh <- &task{parts: parts, inFlight: true} }

// addUrgent queues a task ahead of the new ones. It needs no place, so it never waits.
func (q *queue) addUrgent(t *task) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	t.alone, q.urgent = true, append(q.urgent, t)
	select {
	case q.wake <- struct{}{}:
	default:
	}
}

func (q *queue) takeUrgent() (t *task) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if len(q.urgent) > 0 {
		t, q.urgent = q.urgent[0], q.urgent[1:]
	}
	return t
}

// tryFresh returns a new task, or nil if there is none or an urgent one waits for a worker.
func (q *queue) tryFresh() *task {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if len(q.urgent) > 0 {
		return nil
	}
	select {
	case t := <-q.fresh:
		return t
	default:
		return nil
	}
}

// until yields tasks as they come, up to the end of the run.
func (q *queue) until(ctx context.Context, allDone <-chan struct{}) iter.Seq[*task] {
	return func(yield func(*task) bool) {
		for {
			t := q.takeUrgent()
			if t == nil {
				select {
				case t = <-q.fresh:
				case <-q.wake:
					continue
				case <-allDone:
					return
				case <-ctx.Done():
					return
				}
			}
			if !yield(t) {
				return
			}
		}
	}
}
