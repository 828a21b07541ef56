package worker

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/budget"
	"github.com/rowfold/rowfold/merge/report"
	"github.com/rowfold/rowfold/reader"
	"github.com/rowfold/rowfold/worker/internal/protocol"
	"github.com/rowfold/rowfold/worker/pool"
)

// A shift is the tasks that one worker folds into one set of groups.
//
// Learning the keys, and sending and merging the groups, can cost more than a range does. So
// a worker answers each task with only what the proof needs, and keeps the groups until its
// shift ends. They are merged once every range in them is proved. If they are lost with the
// worker, or have a range in them that is refuted, the proved ranges are counted again.
type shift struct {
	// Only the goroutine that runs the tasks touches these, until the shift has ended.
	start       time.Time
	tasks       []*task // that were answered
	copied      int64   // bytes that the parent holds, in case they must be counted again
	descriptors int     // likewise
	groups      []byte
	inFlight    bool // it holds one of the queue's places

	merged  bool         // ahead of time, so as to print its records
	waiting atomic.Int64 // its parts that have no verdict, and one more until it has ended
}

// The limits on a shift.
const (
	longestShift   = 2 * time.Second // bounds the work that a death costs
	mostKeptGroups = 16 << 20
	mostKeptText   = 8 << 20
)

func newShift(start time.Time) *shift {
	s := &shift{start: start}
	s.waiting.Store(1)
	return s
}

// mayKeep adds what a task holds to its shift, and says whether that may go on after it.
func (r *run) mayKeep(t *task) bool {
	s := t.shift
	for _, p := range t.parts {
		in := p.input
		switch {
		case p.text != nil:
			s.copied += int64(len(p.text))
		case in.Streamed || in.Remote:
			s.copied, s.descriptors = s.copied+2*(p.End-p.Start), s.descriptors+1 // its pages are not reused meanwhile
		case len(s.tasks) == 0 || s.tasks[len(s.tasks)-1].parts[0].input != in:
			s.descriptors++
		}
	}
	// One wrong guess is likely to be followed by more, and each would spoil a shift.
	return !t.alone && r.printer == nil && !r.wrongGuess.Load() && time.Since(s.start) < longestShift &&
		s.copied < min(r.options.Memory/4, mostKeptText) && s.descriptors <= r.descriptors.mostKept(cap(r.queue.places))
}

// continueShift is the pool's Job.Next. A worker that has kept its groups is given the next
// task if one is ready, and is otherwise asked for them, so that none is ever idle with groups.
func (r *run) continueShift(t *task, message []byte) (next *task, ok bool) {
	if !protocol.Kept(message) {
		return nil, false
	}
	if next = r.queue.tryFresh(); next == nil {
		next = &task{alone: true, inFlight: t.inFlight}
		r.extraTasks.Add(1)
	} else if t.inFlight {
		r.queue.unreserve()
	}
	t.inFlight, next.shift = false, t.shift
	r.smallReplies.Store(true)
	return next, true
}

// leaveShift ends a shift whose groups are lost, and takes out of it the task that was under way.
func (r *run) leaveShift(t *task) error {
	s := t.shift
	t.shift, t.alone = nil, true
	return r.countDown(s)
}

// takeAnswer is the pool's Job.Done.
func (r *run) takeAnswer(t *task, message []byte) error {
	payloads.Put(t.payload)
	t.payload = nil
	answer, err := protocol.DecodeAnswer(message, len(t.parts))
	if err != nil {
		return err
	}
	if t.recount {
		return r.takeRecount(t, answer)
	}
	outgrown := func(reply protocol.Reply) bool { return reply.Stop == protocol.StoppedByMemory }
	if len(t.shift.tasks) > 0 && slices.ContainsFunc(answer.Replies, outgrown) { // alone, it may fit
		defer r.queue.addUrgent(t)
		r.extraTasks.Add(1)
		return r.leaveShift(t)
	}
	t.shift.groups = answer.Groups
	return r.report(t, !answer.Kept, func(i int, p *part) {
		p.reply = &answer.Replies[i]
		p.claim.outcome, p.claim.reached = replied, p.reply.End
	})
}

