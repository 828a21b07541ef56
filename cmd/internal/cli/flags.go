// Package cli holds what rowfold's commands share: their flags, how they print
// a result, and how they end.
package cli

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/fault"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/merge"
	"github.com/rowfold/rowfold/reader"
	"github.com/rowfold/rowfold/worker"
	"github.com/rowfold/rowfold/worker/pool"
)

// PoolFlags say how to run the workers.
type PoolFlags struct {
	Workers      *int           `short:"j" placeholder:"N" help:"Most worker processes at once. The default is one for each usable CPU."`
	RangeSize    Size           `placeholder:"SIZE" help:"Bytes in each range, such as 64MiB. The default suits the input."`
	Retries      int            `default:"2" placeholder:"N" help:"Times to run a range again when its worker dies (default ${default})."`
	FailFast     bool           `xor:"policy" help:"End the run at the first death of a worker."`
	KeepGoing    bool           `xor:"policy" help:"Give up a range that is out of retries, list it, print the rest and exit 3."`
	StallTimeout *time.Duration `placeholder:"TIME" help:"Replace a worker, or a request to S3, that makes no progress for so long; 0 is never. The default is 1m, and never for pipe."`
	Chaos        float64        `placeholder:"P" help:"Kill each attempt with this probability, to watch the answer stay the same."`
}

// maxWorkers is far above any machine's cores, and below what would exhaust one.
const maxWorkers = 4096

// Settings returns the pool's settings, or a usage error.
func (f *PoolFlags) Settings(defaultStall time.Duration, console *Console) (*pool.Settings, error) {
	s := &pool.Settings{Retries: f.Retries, StallTimeout: defaultStall, Chaos: f.Chaos, Logger: console.Logger()}
	if f.Workers != nil {
		if s.Max = *f.Workers; s.Max < 1 || s.Max > maxWorkers {
			return nil, Usagef("--workers must be from 1 to %d", maxWorkers)
		}
	}
	if f.StallTimeout != nil {
		s.StallTimeout = *f.StallTimeout
	}
	if f.FailFast {
		s.Policy = pool.FailFast
	} else if f.KeepGoing {
		s.Policy = pool.KeepGoing
	}
	return s, s.Validate()
}

// JobFlags are all the flags that shape a query's run on one machine.
type JobFlags struct {
	QueryFlags `group:"Query"`
	OrderFlags `group:"Query"`
	Queries    string `group:"Query" placeholder:"FILE" help:"Answer every query of this TOML file, in one pass. Its keys are the flags of this group."`

	InputFlags `group:"Input"`
	SkipBad    bool `group:"Input" help:"Skip bad rows, and report how many there were."`

	PoolFlags   `group:"Run"`
	MemoryFlags `group:"Run"`
	Kernel      kernel.Kernel `group:"Run" enum:"${kernels}" default:"auto" placeholder:"KERNEL" help:"Vector instructions to use: one of ${kernels}. The default is the fastest that this processor has."`

	file *QueriesFile // nil without --queries

	// Overviewed describes the input once an overview of it has taken the place of the challenge.
	Overviewed *reader.Description `kong:"-"`
}

// Job returns the job that the flags describe, or a usage error.
func (f *JobFlags) Job(inputs []string, console *Console) (job worker.Job, err error) {
	job = worker.Job{
		Inputs: inputs, TempDir: string(f.TempDir), SkipBad: f.SkipBad,
		Kernel: f.Kernel.String(), RangeSize: int64(f.RangeSize), Memory: int64(f.Memory),
	}
	if job.Order, err = f.Order(); err != nil {
		return job, err
	}
	if job.Read, err = f.Options(); err != nil {
		return job, err
	}
	if job.Pool, err = f.Settings(worker.DefaultPool().StallTimeout, console); err != nil {
		return job, err
	}
	job.Read.FindObjects = findObjects(job.Pool.StallTimeout, job.Memory)
	if job.Query, err = f.run(job.Read); err != nil {
		return job, err
	}
	if job.Order == (merge.Options{AllowAbsent: f.AllowAbsent}) { // those flags need a query
		job.Default = f.overview(job)
	}
	return job, nil
}

// run returns the query of the flags, or the queries of the file.
func (f *JobFlags) run(read reader.Options) (q aggregate.Query, err error) {
	if f.Queries == "" {
		if q, err = f.Query(read); q.IsChallenge() && len(f.FailIf) > 0 { // as with any other condition
			q.Stats = []string{"count"}
		}
		return q, err
	}
	if len(f.By)+len(f.Stat) > 0 {
		return q, Usagef("with --queries, the keys and statistics go in %s", f.Queries)
	}
	if f.file, err = readQueriesFile(f.Queries); err != nil {
		return q, err
	}
	return f.file.Query(f.QueryFlags, read)
}

// DependsOnClock says whether any query of the job would be another if it were run a moment later.
func (f *JobFlags) DependsOnClock() bool {
	return f.QueryFlags.DependsOnClock() || f.file != nil && slices.ContainsFunc(f.file.queries, func(q namedQuery) bool { return q.DependsOnClock() })
}

// FilesRead names the files that the job reads beside its inputs.
func (f *JobFlags) FilesRead() []string {
	if f.file == nil {
		return f.Join
	}
	names := append([]string{f.Queries}, f.Join...)
	for _, q := range f.file.queries {
		names = append(names, q.Join...)
	}
	return names
}

// Blame adds the name of the file to a mistake in one of its queries.
func (f *JobFlags) Blame(err error) error {
	if _, inQuery := errors.AsType[*fault.SettingError](err); inQuery && f.Queries != "" {
		return fmt.Errorf("%s: %w", f.Queries, err)
	}
	return err
}

// A Size is a number of bytes above zero, which may be written as 64MiB or 2GB.
type Size int64

// UnmarshalText reads a size.
func (s *Size) UnmarshalText(text []byte) error {
	n, err := humanize.ParseBytes(string(text))
	if err != nil || n == 0 || n > math.MaxInt64/4 {
		return fmt.Errorf("%q is not a size above zero, such as 65536 or 64MiB", text)
	}
	*s = Size(n)
	return nil
}
