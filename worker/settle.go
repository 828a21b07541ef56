package worker

import (
	"cmp"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/merge"
	"github.com/rowfold/rowfold/merge/report"
	"github.com/rowfold/rowfold/reader"
)

// An input is an open file or stream. Its ranges are settled strictly in order:
// a reply counts only if its range starts where the one before it ended. That
// proves each guess at a record's start, and that the ranges cover the input.
type input struct {
	*reader.Input // nil if it was never opened
	place         int
	source        aggregate.Source
	setup         []byte
	record        merge.Input
	start, stop   int64 // of this run's share
	empty         bool  // it has no share

	mutex   sync.Mutex // guards all below
	queue   []*task    // cut but not settled
	proved  int64      // where the next record starts
	merging int        // replies that are settled but not yet merged
	allCut  bool
	cutErr  error // comes after every range
	closed  bool

	findings findings

	ended   bool   // well, and it waits its turn to be accounted for; the run's mutex guards it
	rejects []byte // likewise
}

// findings are what an input adds to the Summary.
type findings struct {
	skipped []*aggregate.RowError
	missing []MissingRange
	redone  int
}

// A task is a range on its way to a worker and back.
type task struct {
	*reader.Range
	input *input
	reply *reply
	lost  error

	// Of a small file: see bundle.go.
	text   []byte
	rides  bool // with another task, and on its ticket
	riders []*task
}

func (t *task) withRiders() []*task { return append([]*task{t}, t.riders...) }

func (t *task) String() string {
	name := t.Range.String()
	if len(t.riders) > 0 {
		name += ", with the small files up to " + t.riders[len(t.riders)-1].input.Name
	}
	return name
}

func (in *input) guess() func([]byte) int {
	if in.source.Layout.Quoted() {
		return in.source.Layout.GuessStart
	}
	return nil
}

// enqueue hands a task that has its ticket to the pool, unless its input is closed.
func (r *run) enqueue(t *task) bool {
	in := t.input
	in.mutex.Lock()
	defer in.mutex.Unlock()
	if in.closed || r.abandoned(in.place) {
		r.release(t)
		return false
	}
	in.queue = append(in.queue, t)
	if !t.rides {
		r.tasks <- t
	}
	return true
}

// takeTicket waits for a ticket, and says whether the run is still on.
func (r *run) takeTicket() bool {
	select {
	case r.tickets <- struct{}{}:
		return true
	case <-r.ctx.Done():
		return false
	}
}

func (r *run) release(t *task) {
	if t.Release(); !t.rides {
		<-r.tickets
	}
}

func (r *run) endOfCuts(in *input, err error) {
	if err := r.settle(in, func() { in.allCut, in.cutErr = true, err }); err != nil {
		r.cancel(err)
	}
}

// settleAll applies news of a task and its riders, in order.
func (r *run) settleAll(leader *task, news func(i int, t *task)) error {
	for i, t := range leader.withRiders() {
		if err := r.settle(t.input, func() { news(i, t) }); err != nil {
			return err
		}
	}
	return nil
}

// settle applies news of an input, and merges the replies that are now proved.
// Merging holds no lock of ours, so that several replies can merge at once.
func (r *run) settle(in *input, news func()) (err error) {
	for _, t := range r.advance(in, news) {
		if err == nil && len(t.reply.partial) > 0 {
			err = r.mergeStep("merge "+t.String(), func() error { return r.partial.Merge(t.reply.partial) })
		}
		t.reply = nil
		r.release(t) // even after an error: it has left the queue, so nothing else would
		if err == nil {
			r.advance(in, func() { in.merging-- })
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
		return &MemoryError{Budget: r.budget}
	}
	return err
}

// advance settles the front of the queue, and returns the tasks to merge.
func (r *run) advance(in *input, news func()) (proved []*task) {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	news()
	for !in.closed && len(in.queue) > 0 && (in.queue[0].reply != nil || in.queue[0].lost != nil) {
		t := in.queue[0]
		switch {
		case r.abandoned(in.place):
			r.release(t)
		case t.Start != in.proved && in.proved < t.End:
			r.redo(t)
			return proved
		case t.Start != in.proved: // the record before ran right through it
			r.release(t)
		case t.lost != nil:
			in.findings.missing = append(in.findings.missing, MissingRange{in.Name, t.Start, t.End, t.lost})
			in.proved = t.End
			r.release(t)
		default:
			if err := r.accept(t); err != nil {
				r.fail(in.place, err)
				continue
			}
			proved, in.merging = append(proved, t), in.merging+1
		}
		in.queue = in.queue[1:]
		r.progress(t.Disk)
	}
	if !in.closed && in.allCut && len(in.queue) == 0 && in.merging == 0 && !r.abandoned(in.place) {
		r.finish(in)
	}
	return proved
}

// redo replaces the first task of a queue with one from the true start of a record.
func (r *run) redo(t *task) {
	in := t.input
	again := &task{Range: in.Range(in.proved, t.End), input: in}
	again.Disk = t.Disk
	t.Release()
	in.queue[0] = again
	in.findings.redone++
	r.tasks <- again
}

// accept takes in what a proved reply says, beside its groups.
func (r *run) accept(t *task) error {
	in, trouble := t.input, &t.reply.trouble
	switch trouble.Stop {
	case stoppedByChange:
		return fmt.Errorf("%s: %w", in.Name, reader.ErrChanged)
	case stoppedByMemory:
		return &MemoryError{Budget: r.budget, InWorker: true}
	case stoppedByRow:
		bad, err := r.locate(t, trouble.Rows[0])
		if err := cmp.Or(in.Verify(), err); err != nil {
			return err
		}
		if r.share.mayStartInQuotes(in) {
			r.share.record.Held = bad
			return errHeld
		}
		return bad
	}
	for _, row := range trouble.Rows[:min(len(trouble.Rows), skippedShown-len(in.findings.skipped))] {
		bad, err := r.locate(t, row)
		if err != nil {
			return err
		}
		in.findings.skipped = append(in.findings.skipped, bad)
	}
	in.proved = t.Start + t.reply.end
	r.lean.Store(int64(len(t.reply.partial)) < t.reply.end/16)
	return r.reject(in, trouble.Rejects)
}

// errHeld ends a shard early, but well: merging will tell if its bad row is real.
var errHeld = errors.New("a bad row is held until the shard's start is proved")

func (r *run) locate(t *task, row badRow) (_ *aggregate.RowError, err error) {
	line := ^(t.Start + row.Offset)
	if !r.Uncounted || t.input.Streamed {
		line, err = t.Line(t.Start + row.Offset)
	}
	return &aggregate.RowError{File: t.input.Name, Line: line, Cause: row.Cause, Row: row.Text}, err
}

// finish closes an input whose every range is merged.
func (r *run) finish(in *input) {
	if in.Input != nil {
		if err := cmp.Or(in.cutErr, in.Verify()); err != nil {
			r.fail(in.place, err)
			return
		}
		if !in.empty && !in.Streamed && in.proved < in.stop && !in.HalfWritten() {
			r.fail(in.place, fmt.Errorf("%s: the ranges end at byte %d of %d", in.Name, in.proved, in.stop))
			return
		}
	}
	in.close()
	r.account(in)
}

// discard closes an input at whatever point it has reached.
func (in *input) discard() {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	for _, t := range in.queue {
		t.Release()
	}
	in.close()
}

func (in *input) close() {
	if !in.closed && in.Input != nil {
		_ = in.Close() // it was only read
	}
	in.queue, in.closed = nil, true
}
