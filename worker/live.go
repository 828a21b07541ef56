package worker

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/worker/internal/live"
	"github.com/rowfold/rowfold/worker/pool"
)

// Live says how [Resume] and [Follow] treat inputs that are still being written.
// The zero value starts from nothing, and keeps every row.
type Live struct {
	// From is an earlier result of the same query. Only what it has not counted is read.
	// Its groups are taken over, even by a run that fails, so any later use of it is refused.
	From *aggregate.Partial

	// State, if set, names the file that the result is kept in. When that differs from
	// last time, the logs may have been copied with it, and their copies go on from them.
	State string

	// Window, if above zero, keeps only the time buckets within so long of the end of the newest.
	// A bucket that the clock has not reached is kept, and does not count as the newest. Nor does one
	// that is further on than the window is long, until later rows bear it out.
	Window time.Duration

	// Shorten allows a Window that is shorter than that of From.
	Shorten bool

	// Ignore names files that are no input even if they are in a directory that is.
	Ignore []string

	// Warn, if set, is told at once where lines are left out or may have been lost and, by Follow, of
	// rows that are skipped or too late. Otherwise the first few are in Summary.Warnings.
	Warn func(message string)

	// Show, if set, is given the result so far by Follow: soon after each change, and at
	// each multiple of Every (by default 2s) from the summary's Start. The result is valid until
	// Show returns, and is the same pointer for as long as nothing changes. An error ends Follow.
	Show  func(*aggregate.Partial, Summary) error
	Every time.Duration
}

// ErrResume matches the error of a [Live.From] that cannot be added to.
var ErrResume = live.ErrResume

// Resume is [Collect] for only the rows that l.From has not counted, and returns the whole.
// It finds where each log's lines have gone, however its files have been renamed, copied or
// compressed. The Summary is of this run alone.
//
// A last line with no newline is a row of the finished result once its file has been quiet for
// a minute. It is saved, merged and resumed only as text, until its file is rotated or gone.
// The Notes of a result that leaves it out say so.
func Resume(ctx context.Context, job Job, l Live) (*aggregate.Partial, Summary, error) {
	p, liveJob, err := newPasses(job, l, false)
	if err != nil {
		return nil, Summary{}, err
	}
	result, err := live.Resume(ctx, liveJob)
	return result, p.sum(), err
}

// Follow is [Resume], and then goes on to add what is written, through rotation. It
// returns the result, and no error, when ctx ends or every input is a pipe that has ended.
func Follow(ctx context.Context, job Job, l Live) (*aggregate.Partial, Summary, error) {
	p, liveJob, err := newPasses(job, l, true)
	if err != nil {
		return nil, Summary{}, err
	}
	result, err := live.Follow(ctx, liveJob, p.summary.Start, cmp.Or(l.Every, 2*time.Second))
	return result, p.sum(), err
}

func newPasses(job Job, l Live, following bool) (*passes, live.Job, error) {
	if err := l.validate(&job, following); err != nil {
		return nil, live.Job{}, err
	}
	if err := job.Query.LoadJoin(job.Read); err != nil {
		return nil, live.Job{}, err
	}
	if err := l.takeFrom(); err != nil {
		return nil, live.Job{}, fmt.Errorf("%w: %w", ErrResume, err)
	}
	size := int64(math.MaxInt64 / 2)
	switch {
	case job.Print != nil: // what a pass prints waits in memory
		size = 16 << 20
	case following || l.Window > 0: // a backlog is shown and trimmed as it is read
		size = 1 << 30
	}
	if l.Window > 0 { // to tell how many rows leave it
		job.Query.Unprinted = slices.Concat(job.Query.Unprinted, []string{"count(*)"})
	}
	k, _ := job.kernel() // it has been checked
	p := &passes{job: job, live: l, following: following, printer: newPrinter(&job), summary: Summary{Start: time.Now(), Kernel: k.String()}}
	limit := descriptorLimit()
	return p, live.Job{
		Runner: p, Inputs: job.Inputs, Ignore: l.Ignore, Query: job.query(), Read: job.Read, Mode: job.mode(),
		From: l.From, State: l.State, Window: l.Window, Shorten: l.Shorten, Prints: job.Print != nil,
		PassSize: size, MostInPass: limit.mostInPass(), MostHeld: limit.mostHeld(),
	}, nil
}

// takeFrom refuses a From that does not tell just what it has counted, and marks any other as used.
func (l *Live) takeFrom() error {
	if l.From == nil {
		return nil
	}
	from := handle.Get(l.From)
	if err := from.Check(); err != nil {
		return err
	}
	err := cmp.Or(from.CheckRecorded(), from.CheckRanges())
	from.Taken = err == nil
	return err
}

func (l *Live) validate(job *Job, following bool) error {
	var problem string
	switch {
	case l.Window < 0 || l.Every < 0:
		problem = "a duration is below zero"
	case job.Shard.Count > 0 || len(job.Pinned) > 0:
		problem = "a shard cannot be resumed or followed"
	case job.Pool != nil && job.Pool.Policy == pool.KeepGoing:
		problem = "a run that is resumed or followed cannot give up ranges, since it would take them as counted"
	case job.Print != nil && job.Order.Top > 0 && (!following || l.From != nil):
		problem = "a run that stops after so many records cannot be resumed"
	default:
		return job.Validate()
	}
	return fmt.Errorf("%w: %s", ErrJob, problem)
}
