// Package live keeps a result current as its inputs grow and are rotated.
//
// Each sweep lists the inputs (disk.go), has package ledger tell what is new, and counts that
// in passes (count.go). A pass is an ordinary run, whose result joins the total (total.go) only if
// all of it succeeds. So the total and the ledger always agree, and can be saved between any two passes.
package live

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/internal/saved"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/reader"
	"github.com/rowfold/rowfold/worker/internal/ledger"
	"github.com/rowfold/rowfold/worker/internal/objects"
)

// A Job is what worker.Job and worker.Live say.
type Job struct {
	Runner
	Inputs, Ignore []string
	Query          aggregate.Query
	Read           reader.Options
	Mode           source.Mode

	From    *aggregate.Partial
	State   string
	Window  time.Duration
	Shorten bool
	Prints  bool // the records are printed, so one that waits for more lines is due when Follow ends

	PassSize             int64 // in bytes
	MostInPass, MostHeld int   // files
}

// A Runner is package worker's side of a job.
type Runner interface {
	// NewTotal returns a result of no rows that can grow.
	NewTotal(*aggregate.Plan) (*aggregate.Partial, error)

	// Run reads some inputs, and leaves no trace until the outcome is committed.
	Run(context.Context, Pass) (Outcome, error)

	// Show is given the result so far, by Follow.
	Show(*aggregate.Partial) error

	// Warn tells of lines that may be lost or left out, and Note of anything else.
	Warn(message string)
	Note(message string)

	// LeftOut counts the rows that came too late for the window, and those that it has moved past.
	LeftOut(late, expired int64)
}

// A Pass is one run over some open inputs.
type Pass struct {
	Inputs    []*Input
	Objects   []source.Pinned // in their place
	Plan      *aggregate.Plan // nil until there is a row
	Known     []content.Set
	Precedent source.Precedent
	Trial     bool // it will not be committed, and skips bad rows
}

// An Outcome is what a pass has read.
type Outcome struct {
	Total     *aggregate.Partial
	Inputs    []saved.CountedInput
	Precedent source.Precedent
	Names     string // of the inputs, for a message

	// Commit passes on the rejects, the printed records and the summary. It may return ErrEnough.
	Commit func() error
}

var (
	// ErrResume matches the error of a Job.From that cannot be added to.
	ErrResume = errors.New("cannot add to the earlier result")

	// ErrEnough ends Follow, which then does not fail.
	ErrEnough = errors.New("no more records are wanted")
)

// A tracker is a call of Resume or Follow.
type tracker struct {
	Job
	ctx       context.Context
	ledger    *ledger.Ledger
	disk      *disk
	pipes     []*pipe
	bucket    bucket
	stopPipes context.CancelFunc
	watcher   *watcher // nil unless following
	precedent source.Precedent
	totals

	final   bool  // no later sweep will come
	broken  bool  // a pass has joined the total only in part
	behind  bool  // the last sweep left some of a large file or a busy pipe
	changed error // of a file that was rotated during the last sweep
}

// Resume is worker.Resume.
func Resume(ctx context.Context, job Job) (*aggregate.Partial, error) {
	t, err := newTracker(ctx, job, nil)
	if err != nil {
		return nil, err
	}
	defer t.close()
	if err := t.catchUp(); err != nil {
		return nil, err
	}
	result, err := t.result()
	if err == nil {
		err = handle.Get(result).Census().CheckFields()
	}
	if err != nil {
		return nil, err
	}
	return result, nil
}

