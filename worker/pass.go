package worker

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/internal/partial"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/worker/internal/live"
	"github.com/rowfold/rowfold/worker/internal/shard"
)

// passes is the [live.Runner] of a call of Resume or Follow. Each pass is a run over inputs that are open already.
type passes struct {
	job       Job
	live      Live
	following bool
	printer   *printer // nil unless records are printed
	summary   Summary
	warnings  warningLimit
}

// A resumed input is to be read from where an earlier pass stopped.
type resumed struct {
	source source.Source
	in     *live.Input
}

// prepareResumed fits a run to what is left of its inputs.
func (r *run) prepareResumed() error {
	sizes, unsized := make([]int64, len(r.resumed)), false
	for place, in := range r.resumed {
		sizes[place], unsized = in.in.Unread(), unsized || in.source.Size() < 0
	}
	r.share = shard.Whole(sizes)
	if r.share.Unsized = unsized; r.plan == nil {
		return nil
	}
	return r.start(r.share.To < leastRange && !r.share.Unsized)
}

// resume moves the start of an input that the run has opened past what was counted.
func (r *resumed) resume(in *input) (err error) {
	in.span.Start, in.span.Stop, err = r.in.Resume(in.span.Start.Offset, in.span.Stop)
	in.span.Empty = !in.Streamed && in.span.Start.Offset >= in.span.Stop
	return err
}

// bind finds how to read an input.
func (f *feeder) bind(in *input) (source.Reading, error) {
	return handle.Get(f.plan).Bind(in.Input, f.needs)
}

func (p *passes) NewTotal(plan *aggregate.Plan) (*aggregate.Partial, error) {
	if err := p.job.checkOrder(plan); err != nil {
		return nil, err
	}
	return p.job.newTotal(plan, partial.Tuning{})
}

func (p *passes) Run(ctx context.Context, pass live.Pass) (live.Outcome, error) {
	var rejects, printed bytes.Buffer
	r := &run{Job: p.job, plan: pass.Plan, needs: source.Needs{Known: pass.Known, Precedent: pass.Precedent}}
	for _, in := range pass.Inputs {
		r.resumed = append(r.resumed, &resumed{in.Source, in})
	}
	r.Pinned, r.ofObjects = pass.Objects, pass.Objects != nil
	r.Unsaved, r.Trace = false, r.Trace && !p.following
	if r.Rejects != nil {
		r.Rejects = &rejects
	}
	if pass.Trial {
		r.SkipBad, r.Rejects, r.Print, r.Progress = true, nil, nil, nil
	} else if p.printer != nil {
		r.printer = new(*p.printer)
		r.printer.to = &printed
	}
	total, err := r.collect(ctx)
	if err != nil {
		return live.Outcome{}, err
	}
	enough := r.printer != nil && r.printer.top > 0 && r.printer.records >= r.printer.top
	if enough { // the inputs were left part of the way through
		r.origin.Inputs = nil
	}
	commit := func() error {
		p.add(&r.summary)
		if _, err := rejects.WriteTo(p.job.Rejects); err != nil {
			return fmt.Errorf("saving the rejects: %w", err)
		}
		if _, err := printed.WriteTo(p.job.Print); err != nil {
			return err
		}
		if p.printer = r.printer; enough {
			return live.ErrEnough
		}
		return nil
	}
	return live.Outcome{Total: total, Inputs: r.origin.Inputs, Precedent: r.needs.Precedent, Names: r.inputNames(), Commit: commit}, nil
}

func (p *passes) Show(result *aggregate.Partial) error {
	if p.live.Show == nil {
		return nil
	}
	return p.live.Show(result, p.sum())
}

func (p *passes) Warn(message string) {
	if p.live.Warn != nil {
		p.live.Warn(message)
	} else {
		p.summary.addWarning(message)
	}
}

func (p *passes) Note(message string) {
	if !slices.Contains(p.summary.Notes, message) {
		p.summary.addNote(message)
	}
}

func (p *passes) LeftOut(late, expired int64) {
	p.summary.Late, p.summary.Expired = p.summary.Late+late, p.summary.Expired+expired
	if late > 0 && p.following && p.warnings.allow() {
		p.Warn(fmt.Sprint("rows too late for the window so far: ", p.summary.Late))
	}
}

// sum returns the summary of the passes so far.
func (p *passes) sum() Summary {
	p.summary.Elapsed = time.Since(p.summary.Start)
	return p.summary
}

func (p *passes) add(pass *Summary) {
	s := &p.summary
	s.AddShard(pass)
	s.Rows = s.Rows.Plus(pass.Rows)
	for _, reading := range pass.Readings {
		if len(s.Readings) < notesShown && !slices.Contains(s.Readings, reading) {
			s.Readings = append(s.Readings, reading)
		}
	}
	for _, span := range pass.Spans {
		shift := pass.Start.Sub(s.Start)
		span.Start, span.End = span.Start+shift, span.End+shift
		s.Spans = append(s.Spans, span)
	}
	for _, row := range pass.Skipped {
		if p.following && p.warnings.allow() {
			p.Warn(fmt.Sprint("skipped ", row))
		}
	}
}

// A warningLimit keeps a stream of bad rows from flooding the screen. All are still counted.
type warningLimit struct {
	since time.Time
	given int
}

func (l *warningLimit) allow() bool {
	const perMinute = 10
	if time.Since(l.since) > time.Minute {
		*l = warningLimit{since: time.Now()}
	}
	l.given++
	return l.given <= perMinute
}
