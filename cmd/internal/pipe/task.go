package pipe

import (
	"cmp"
	"context"
	"fmt"

	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/reader"
	"github.com/rowfold/rowfold/worker/pool"
)

// A task is a range and its latest attempt. It belongs to the pool until it is
// finished or the pool has stopped, and then to the printer.
type task struct {
	source.Range
	source.Extent
	number   int // from 1
	finished chan struct{}

	feed   *feed
	output spool
	stderr []byte
	lost   error
}

// ranges yields the input's ranges, each as a task with no number yet.
func (r *run) ranges(yield func(*task, error) bool) {
	if !r.quoted {
		for part, err := range r.in.Ranges(int64(len(r.header)), r.in.About().Size, func(int64) int64 { return r.RangeSize }) {
			if err != nil {
				yield(nil, err)
			} else if !yield(&task{Range: part, Extent: *part.Place()}, nil) {
				return
			}
		}
		return
	}
	for rows, err := range handle.New[reader.Input](r.in).Ranges(r.RangeSize) {
		if err != nil {
			yield(nil, err)
			return
		}
		text := handle.Get(rows).Range
		if text == nil { // it only marks the end
			return
		}
		t := &task{Range: text, Extent: *text.Place()}
		if t.End, t.Window.Length = rows.End, rows.End-rows.Start; !yield(t, nil) { // its last row may run on
			return
		}
	}
}

// cut yields a task for each range, waiting while too many are unprinted.
func (r *run) cut(ctx context.Context, yield func(*task) bool) {
	number := 0
	for t, err := range r.ranges {
		if err != nil {
			r.cutErr = err
			return
		}
		number++
		t.number, t.finished, t.output = number, make(chan struct{}), spool{memory: &r.memory}
		select {
		case r.queue <- t:
			if yield(t) {
				continue
			}
		case <-ctx.Done():
		}
		t.Release()
		return
	}
}

// request drops what is left of any earlier attempt, and sets up the next.
func (r *run) request(t *task, _ int) (_ pool.Request, err error) {
	t.output.reset()
	if err := r.stopFeed(t); err != nil {
		return pool.Request{}, err
	}
	if t.feed, err = newFeed(r.header, &t.Extent, r.pipeSize); err != nil {
		return pool.Request{}, err
	}
	return pool.Request{Args: r.Command, OKExit: r.OKExit, Stdin: t.feed.readEnd, Stdout: &t.output}, nil
}

// stopFeed returns an error if the last command may not have been given the true text.
func (r *run) stopFeed(t *task) error {
	if t.feed == nil {
		return nil
	}
	err := t.feed.stop()
	t.feed = nil
	if err != nil {
		err = fmt.Errorf("%s: %w", t, err)
	}
	return cmp.Or(r.in.Verify(), err)
}

// finish passes a task to the printer.
func (r *run) finish(t *task) error {
	if err := r.stopFeed(t); err != nil {
		return err
	}
	t.Release()
	close(t.finished)
	return nil
}

// discard frees all that a task holds.
func (t *task) discard() {
	if t.feed != nil {
		_ = t.feed.stop() // its output is not wanted
	}
	t.output.reset()
	t.Release()
}
