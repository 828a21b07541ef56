// Package shards does the work of a run: it lays out the run's directory, folds
// and merges on each machine, and reads the result.
package shards

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/cmd/rowfold-cluster/internal/flow"
	"github.com/rowfold/rowfold/cmd/rowfold-cluster/internal/store"
	"github.com/rowfold/rowfold/worker"
)

const (
	dirPrefix    = "rowfold-run-"
	manifestName = "manifest"
)

// A Dir is a run's directory. It holds a manifest, and a file for each flow.Part.
type Dir struct {
	Roots    *store.Roots
	Location string
}

func (d Dir) store() store.Store { return d.Roots.For(d.Location) }

// Remove deletes the directory and all in it.
func (d Dir) Remove(ctx context.Context) error { return d.store().RemoveDir(ctx, d.Location) }

func read[T any](ctx context.Context, d Dir, name string, decode func([]byte) (*T, error)) (value *T, err error) {
	location := store.Join(d.Location, name)
	data, err := d.store().Read(ctx, location)
	if err == nil {
		value, err = decode(data)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", location, err)
	}
	return value, nil
}

func write(ctx context.Context, d Dir, name string, encode func() ([]byte, error)) error {
	location := store.Join(d.Location, name)
	data, err := encode()
	if err == nil {
		err = d.store().Write(ctx, location, data)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", location, err)
	}
	return nil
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

// encode writes all but Saved in gob, which keeps text that is not UTF-8 as it is.
// Saved follows, since it may be larger than gob allows.
func (p *part) encode() ([]byte, error) {
	var data bytes.Buffer
	header := *p
	header.Saved = nil
	err := gob.NewEncoder(&data).Encode(header)
	return append(data.Bytes(), p.Saved...), err
}

func decodePart(data []byte) (*part, error) {
	p, rest := new(part), bytes.NewBuffer(data)
	err := gob.NewDecoder(rest).Decode(p)
	if rest.Len() > 0 {
		p.Saved = rest.Bytes()
	}
	return p, err
}

func (p *part) outcome(name flow.Part) flow.Outcome {
	return flow.Outcome{Part: name, Start: p.Start, End: p.End, Faulty: p.Saved == nil}
}

func (p *part) setFault(err error) {
	p.BadRow, _ = errors.AsType[*aggregate.RowError](err)
	p.Fault, p.Usage = err.Error(), errors.Is(err, aggregate.ErrQuery) || errors.Is(err, worker.ErrJob)
}
