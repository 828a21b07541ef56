package shards

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/cmd/internal/cli"
	"github.com/rowfold/rowfold/cmd/internal/privacy"
	"github.com/rowfold/rowfold/cmd/internal/remote"
	"github.com/rowfold/rowfold/cmd/rowfold-cluster/internal/flow"
	"github.com/rowfold/rowfold/cmd/rowfold-cluster/internal/store"
	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/merge"
	"github.com/rowfold/rowfold/reader"
	"github.com/rowfold/rowfold/worker"
)

// A Run is a client's view of a run's directory.
type Run struct {
	Dir
	TempDir  string // where the client's groups spill; the default is the system's
	manifest *manifest
}

// usualShard takes a machine long enough to hide the cost of an activity.
const usualShard = 1 << 30

// Create pins a job's inputs, and makes a directory for its run under scratch.
// With a count of zero, the number of shards suits the inputs.
func Create(ctx context.Context, job worker.Job, scratch string, limit privacy.Limit, count int) (*Run, error) {
	ctx = store.WithStallTimeout(ctx, job.Pool.StallTimeout)
	roots, err := store.Anywhere()
	if err != nil {
		return nil, err
	}
	inputs, err := find(ctx, roots, job.Inputs)
	if err != nil {
		return nil, err
	}
	if scratch, err = store.Absolute(scratch); err != nil {
		return nil, err
	}
	r := &Run{newDir(roots, scratch), job.TempDir, newManifest(job, inputs)}
	for _, q := range append([]aggregate.Query{job.Query}, job.Query.Several...) {
		if q.Join == "" {
			continue
		}
		table, err := store.Absolute(q.Join)
		if err != nil {
			return nil, err
		}
		r.manifest.Joined = append(r.manifest.Joined, table)
	}
	size := r.manifest.size()
	r.manifest.Shards = int(min(cmp.Or(int64(count), size/usualShard+1), flow.MaxShards, max(size, 1)))
	if err := r.checkQuery(ctx, job); err != nil {
		return nil, err
	}
	return r, r.makeDir(ctx, limit)
}

func (r *Run) makeDir(ctx context.Context, limit privacy.Limit) error {
	if err := r.store().MakeDir(ctx, r.Location, limit); err != nil {
		return err
	}
	err := r.writeManifest(ctx, r.manifest)
	if err != nil {
		_ = r.Remove(ctx) // there is already a worse error to report
	}
	return err
}

// Repeated says whether the run is a second attempt.
func (r *Run) Repeated() bool { return r.manifest.Known != nil }

// Repeat makes a second run over the same pinned inputs, for shards that each
// read a column in a way that the others contradict. One machine does the same.
func (r *Run) Repeat(ctx context.Context, known []content.Set, limit privacy.Limit) (*Run, error) {
	m := *r.manifest
	m.Known = known
	scratch := r.Location[:strings.LastIndexByte(r.Location, '/')]
	second := &Run{newDir(r.Roots, scratch), r.TempDir, &m}
	return second, second.makeDir(m.withStallTimeout(ctx), limit)
}

// Open returns a run that was created earlier.
func Open(ctx context.Context, location string) (*Run, error) {
	roots, err := store.Anywhere()
	if err != nil {
		return nil, err
	}
	r := &Run{Dir: Dir{roots, location}}
	r.manifest, err = r.readManifest(ctx)
	return r, err
}

func find(ctx context.Context, roots *store.Roots, names []string) ([]remote.Snapshot, error) {
	names, err := store.ExpandDirectories(names)
	if err != nil {
		return nil, err
	}
	found, err := remote.FindAll(names, func(name string) ([]remote.Snapshot, error) { return roots.For(name).Find(ctx, name) })
	for i, inputs := range found {
		if inputs == nil {
			return nil, source.NoObject(names[i])
		}
	}
	return slices.Concat(found...), err
}

// Shards is how many the run has.
func (r *Run) Shards() int { return r.manifest.Shards }

