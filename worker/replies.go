package worker

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/budget"
	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/merge/report"
	"github.com/rowfold/rowfold/reader"
	"github.com/rowfold/rowfold/worker/internal/protocol"
	"github.com/rowfold/rowfold/worker/pool"
)

// enqueue hands a task to the pool, unless its input is closed. The task must have
// its place in flight, or be in a bundle.
func (r *run) enqueue(t *task) bool {
	in := t.input
	in.mutex.Lock()
	defer in.mutex.Unlock()
	if in.closed || r.abandoned(in.place) {
		r.release(t)
		return false
	}
	t.claim = in.proof.add(t, t.Start, t.End)
	if !t.inBundle {
		r.tasks <- t
	}
	return true
}

// reserve waits until one more task may be in flight, and says whether the run is still on.
func (r *run) reserve() bool {
	select {
	case r.inFlight <- struct{}{}:
		return true
	case <-r.ctx.Done():
		return false
	}
}

func (r *run) release(t *task) {
	t.Release()
	if !t.inBundle {
		<-r.inFlight
	}
}

func (r *run) endOfCuts(in *input, err error) {
	if err := r.update(in, func() { in.allCut, in.cutErr = true, err }); err != nil {
		r.cancel(err)
	}
}

// takeReplies takes in a worker's answer to a task and to those that it carried.
func (r *run) takeReplies(carrier *task, message []byte) error {
	replies, err := protocol.DecodeReplies(message, 1+len(carrier.bundled))
	if err != nil {
		return err
	}
	return r.updateBundle(carrier, func(i int, t *task) {
		t.reply = &replies[i]
		t.claim.outcome, t.claim.reached = replied, t.reply.End
	})
}

// giveUp takes in that no worker survived a task.
func (r *run) giveUp(carrier *task, err *pool.TaskError[*task]) error {
	return r.updateBundle(carrier, func(_ int, t *task) { t.lost, t.claim.outcome = err, givenUp })
}

func (r *run) updateBundle(carrier *task, change func(i int, t *task)) error {
	for i, t := range carrier.withBundled() {
		if err := r.update(t.input, func() { change(i, t) }); err != nil {
			return err
		}
	}
	return nil
}

// update changes an input under its lock, and merges the replies that are then proved.
// Merging holds no lock of this package, so that several replies can merge at once.
func (r *run) update(in *input, change func()) (err error) {
	for _, t := range r.prove(in, change) {
		if err == nil && len(t.reply.Groups) > 0 {
			err = r.mergeStep("merge "+t.String(), func() error { return r.groups.Merge(t.reply.Groups) })
		}
		t.reply = nil
		r.release(t) // even after an error: its claim is closed, so nothing else would
		if err == nil {
			r.prove(in, func() { in.merging-- })
		}
	}
	return err
}

func (r *run) mergeStep(name string, merge func() error) error {
	start := time.Now()
	err := merge()
	if r.Trace {
		r.trace(report.Span{Lane: report.Parent, Name: name}, start, time.Now())
	}
	if errors.Is(err, aggregate.ErrMemory) {
		return &budget.Error{Budget: r.budget}
	}
	return err
}

// prove changes an input, acts on every verdict that follows, and returns the tasks to merge.
func (r *run) prove(in *input, change func()) (toMerge []*task) {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	change()
	for c, v := in.proof.judge(); v != undecided; c, v = in.proof.judge() {
		t := c.item
		switch {
		case v == refuted:
			r.redo(t)
			continue
		case v == superseded, r.abandoned(in.place):
			r.release(t)
		case v == missing:
			in.findings.missing = append(in.findings.missing, MissingRange{in.Name, t.Start, t.End, t.lost})
			r.release(t)
		default:
			if err := r.accept(t); err != nil {
				r.fail(in.place, err)
				r.release(t)
				continue
			}
			toMerge, in.merging = append(toMerge, t), in.merging+1
		}
		r.progress(t.Disk)
	}
	if !in.closed && in.allCut && len(in.proof.open) == 0 && in.merging == 0 && !r.abandoned(in.place) {
		r.finish(in)
	}
	return toMerge
}

// redo hands out a refuted range again, from the boundary that its claim now has.
func (r *run) redo(t *task) {
	in, c := t.input, t.claim
	if r.abandoned(in.place) {
		r.release(t)
		return
	}
	c.item = newTask(t.Range, in)
	if c.from.Offset != t.Start { // never in a stream, which is cut at whole records
		c.item = newTask(in.Range(c.from.Offset, t.End), in)
		c.item.Disk = t.Disk
		t.Release()
	}
	c.item.claim = c
	in.findings.redone++
	r.tasks <- c.item
}

// accept takes in what a proved reply says, beside its groups.
func (r *run) accept(t *task) error {
	in, reply := t.input, t.reply
	switch reply.Stop {
	case protocol.StoppedByChange:
		return fmt.Errorf("%s: %w", in.Name, reader.ErrChanged)
	case protocol.StoppedByMemory:
		return &budget.Error{Budget: r.budget, InWorker: true}
	case protocol.StoppedByRow:
		bad, err := r.locate(t, reply.Rows[0])
		if err := cmp.Or(in.Verify(), err); err != nil {
			return err
		}
		if r.share.MayStartInRecord(in.place, in.Input, in.span.Start.Offset) {
			r.share.Record.Held = bad
			return errHeld
		}
		return bad
	}
	for _, row := range reply.Rows[:min(len(reply.Rows), protocol.SkippedShown-len(in.findings.skipped))] {
		bad, err := r.locate(t, row)
		if err != nil {
			return err
		}
		in.findings.skipped = append(in.findings.skipped, bad)
	}
	in.findings.records.Add(reply.Findings)
	r.smallReplies.Store(int64(len(t.reply.Groups)) < (reply.End.Offset-t.Start)/16)
	return r.reject(in, reply.Rejects)
}

// errHeld ends a shard early without failing it: merging will tell if its bad row is real.
var errHeld = errors.New("a bad row is held until the shard's start is proved")

func (r *run) locate(t *task, row protocol.BadRow) (_ *aggregate.RowError, err error) {
	bad := &aggregate.RowError{File: t.input.Name, Offset: row.Offset, Cause: row.Cause, Row: row.Text}
	if !handle.Get(&r.Job).Uncounted || t.input.Streamed {
		bad.Line, err = t.Line(row.Offset)
	}
	return bad, err
}

// verify completes the record of an input that has been read, and checks that it did not change.
func (r *run) verify(in *input) error {
	if in.cutErr != nil {
		return in.cutErr
	}
	err := r.fingerprint(in)
	return cmp.Or(in.Verify(), err, r.share.CheckContext(in.place, in.Input, in.proof.proved))
}

// finish closes an input whose every range is merged.
func (r *run) finish(in *input) {
	if in.Input != nil {
		if err := r.verify(in); err != nil {
			r.fail(in.place, err)
			return
		}
		if !in.span.Empty && !in.Streamed && in.proved() < in.span.Stop && !in.HalfWritten() && !in.Growing() {
			r.fail(in.place, fmt.Errorf("%s: the ranges end at byte %d of %d", in.Name, in.proved(), in.span.Stop))
			return
		}
	}
	in.close()
	r.account(in)
}
