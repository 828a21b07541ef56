package worker

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/budget"
	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/reader"
	"github.com/rowfold/rowfold/worker/internal/protocol"
)

// claim opens the claim of a new part, and says whether its input still matters.
func (r *run) claim(p *part) bool {
	in := p.input
	in.mutex.Lock()
	defer in.mutex.Unlock()
	if in.finished || r.abandoned(in.place) {
		p.Release()
		return false
	}
	p.claim = in.proof.add(p, p.Start, p.End)
	r.track(p)
	return true
}

func (r *run) endOfCuts(in *input, err error) {
	if err := r.update(in, func() { in.allCut, in.cutErr = true, err }); err != nil {
		r.cancel(err)
	}
}

// update changes an input under its lock, and acts on all that follows for it and for
// the inputs that were waiting their turn behind it.
func (r *run) update(in *input, change func()) error {
	for ; in != nil; change = func() {} {
		var judged []*part
		judged, in = r.prove(in, change)
		for _, p := range judged {
			if err := r.countDown(p.shift); err != nil {
				return err
			}
		}
	}
	return nil
}

// prove changes an input, and returns the parts that then get a verdict. If that finishes
// the input, it also returns any whose turn has come.
func (r *run) prove(in *input, change func()) (judged []*part, next *input) {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	change()
	if in.finished || r.mustWait(in) {
		return nil, nil
	}
	for !r.abandoned(in.place) {
		c, v := in.proof.judge()
		if v == undecided {
			if in.allCut && len(in.proof.open) == 0 {
				next = r.finish(in)
			}
			return judged, next
		}
		judged = append(judged, c.item)
		r.enact(c.item, v)
	}
	return append(judged, in.proof.dropAnswered()...), nil // their shifts hold places that earlier inputs need
}

func (r *run) enact(p *part, v verdict) {
	switch v {
	case refuted:
		r.wrongGuess.Store(true)
		r.redo(p)
		return
	case superseded:
		r.wrongGuess.Store(true)
	case missing:
		r.noteMissing(p.input, p.Start, p.End, p.lost)
	default:
		if err := r.accept(p); err != nil {
			r.fail(p.input.place, err)
			return
		}
		p.proved = true
	}
	r.progress(p.Disk)
}

// redo hands out a refuted range again, from the boundary that its claim now has.
func (r *run) redo(p *part) {
	in, c := p.input, p.claim
	if p.handed = c.from.Offset == p.Start; p.handed { // always in a stream, which is cut at whole records
		c.item = newPart(p.Range, in)
	} else {
		c.item = newPart(in.Range(c.from.Offset, p.End), in)
		c.item.Disk = p.Disk
	}
	c.item.claim = c
	in.findings.redone++
	r.track(c.item)
	r.queue.addUrgent(&task{parts: []*part{c.item}})
}

// accept takes in what a proved reply says, beside its groups.
func (r *run) accept(p *part) error {
	in, reply := p.input, p.reply
	switch reply.Stop {
	case protocol.StoppedByChange:
		return fmt.Errorf("%s: %w", in.Name, reader.ErrChanged)
	case protocol.StoppedByMemory:
		return &budget.Error{Budget: r.budget, InWorker: true}
	case protocol.StoppedByRow:
		return r.stopAtBadRow(p)
	}
	for _, row := range reply.Rows[:min(len(reply.Rows), protocol.SkippedShown-len(in.findings.skipped))] {
		bad, err := r.locate(p, row)
		if err != nil {
			return err
		}
		in.findings.skipped = append(in.findings.skipped, bad)
	}
	in.findings.records.Add(reply.Findings)
	if len(reply.Rejects) > 0 {
		if _, err := r.Rejects.Write(reply.Rejects); err != nil {
			return fmt.Errorf("saving the rejects: %w", err)
		}
	}
	return r.print(p)
}

func (r *run) stopAtBadRow(p *part) error {
	in := p.input
	bad, err := r.locate(p, p.reply.Rows[0])
	if err := cmp.Or(in.Verify(), err); err != nil {
		return err
	}
	if r.share.MayStartInRecord(in.place, in.Input, in.span.Start.Offset) {
		r.share.Record.Held = bad
		return errHeld
	}
	return cmp.Or[error](r.print(p), bad)
}

// errHeld ends a shard early without failing it: merging will tell if its bad row is real.
var errHeld = errors.New("a bad row is held until the shard's start is proved")

func (r *run) locate(p *part, row protocol.BadRow) (_ *aggregate.RowError, err error) {
	bad := &aggregate.RowError{File: p.input.Name, Offset: row.Offset, Cause: row.Cause, Row: row.Text}
	if !handle.Get(&r.Job).Uncounted || p.input.Streamed {
		bad.Line, err = p.Line(row.Offset)
	}
	return bad, err
}

// verify completes the record of an input that has been read, and checks that it did not change.
func (r *run) verify(in *input) error {
	if in.Input == nil || in.cutErr != nil {
		return in.cutErr
	}
	err := r.fingerprint(in)
	if err := cmp.Or(in.Verify(), err, r.share.CheckContext(in.place, in.Input, in.proof.proved)); err != nil {
		return err
	}
	if !in.span.Empty && !in.Streamed && in.proved() < in.span.Stop && !in.HalfWritten() && !in.Growing() {
		return fmt.Errorf("%s: the ranges end at byte %d of %d", in.Name, in.proved(), in.span.Stop)
	}
	return nil
}

// finish accounts for an input whose every range is proved, and returns any whose turn has come.
func (r *run) finish(in *input) (next *input) {
	if err := r.verify(in); err != nil {
		r.fail(in.place, err)
		return nil
	}
	in.finished = true
	in.closeIfUnused()
	return r.account(in)
}