// Inputs returns the locations of the run's inputs, and of any table that it joins.
func (r *Run) Inputs() (locations []string) {
	for _, in := range r.manifest.Inputs {
		locations = append(locations, in.Location)
	}
	return append(locations, r.manifest.Joined...)
}

// Order says how the result is to be sorted.
func (r *Run) Order() merge.Options { return r.manifest.Order }

func (r *Run) openInput(ctx context.Context, place int) (*reader.Input, error) {
	stored := reader.FromPinned(r.Roots.Pinned(ctx, r.manifest.Inputs[place:place+1], r.manifest.Memory), r.manifest.Read)[0]
	defer stored.Close()
	return stored.Open()
}

// checkQuery finds what mistakes the first input's head can show, before any
// machine starts work.
func (r *Run) checkQuery(ctx context.Context, job worker.Job) error {
	m := r.manifest
	// Spark and its like leave an empty _SUCCESS, which shows no fields.
	in, err := r.openInput(ctx, max(slices.IndexFunc(m.Inputs, func(in remote.Snapshot) bool { return in.Size > 0 }), 0))
	if err != nil {
		return err
	}
	defer in.Close()
	plan, err := job.Plan(in)
	if err != nil {
		return err
	}
	if _, err := plan.NewFolder(in); err != nil {
		return err
	}
	m.Query = job.Query
	m.Query.Zone, m.Query.Time = plan.Recipe().Zone, plan.Recipe().Time // "local" means the client's zone, on every machine
	return nil
}

// Progress returns about how many of the inputs' bytes are done. It counts the
// shards' files, since an event for each would not fit in one history.
func (r *Run) Progress(ctx context.Context) (done, total int64, err error) {
	names, err := r.store().List(ctx, r.Location)
	folded := map[string]bool{}
	for _, name := range names {
		if numbers := strings.Split(name, "-"); len(numbers) == 3 && numbers[0] == numbers[1] {
			folded[numbers[0]] = true
		}
	}
	total = r.manifest.size()
	return total / int64(r.Shards()) * int64(len(folded)), total, err
}

// Result reads the part that a run ended with. Its error may be the run's fault.
func (r *Run) Result(ctx context.Context, name flow.Part) (*aggregate.Partial, *worker.Summary, error) {
	ctx = r.manifest.withStallTimeout(ctx)
	merger := r.manifest.newMerger(r.TempDir)
	p, err := r.readPart(ctx, name, merger)
	switch {
	case err != nil:
		return nil, nil, err
	case p.BadRow != nil:
		return nil, nil, cmp.Or[error](r.countLines(ctx, p.BadRow), p.BadRow)
	case p.Usage:
		return nil, nil, cli.Usage(errors.New(p.Fault))
	case p.Fault != "":
		return nil, nil, errors.New(p.Fault)
	}
	total, err := merger.Partial()
	if err == nil {
		err = handle.Get(total).Census().CheckReading()
	}
	if err != nil {
		return nil, nil, err
	}
	s := p.Summary
	s.Rows, s.Start = total.Rows(), r.manifest.Start
	named := map[string]int{}
	for _, in := range r.manifest.Inputs {
		if named[in.Location]++; named[in.Location] == 2 {
			s.Notes = append(s.Notes, in.Name+" is named twice, and is counted twice")
		}
	}
	return total, &s, r.countLines(ctx, s.Skipped...)
}

// countLines gives their lines to the few rows that the user will see. Shards
// leave them uncounted, since each would have to read all that is before it.
func (r *Run) countLines(ctx context.Context, rows ...*aggregate.RowError) error {
	inputs := map[string]*reader.Input{}
	for _, row := range rows {
		if row.Line > 0 {
			continue
		}
		var err error
		if inputs[row.File] == nil {
			place := slices.IndexFunc(r.manifest.Inputs, func(in remote.Snapshot) bool { return in.Name == row.File })
			if inputs[row.File], err = r.openInput(ctx, place); err != nil {
				return err
			}
			defer inputs[row.File].Close()
		}
		if row.Line, err = handle.Get(inputs[row.File]).Range(0, 0).Line(row.Offset); err != nil {
			return err
		}
	}
	return nil
}
