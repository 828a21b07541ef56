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
	"github.com/rowfold/rowfold/merge"
	"github.com/rowfold/rowfold/worker"
	"github.com/rowfold/rowfold/worker/pool"
)

// A Machine does the activities that package flow names.
type Machine struct {
	Inputs  *store.Roots // may be read
	Scratch *store.Roots // may be read and written
	Logger  *slog.Logger

	mutex    sync.Mutex
	lastDir  string
	manifest *manifest // of lastDir: a long list of inputs is read once, not for each shard
}

// Fold runs one shard on the local pool.
func (m *Machine) Fold(ctx context.Context, span flow.Span) (flow.Outcome, error) {
	return m.make(ctx, span, func(_ Dir, run *manifest) (*part, error) {
		m.Logger.Info("folding", "run", path.Base(span.Dir), "shard", span.First, "start", span.Start, "attempt", activity.GetInfo(ctx).Attempt)
		job := run.job(ctx, m.Inputs)
		job.Shard, job.Pool.Logger = worker.Shard{Index: span.First, Count: run.Shards, Start: span.Start}, m.Logger
		saved, s, err := worker.Collect(ctx, job)
		p := &part{Start: s.First, Summary: s}
		if err != nil {
			if ctx.Err() != nil || mayPass(err) {
				return nil, err
			}
			p.blame(err)
			return p, nil
		}
		shard := saved.Shards[0]
		if p.Start, p.End = shard.Start, shard.End; shard.Held != nil {
			p.blame(shard.Held)
		} else {
			p.Saved, err = saved.MarshalBinary()
		}
		return p, err
	})
}

// mayPass says whether an error may be this machine's or this moment's.
func mayPass(err error) bool {
	passing := []error{store.ErrUnavailable, pool.ErrCrashed, pool.ErrStalled, pool.ErrCorrupt, pool.ErrChaos}
	_, system := errors.AsType[syscall.Errno](err)
	return system && !errors.Is(err, fs.ErrPermission) || slices.ContainsFunc(passing, func(kind error) bool { return errors.Is(err, kind) })
}

// Merge unites consecutive parts.
func (m *Machine) Merge(ctx context.Context, span flow.Span, names []flow.Part) (flow.Outcome, error) {
	return m.make(ctx, span, func(dir Dir, run *manifest) (_ *part, err error) {
		budget := worker.NewBudget(run.Memory)
		merger, whole := merge.Merger{Memory: budget.Groups()}, new(part)
		for i, name := range names {
			p, err := read[part](ctx, dir, name.Name())
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return nil, err
			}
			if whole.End = p.End; i == 0 {
				whole.Start = p.Start
			}
			whole.Summary.AddShard(&p.Summary)
			if err = merger.Add("shards "+name.Name(), p.Saved); errors.Is(err, aggregate.ErrMemory) {
				err = &worker.MemoryError{Budget: budget}
			}
			if err != nil {
				whole.blame(err)
				return whole, nil
			}
		}
		whole.Saved, err = merger.Saved().MarshalBinary()
		return whole, err
	})
}

// Clean removes a run's directory.
func (m *Machine) Clean(ctx context.Context, span flow.Span) error {
	return m.attend(ctx, span, func(dir Dir) error { return dir.Remove(ctx) })
}

// make writes a span's part, unless it is there already: when a tree is redone
// from its true start, most of its parts are.
func (m *Machine) make(ctx context.Context, span flow.Span, build func(Dir, *manifest) (*part, error)) (outcome flow.Outcome, err error) {
	err = m.attend(ctx, span, func(dir Dir) error {
		run, err := m.manifestIn(ctx, dir)
		if err != nil {
			return err
		}
		p, err := read[part](ctx, dir, span.Name())
		if errors.Is(err, fs.ErrNotExist) {
			if p, err = build(dir, run); err == nil {
				err = write(ctx, dir, span.Name(), p)
			}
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
		run, err := read[manifest](ctx, dir, manifestName)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("a worker cannot see the run's directory, so --scratch may not be shared: %w", err)
		} else if err != nil {
			return nil, err
		}
		m.lastDir, m.manifest = dir.Location, run
	}
	return m.manifest, nil
}

// heartbeat is how often a machine says that it lives, and hears of cancelling.
const heartbeat = 500 * time.Millisecond

// attend does work in a run's directory, with heartbeats. A stuck worker process
// is for the pool to find.
func (m *Machine) attend(ctx context.Context, span flow.Span, work func(Dir) error) error {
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
	case errors.Is(err, store.ErrOutside), errors.Is(err, fs.ErrPermission):
		return temporal.NewNonRetryableApplicationError(err.Error(), "refused", nil)
	}
	return err
}
