// Package shards does the work of a run: it lays out the run's directory, folds
// and merges on each machine, and reads the result.
package shards

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"encoding/gob"
	"errors"
	"fmt"
	"io"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/cmd/internal/cli"
	"github.com/rowfold/rowfold/cmd/rowfold-cluster/internal/flow"
	"github.com/rowfold/rowfold/cmd/rowfold-cluster/internal/store"
	"github.com/rowfold/rowfold/internal/fault"
	"github.com/rowfold/rowfold/merge"
	"github.com/rowfold/rowfold/reader"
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

func newDir(roots *store.Roots, scratch string) Dir {
	return Dir{roots, store.Join(scratch, dirPrefix+rand.Text())}
}

func (d Dir) store() store.Store { return d.Roots.For(d.Location) }

// Remove deletes the directory and all in it.
func (d Dir) Remove(ctx context.Context) error { return d.store().RemoveDir(ctx, d.Location) }

// read opens a file of the directory, and names it in any error.
func (d Dir) read(ctx context.Context, name string, use func(*bufio.Reader) error) error {
	location := store.Join(d.Location, name)
	file, err := d.store().Read(ctx, location)
	if err == nil {
		defer file.Close()
		err = use(bufio.NewReader(file))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", location, err)
	}
	return nil
}

func (d Dir) write(ctx context.Context, name string, contents io.WriterTo) error {
	location := store.Join(d.Location, name)
	if err := d.store().Write(ctx, location, contents); err != nil {
		return fmt.Errorf("%s: %w", location, err)
	}
	return nil
}

func (d Dir) readManifest(ctx context.Context) (m *manifest, err error) {
	err = d.read(ctx, manifestName, func(file *bufio.Reader) error {
		data, err := io.ReadAll(file)
		if err == nil {
			m, err = decodeManifest(data)
		}
		return err
	})
	return m, err
}

func (d Dir) writeManifest(ctx context.Context, m *manifest) error {
	data, err := m.encode()
	if err != nil {
		return err
	}
	return d.write(ctx, manifestName, bytes.NewReader(data))
}

// A part is the result of some shards, or else their first fault. Its file holds
// it in gob, which keeps text that is not UTF-8 as it is, and then any saved result.
type part struct {
	Start, End int64
	Summary    worker.Summary

	Fault  string              // empty if there is none
	BadRow *aggregate.RowError // if the fault is one
	Usage  bool                // the fault is the query's or the flags'

	saved *aggregate.Partial // only in a part that is yet to be written
}

// WriteTo writes the part's file. The groups may be far larger than memory.
func (p *part) WriteTo(w io.Writer) (int64, error) {
	var header bytes.Buffer
	if err := gob.NewEncoder(&header).Encode(p); err != nil {
		return 0, err
	}
	n, err := header.WriteTo(w)
	if err != nil || p.saved == nil {
		return n, err
	}
	more, err := p.saved.WriteTo(w)
	return n + more, err
}

// readPart adds the part's groups to the merger, if there is one and the part has no fault.
func (d Dir) readPart(ctx context.Context, name flow.Part, merger *merge.Merger) (*part, error) {
	p := new(part)
	var errMerge error
	err := d.read(ctx, name.Name(), func(file *bufio.Reader) error {
		err := gob.NewDecoder(file).Decode(p) // it reads no further than it must from an io.ByteReader
		if err == nil && merger != nil && p.Fault == "" {
			errMerge = merger.Read("shards "+name.Name(), file)
		}
		return err
	})
	if errors.Is(errMerge, reader.ErrChanged) { // an attempt that was thought lost wrote it again
		errMerge = fmt.Errorf("%w: %s", fault.ErrUnavailable, errMerge.Error())
	}
	if err != nil {
		return nil, err
	}
	return p, errMerge
}

func (p *part) outcome(name flow.Part) flow.Outcome {
	return flow.Outcome{Part: name, Start: p.Start, End: p.End, Faulty: p.Fault != ""}
}

func (p *part) setFault(err error) {
	p.BadRow, _ = errors.AsType[*aggregate.RowError](err)
	p.Fault, p.Usage = err.Error()+cli.Advice(err), errors.Is(err, aggregate.ErrQuery) || errors.Is(err, worker.ErrJob)
}
