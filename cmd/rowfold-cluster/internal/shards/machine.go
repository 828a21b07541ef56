package shards

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"path"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/cmd/rowfold-cluster/internal/flow"
	"github.com/rowfold/rowfold/cmd/rowfold-cluster/internal/store"
	"github.com/rowfold/rowfold/internal/budget"
	"github.com/rowfold/rowfold/internal/fault"
	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/worker"
	"github.com/rowfold/rowfold/worker/pool"
)

// A Machine does the activities that package flow names.
type Machine struct {
	Inputs  *store.Roots // may be read
	Scratch *store.Roots // may be read and written
	TempDir string       // where groups spill; the default is the system's
	Logger  *slog.Logger

	mutex    sync.Mutex
	lastDir  string
	manifest *manifest // of lastDir: a long list of inputs is read once, not for each shard
}

// Fold runs one shard on the local pool.
func (m *Machine) Fold(ctx context.Context, span flow.Span) (flow.Outcome, error) {
	return m.makePart(ctx, span, func(ctx context.Context, _ Dir, run *manifest) (*part, error) {
		m.Logger.Info("folding", "run", path.Base(span.Dir), "shard", span.First, "start", span.Start, "attempt", activity.GetInfo(ctx).Attempt)
		job := run.job(ctx, m.Inputs)
		job.Shard, job.Pool.Logger = worker.Shard{Index: span.First, Count: run.Shards, Start: span.Start}, m.Logger
		job.TempDir = m.TempDir
		saved, s, err := worker.Collect(ctx, job)
		p := &part{Start: s.First, Summary: s}
		if err != nil {
			if ctx.Err() != nil || isTransient(err) {
				return nil, err
			}
			p.setFault(err)
			return p, nil
		}
		shard := handle.Get(saved).Shards[0]
		p.Start, p.End, p.saved = shard.Start, shard.End, saved
		if shard.Held != nil {
			p.setFault(shard.Held)
		}
		return p, nil
	})
}

// isTransient says whether another machine, or a later attempt, may not meet an error.
func isTransient(err error) bool {
	transient := []error{fault.ErrUnavailable, pool.ErrCrashed, pool.ErrStalled, pool.ErrCorrupt, pool.ErrChaos}
	_, system := errors.AsType[syscall.Errno](err)
	return system && !errors.Is(err, fs.ErrPermission) || slices.ContainsFunc(transient, func(kind error) bool { return errors.Is(err, kind) })
}

// Merge unites consecutive parts.
func (m *Machine) Merge(ctx context.Context, span flow.Span, names []flow.Part) (flow.Outcome, error) {
	return m.makePart(ctx, span, func(ctx context.Context, dir Dir, run *manifest) (*part, error) {
		merger, whole := run.newMerger(m.TempDir), new(part)
		defer func() {
			if whole.saved == nil {
				merger.Close()
			}
		}()
		for i, name := range names {
			p, err := dir.readPart(ctx, name, merger)
			if p == nil || ctx.Err() != nil || isTransient(err) {
				return nil, cmp.Or(err, ctx.Err())
			}
			if whole.End = p.End; i == 0 {
				whole.Start = p.Start
			}
			whole.Summary.AddShard(&p.Summary)
			if errors.Is(err, aggregate.ErrMemory) {
				err = &budget.Error{Budget: budget.New(run.Memory)}
			}
			if err != nil {
				whole.setFault(err)
				return whole, nil
			}
		}
		whole.saved = merger.Subtotal()
		return whole, nil
	})
}

// Clean removes a run's directory.
func (m *Machine) Clean(ctx context.Context, span flow.Span) error {
	return m.inRunDir(ctx, span, func(dir Dir) error { return dir.Remove(ctx) })
}

// makePart writes a span's part, unless it is there already: when a tree is redone
// from its true start, most of its parts are.
func (m *Machine) makePart(ctx context.Context, span flow.Span, build func(context.Context, Dir, *manifest) (*part, error)) (outcome flow.Outcome, err error) {
	err = m.inRunDir(ctx, span, func(dir Dir) error {
		run, err := m.manifestIn(ctx, dir)
		if err != nil {
			return err
		}
		ctx := run.withStallTimeout(ctx)
		p, err := dir.readPart(ctx, span.Part, nil)
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) { // S3 may deny what is only absent
			if p, err = build(ctx, dir, run); err != nil {
				return err
			}
			if p.saved != nil {
				defer p.saved.Close()
				p.Summary.Spilled += p.saved.Spilled()
			}
			err = dir.write(ctx, span.Name(), p)
		}
		if err == nil {
			outcome = p.outcome(span.Part)
		}
		return err
	})
	return outcome, err
}

func (m *Machine) manifestIn(ctx context.Context, dir Dir) (*manifest, error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.lastDir != dir.Location {
		run, err := dir.readManifest(ctx)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("a worker cannot see the run's directory, so --scratch may not be shared: %w", err)
		} else if err != nil {
			return nil, err
		}
		m.lastDir, m.manifest = dir.Location, run
	}
	return m.manifest, nil
}

// heartbeat is how often a machine reports that it is up, and learns whether the run was cancelled.
const heartbeat = 500 * time.Millisecond

// inRunDir does work in a run's directory, with heartbeats. They show only that the
// machine is up: the pool finds a stalled process, and the store a stalled request.
func (m *Machine) inRunDir(ctx context.Context, span flow.Span, work func(Dir) error) error {
	ended := make(chan struct{})
	defer close(ended)
	go func() {
		for {
			select {
			case <-time.After(heartbeat):
				activity.RecordHeartbeat(ctx)
			case <-ended:
				return
			}
		}
	}()

	err := fmt.Errorf("%s: %w", span.Dir, store.ErrOutside)
	if strings.HasPrefix(path.Base(span.Dir), dirPrefix) {
		err = work(Dir{m.Scratch, span.Dir})
	}
	switch {
	case err != nil && ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, store.ErrOutside), errors.Is(err, fs.ErrPermission), errors.Is(err, errRelease):
		return temporal.NewNonRetryableApplicationError(err.Error(), "refused", nil)
	}
	return err
}
