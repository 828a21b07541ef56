package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/reader"
	"github.com/rowfold/rowfold/worker/pool"
)

// Live says how [Resume] and [Follow] treat inputs that are still being written.
// The zero value starts from nothing, and keeps every row.
type Live struct {
	// From is an earlier result of the same query. Only what it has not counted is read.
	// Its groups are taken over, so it must not be used again.
	From *aggregate.Partial

	// Window, if above zero, keeps only the time buckets within so long of the end of the newest.
	// A bucket that the clock has not reached is kept, and does not count as the newest.
	Window time.Duration

	// Ignore names files that are no input even if they are in a directory that is.
	Ignore []string

	// Warn, if set, is told at once where lines may have been lost and, by Follow, of
	// rows that are skipped or too late.
	Warn func(message string)

	// Show, if set, is given the result so far by Follow: soon after each change, and at
	// each multiple of Every (by default 2s) from the summary's Start. The result is valid until
	// Show returns, and is the same pointer for as long as nothing changes. An error ends Follow.
	Show  func(*aggregate.Partial, Summary) error
	Every time.Duration
}

// ErrResume matches the error of a [Live.From] that cannot be added to.
var ErrResume = errors.New("cannot add to the earlier result")

// Resume is [Collect] for only the rows that live.From has not counted, and returns
// the whole. It knows an input by its content, however it has grown or been renamed,
// copied or compressed, and finds the files that a named log has been rotated to. A
// last line with no newline is left for the next time. The Summary is of this run alone.
func Resume(ctx context.Context, job Job, live Live) (*aggregate.Partial, Summary, error) {
	t, err := newTracker(job, live)
	if err != nil {
		return nil, Summary{}, err
	}
	defer t.close()
	if err := t.catchUp(ctx); err != nil {
		return nil, t.summary, err
	}
	saved, err := t.result()
	if err == nil {
		err = handle.Get(saved).Census().CheckFields()
	}
	if err != nil {
		return nil, t.summary, err
	}
	return saved, t.summary, nil
}

// Follow is [Resume], and then goes on to add what is written, through rotation. It
// returns the result, and no error, when ctx ends or every input is a pipe that has ended.
func Follow(ctx context.Context, job Job, live Live) (*aggregate.Partial, Summary, error) {
	live.Every = cmp.Or(live.Every, 2*time.Second)
	t, err := newTracker(job, live)
	if err != nil {
		return nil, Summary{}, err
	}
	defer t.close()
	t.watcher = newWatcher()

	// What was written before the end is still read, unless that takes long.
	const grace = 2 * time.Second
	reading, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(grace, abandon) })()

	for err == nil && ctx.Err() == nil && !t.allEnded() {
		if t.watcher.due() {
			err = t.sweep(reading)
		}
		if err == nil && !t.allEnded() {
			err = t.show()
		}
		if err == nil && !t.allEnded() {
			t.watcher.wait(ctx, live.Every-time.Since(t.summary.Start)%live.Every)
		}
	}
	if err == nil {
		err = t.catchUp(reading)
	}
	if reading.Err() != nil && errors.Is(err, context.Canceled) {
		t.warn("stopped before the end of the inputs")
	} else if err != nil {
		return nil, t.summary, err
	}
	saved, err := t.result()
	return saved, t.summary, err
}

func (l *Live) validate(job *Job) error {
	var problem string
	switch {
	case l.Window < 0 || l.Every < 0:
		problem = "a duration is below zero"
	case job.Shard.Count > 0 || len(job.Pinned) > 0:
		problem = "a shard cannot be resumed or followed"
	case job.Pool != nil && job.Pool.Policy == pool.KeepGoing:
		problem = "a run that is resumed or followed cannot give up ranges, since it would take them as counted"
	default:
		return job.Validate()
	}
	return fmt.Errorf("%w: %s", ErrJob, problem)
}

// catchUp sweeps until all that was there has been read, and puts nothing off.
func (t *tracker) catchUp(ctx context.Context) error {
	const mostAttempts = 20 // rotation is over in a moment
	t.final = true
	for attempts := 0; ; {
		if err := t.sweep(ctx); err != nil {
			return err
		}
		if t.changed != nil {
			if attempts++; attempts == mostAttempts {
				return t.changed
			}
			time.Sleep(time.Duration(attempts) * time.Millisecond)
		} else if !t.behind {
			return nil
		}
	}
}

// allEnded says whether the inputs are all pipes that have been read to their ends.
func (t *tracker) allEnded() bool {
	return len(t.pipes) == len(t.job.Inputs) && !slices.ContainsFunc(t.pipes, func(p *pipe) bool { return !p.ended })
}

// show passes on the result so far, once the query's fields are known.
func (t *tracker) show() error {
	if t.Show == nil || t.watcher == nil || t.final {
		return nil
	}
	saved, err := t.result()
	if err != nil {
		return nil //nolint:nilerr // the query may name a field of a header that has not come yet
	}
	return t.Show(saved, t.summary)
}

func (t *tracker) warn(format string, args ...any) {
	if t.Warn != nil {
		t.Warn(fmt.Sprintf(format, args...))
	}
}

func (t *tracker) note(format string, args ...any) {
	t.summary.AddShard(&Summary{Kernel: t.summary.Kernel, Notes: []string{fmt.Sprintf(format, args...)}})
}

// wasChanged says whether a file was rotated while it was read, so that it is worth another try.
func wasChanged(err error) bool {
	return errors.Is(err, reader.ErrChanged) || errors.Is(err, fs.ErrNotExist)
}
