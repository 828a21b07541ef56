package shards

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/cmd/internal/cli"
	"github.com/rowfold/rowfold/cmd/internal/remote"
	"github.com/rowfold/rowfold/cmd/rowfold-cluster/internal/store"
	"github.com/rowfold/rowfold/internal/budget"
	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/exactjson"
	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/internal/partial"
	"github.com/rowfold/rowfold/merge"
	"github.com/rowfold/rowfold/reader"
	"github.com/rowfold/rowfold/worker"
	"github.com/rowfold/rowfold/worker/pool"
)

// manifestVersion must grow whenever a field changes its meaning, or a part its
// layout. A new field needs no new version, since an unknown one is refused.
const manifestVersion = 3

// errRelease reports a manifest that a machine does not fully understand.
var errRelease = errors.New("the client and the workers must be of the same release")

// A manifest is as much of a worker.Job as a client may ask of a machine. A machine
// opens no path in it but the inputs', which are checked against its roots.
type manifest struct {
	Version int
	Inputs  []remote.Snapshot
	Shards  int
	Start   time.Time
	Joined  []string // the locations of the tables in Query, for the outputs of a client that attaches

	Query   aggregate.Query
	Order   merge.Options
	Orders  map[string]merge.Options
	Read    reader.Options
	SkipBad bool
	Known   []content.Set // set only in a second attempt

	Pool              poolSettings
	Kernel            string
	RangeSize, Memory int64
}

// poolSettings leave out the command and its environment, which no client may choose.
type poolSettings struct {
	Min, Max, Retries int
	Policy            pool.Policy
	StallTimeout      time.Duration
	Chaos             float64
}

func newManifest(job worker.Job, inputs []remote.Snapshot) *manifest {
	p := job.Pool
	return &manifest{
		Version: manifestVersion, Inputs: inputs, Start: time.Now(),
		Query: job.Query, Order: job.Order, Orders: job.Orders, Read: job.Read, SkipBad: job.SkipBad,
		Pool:   poolSettings{p.Min, p.Max, p.Retries, p.Policy, p.StallTimeout, p.Chaos},
		Kernel: job.Kernel, RangeSize: job.RangeSize, Memory: job.Memory,
	}
}

func (m *manifest) job(ctx context.Context, roots *store.Roots) worker.Job {
	p := m.Pool
	job := worker.Job{
		Pinned: roots.Pinned(ctx, m.Inputs, m.Memory),
		Query:  m.Query, Order: m.Order, Orders: m.Orders, Read: m.Read, SkipBad: m.SkipBad,
		Pool:   &pool.Settings{Min: p.Min, Max: p.Max, Retries: p.Retries, Policy: p.Policy, StallTimeout: p.StallTimeout, Chaos: p.Chaos},
		Kernel: m.Kernel, RangeSize: m.RangeSize, Memory: m.Memory,
	}
	handle.Set(&job, partial.Attempt{Known: m.Known, Uncounted: true})
	return job
}

// withStallTimeout applies the run's --stall-timeout to requests to S3.
func (m *manifest) withStallTimeout(ctx context.Context) context.Context {
	return store.WithStallTimeout(ctx, m.Pool.StallTimeout)
}

// newMerger keeps within the run's --memory, as far as this machine has it.
func (m *manifest) newMerger(tempDir string) *merge.Merger {
	return &merge.Merger{Memory: budget.New(m.Memory).Groups(), TempDir: tempDir}
}

func (m *manifest) size() (total int64) {
	for _, in := range m.Inputs {
		total += in.Size
	}
	return total
}

func (m *manifest) encode() ([]byte, error) { return exactjson.Marshal(m) }

func decodeManifest(data []byte) (*manifest, error) {
	written := struct{ Version int }{1}
	_ = json.Unmarshal(data, &written) // what is not JSON is of version 1
	if written.Version != manifestVersion {
		return nil, fmt.Errorf("it is of version %d, and rowfold-cluster %s reads version %d: %w", written.Version, cli.Version(), manifestVersion, errRelease)
	}
	m := new(manifest)
	if err := exactjson.Unmarshal(data, m); err != nil {
		return nil, fmt.Errorf("rowfold-cluster %s cannot do all that it asks (%w): %w", cli.Version(), err, errRelease)
	}
	return m, nil
}