// giveUp is the pool's Job.Lost.
func (r *run) giveUp(t *task, cause *pool.TaskError[*task]) error {
	if t.recount {
		for _, p := range t.parts {
			r.noteMissing(p.input, p.Start, p.reply.End.Offset, cause)
			r.release(p)
		}
		return nil
	}
	t.shift.groups = nil
	return r.report(t, true, func(_ int, p *part) { p.lost, p.claim.outcome = cause, givenUp })
}

// report adds a task to its shift, and gives the proof the outcome of each of its parts.
func (r *run) report(t *task, endsShift bool, outcome func(i int, p *part)) error {
	s := t.shift
	s.tasks, s.inFlight = append(s.tasks, t), t.inFlight
	s.waiting.Add(int64(len(t.parts)))
	for i, p := range t.parts {
		p.shift = s
		if err := r.update(p.input, func() { outcome(i, p) }); err != nil {
			return err
		}
	}
	if !endsShift {
		return nil
	}
	return r.countDown(s)
}

// countDown takes in that a shift has ended, or that one of its parts has a verdict. After the
// last of those it settles the shift. It is called with no lock, so that several can merge at once.
func (r *run) countDown(s *shift) error {
	if s.waiting.Add(-1) > 0 {
		return nil
	}
	if s.inFlight {
		defer r.queue.unreserve()
	}
	var parts []*part
	for _, t := range s.tasks {
		parts = append(parts, t.parts...)
	}
	switch sound := len(s.groups) > 0 && !slices.ContainsFunc(parts, func(p *part) bool { return !p.proved }); {
	case s.merged, r.abandoned(len(r.sources) - 1):
	case sound:
		if err := r.merge(s.groups, parts); err != nil {
			return err
		}
	default:
		parts = r.recount(s)
	}
	s.tasks, s.groups = nil, nil
	for _, p := range parts {
		r.release(p)
	}
	return nil
}

// recount hands out again the proved parts of a shift, and returns the others.
func (r *run) recount(s *shift) (others []*part) {
	for _, t := range s.tasks {
		again := &task{recount: true}
		for _, p := range t.parts {
			if p.proved {
				again.parts = append(again.parts, p)
			} else {
				others = append(others, p)
			}
		}
		if len(again.parts) > 0 {
			r.extraTasks.Add(1)
			r.queue.addUrgent(again)
		}
	}
	return others
}

// takeRecount merges the groups of parts whose replies were accepted before.
func (r *run) takeRecount(t *task, answer protocol.Answer) error {
	for i, p := range t.parts {
		switch reply := answer.Replies[i]; {
		case reply.Stop == protocol.StoppedByMemory:
			return &budget.Error{Budget: r.budget, InWorker: true}
		case reply.Stop != protocol.Finished || reply.End != p.reply.End:
			return fmt.Errorf("%s: %w", p.input.Name, reader.ErrChanged)
		}
		if err := p.verify(); err != nil {
			return err
		}
	}
	if err := r.merge(answer.Groups, t.parts); err != nil {
		return err
	}
	for _, p := range t.parts {
		r.release(p)
	}
	return nil
}

// merge adds the groups of some parts to the total.
func (r *run) merge(groups []byte, parts []*part) error {
	var size int64
	for _, p := range parts {
		size += p.End - p.Start
	}
	r.smallReplies.Store(int64(len(groups)) < size/16)

	start := time.Now()
	err := r.groups.Merge(groups)
	if r.Trace && len(parts) > 0 {
		name := "merge " + parts[0].String()
		if len(parts) > 1 {
			name += fmt.Sprintf(" and %d more", len(parts)-1)
		}
		r.trace(report.Span{Lane: report.Parent, Name: name}, start, time.Now())
	}
	if errors.Is(err, aggregate.ErrMemory) {
		return &budget.Error{Budget: r.budget}
	}
	return err
}