// Follow is worker.Follow. The result is shown at each multiple of a period from a start, if not sooner.
func Follow(ctx context.Context, job Job, start time.Time, every time.Duration) (*aggregate.Partial, error) {
	// What was written before the end is still read, unless that takes long.
	const grace = 2 * time.Second
	reading, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(grace, abandon) })()

	t, err := newTracker(reading, job, newWatcher())
	if err != nil {
		return nil, err
	}
	defer t.close()
	for err == nil && ctx.Err() == nil && !t.allEnded() {
		if t.watcher.due() {
			err = t.sweep()
		}
		if err == nil && !t.allEnded() {
			if err = t.followClock(); err == nil {
				err = t.show()
			}
		}
		if err == nil && !t.allEnded() {
			t.watcher.wait(ctx, every-time.Since(start)%every)
		}
	}
	if err == nil {
		err = t.catchUp()
	}
	if err == nil && t.Prints {
		err = t.ledger.CountUnfinished(t.disk, t, time.Now().UnixNano())
	}
	if reading.Err() != nil && errors.Is(err, context.Canceled) {
		t.Warn("stopped before the end of the inputs")
	} else if err != nil && !errors.Is(err, ErrEnough) {
		return nil, err
	}
	return t.result()
}

func newTracker(ctx context.Context, job Job, w *watcher) (_ *tracker, err error) {
	t := &tracker{Job: job, ctx: ctx, watcher: w, disk: newDisk(&job, w)}
	var pipeLife context.Context
	pipeLife, t.stopPipes = context.WithCancel(context.Background())
	defer func() {
		if err != nil {
			t.close()
		}
	}()
	var from saved.Origin
	if job.From != nil {
		from = handle.Get(job.From).Origin
	}
	if len(from.Shards) > 0 {
		return nil, fmt.Errorf("%w: it is a shard, which must be merged with the others first", ErrResume)
	}
	t.bucket.counted, from.Inputs = objects.Split(from.Inputs)
	if t.ledger, err = ledger.New(from, t.disk.absolute); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrResume, err)
	}
	if err := t.startTotal(from); err != nil {
		return nil, err
	}
	for _, name := range job.Inputs {
		if source.IsObject(name) && job.Read.FindObjects != nil {
			t.bucket.names = append(t.bucket.names, name)
		} else if err := t.addInput(pipeLife, name); err != nil {
			return nil, err
		}
	}
	return t, nil
}

func (t *tracker) close() {
	t.stopPipes()
	for _, p := range t.pipes {
		p.source.Close()
	}
	t.disk.close()
	if t.watcher != nil {
		t.watcher.close()
	}
}

// sweep reads what is new in each input, once.
func (t *tracker) sweep() error {
	start := time.Now()
	t.behind, t.changed = false, nil
	next, news, err := t.ledger.Settle(t.disk.look)
	listing := time.Since(start)
	if err == nil {
		if t.ledger = next; news.Changed {
			t.forgetShown()
		}
		for _, warning := range news.Warnings {
			t.Warn(warning)
		}
		for _, note := range news.Notes {
			t.Note(note)
		}
		t.disk.keepOpen(t.ledger.Reads())
		err = t.ledger.Read(t.disk, t)
	}
	if t.disk.endSweep(err != nil); wasChanged(err) && !t.broken {
		t.changed = err
	} else if err != nil {
		return err
	}
	if err := t.readObjects(); err != nil {
		return err
	}
	if err := t.readPipes(); err != nil {
		return err
	}
	if t.watcher != nil {
		if t.watcher.swept(start, listing, t.behind); t.changed != nil {
			t.watcher.wake()
		}
	}
	return nil
}

// catchUp sweeps until all that was there has been read, and puts nothing off.
func (t *tracker) catchUp() error {
	const mostAttempts = 30 // rotation is over in a moment
	t.final = true
	t.ledger.Retry()
	for attempts := 0; ; {
		if err := t.sweep(); err != nil {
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
	return len(t.pipes) == len(t.Inputs) && !slices.ContainsFunc(t.pipes, func(p *pipe) bool { return !p.ended })
}

// show passes on the result so far, once the query's fields are known.
func (t *tracker) show() error {
	if t.watcher == nil || t.final {
		return nil
	}
	result, err := t.result()
	if _, badRow := errors.AsType[*aggregate.RowError](err); badRow {
		return err
	} else if err != nil {
		return nil //nolint:nilerr // the query may name a field of a header that has not come yet
	}
	return t.Show(result)
}

// wasChanged says whether a file was rotated while it was read, so that it is worth another try.
func wasChanged(err error) bool {
	return errors.Is(err, reader.ErrChanged) || errors.Is(err, fs.ErrNotExist)
}
