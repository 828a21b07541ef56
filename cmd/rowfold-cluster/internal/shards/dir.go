// Package shards does the work of a run: it lays out the run's directory, folds
// and merges on each machine, and reads the result.
package shards

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"time"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/cmd/rowfold-cluster/internal/flow"
	"github.com/rowfold/rowfold/cmd/rowfold-cluster/internal/store"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/merge"
	"github.com/rowfold/rowfold/reader/split"
	"github.com/rowfold/rowfold/worker"
	"github.com/rowfold/rowfold/worker/pool"
)

const (
	dirPrefix    = "rowfold-run-"
	manifestName = "manifest"
)

// A Dir is a run's directory. It holds a manifest, and a file for each flow.Part.
// Both are in gob, which keeps text that is not UTF-8 as it is.
type Dir struct {
	Roots    *store.Roots
	Location string
}

func (d Dir) store() store.Store { return d.Roots.For(d.Location) }

// Remove deletes the directory and all in it.
func (d Dir) Remove(ctx context.Context) error { return d.store().RemoveDir(ctx, d.Location) }

func read[T manifest | part](ctx context.Context, d Dir, name string) (*T, error) {
	location, value := store.Join(d.Location, name), new(T)
	data, err := d.store().Read(ctx, location)
	if err == nil {
		err = gob.NewDecoder(bytes.NewReader(data)).Decode(value)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", location, err)
	}
	return value, nil
}

func write[T manifest | part](ctx context.Context, d Dir, name string, value *T) error {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(value); err != nil {
		return err
	}
	location := store.Join(d.Location, name)
	if err := d.store().Write(ctx, location, data.Bytes()); err != nil {
		return fmt.Errorf("%s: %w", location, err)
	}
	return nil
}

// A manifest is as much of a worker.Job as a client may ask of a machine.
type manifest struct {
	Inputs []store.Input
	Shards int
	Start  time.Time

	Query    aggregate.Query
	Order    merge.Options
	Encoding string
	Hints    split.Hints
	SkipBad  bool

	Workers, Retries  int
	Policy            pool.Policy
	StallTimeout      time.Duration
	Chaos             float64
	Kernel            kernel.Kernel
	RangeSize, Memory int64
}

func newManifest(job worker.Job, inputs []store.Input) *manifest {
	return &manifest{
		Inputs: inputs, Start: time.Now(),
		Query: job.Query, Order: job.Order, Encoding: job.Read.Encoding, Hints: job.Hints, SkipBad: job.SkipBad,
		Workers: job.Pool.Max, Retries: job.Pool.Retries, Policy: job.Pool.Policy, StallTimeout: job.Pool.StallTimeout,
		Chaos: job.Pool.Chaos, Kernel: job.Kernel, RangeSize: job.RangeSize, Memory: job.Memory,
	}
}

func (m *manifest) job(ctx context.Context, roots *store.Roots) worker.Job {
	job := worker.Job{
		Pinned: roots.Pinned(ctx, m.Inputs), Uncounted: true,
		Query: m.Query, Order: m.Order, Hints: m.Hints, SkipBad: m.SkipBad,
		Pool:   &pool.Settings{Max: m.Workers, Retries: m.Retries, Policy: m.Policy, StallTimeout: m.StallTimeout, Chaos: m.Chaos},
		Kernel: m.Kernel, RangeSize: m.RangeSize, Memory: m.Memory,
	}
	job.Read.Encoding = m.Encoding
	return job
}

func (m *manifest) size() (total int64) {
	for _, in := range m.Inputs {
		total += in.Size
	}
	return total
}

// A part is the result of some shards, or else their first fault.
type part struct {
	Start, End int64
	Saved      []byte
	Summary    worker.Summary

	BadRow *aggregate.RowError
	Fault  string // any other
	Usage  bool   // the fault is the query's or the flags'
}

func (p *part) outcome(name flow.Part) flow.Outcome {
	return flow.Outcome{Part: name, Start: p.Start, End: p.End, Faulty: p.Saved == nil}
}

func (p *part) blame(err error) {
	p.BadRow, _ = errors.AsType[*aggregate.RowError](err)
	p.Fault, p.Usage = err.Error(), errors.Is(err, aggregate.ErrQuery) || errors.Is(err, worker.ErrJob)
}
