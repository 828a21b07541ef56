// Package worker runs a query over files on a pool of crash-isolated processes.
//
// The workers are copies of the running program, which must call [Main] first
// thing. [Run] is the parent's side: it cuts the inputs into ranges, hands them
// out, runs again any whose worker dies, and merges the replies.
package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/budget"
	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/partial"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/merge"
	"github.com/rowfold/rowfold/merge/report"
	"github.com/rowfold/rowfold/reader"
	"github.com/rowfold/rowfold/worker/internal/child"
	"github.com/rowfold/rowfold/worker/internal/protocol"
	"github.com/rowfold/rowfold/worker/internal/shard"
	"github.com/rowfold/rowfold/worker/pool"
)

// A Job is a query and its inputs. Only Inputs is required.
type Job struct {
	Inputs []string        // names of files and directories; "-" is standard input
	Query  aggregate.Query // the zero Query is the challenge
	Order  merge.Options

	// Orders are to Query.Several, by name, what Order is to a single query. Such a job is for [Collect].
	Orders map[string]merge.Options

	// Default, if set, gives the query to run in place of the challenge on an input that does not suit that.
	Default func(reader.Description) (aggregate.Query, error)

	Read reader.Options

	// SkipBad counts bad rows in the Summary, where otherwise the first ends the
	// run with an *aggregate.RowError. Rejects, if set, is given them all, in order.
	SkipBad bool
	Rejects io.Writer

	// Print, if set, is given the records that pass the query's filter, as they are written and
	// in order, under a table's header. Order.Top then ends the run after so many, and its result
	// is of only some rows. An error from Print ends it too. Each write is of whole records.
	Print io.Writer

	Pool      *pool.Settings // nil is DefaultPool
	Kernel    string         // "avx512", "avx2", "neon" or "portable"; the default is the fastest here
	RangeSize int64          // zero suits the input and the workers
	Memory    int64          // for all the processes together; the default is three quarters of what the machine allows
	TempDir   string         // where what outgrows Memory goes; the default is the system's
	Shard     Shard          // zero is all of the input

	// Progress, if set, is told how many of the inputs' bytes are done, as they are
	// stored. The total is -1 if it is unknown. No two calls overlap.
	Progress func(done, total int64)

	// Trace fills in Summary.Spans.
	Trace bool

	// Unsaved says that the result will not be saved, which spares the work of
	// recording what its inputs were. Run sets it.
	Unsaved bool

	// Pinned, if set, are read in place of Inputs.
	Pinned []reader.Pinned

	opaque[partial.Attempt]
}

// opaque hides what only the commands may use of a type.
type opaque[T any] = handle.Of[T]

// A Shard is one of several shares of the inputs, by bytes.
//
//	Index, Count int // Index is from 1
//	Start int64      // if above zero, where its first record truly is, as the error of merging the shards gives it
//
//	Validate() error                     // refuses a shard that cannot be
//	Bounds(total int64) (from, to int64) // its share of so many bytes, before that is moved to records
type Shard = shard.Shard

// Main returns at once, unless this process was started as a worker. Then it
// folds ranges until its parent is done, and never returns. Call it first thing
// in main, and in TestMain.
func Main() { pool.Serve(protocol.Handler, new(child.Child).Fold) }

// DefaultPool has a worker for each usable processor, and gives a range three attempts.
func DefaultPool() *pool.Settings {
	return &pool.Settings{Retries: 2, StallTimeout: time.Minute}
}

// ErrJob matches the error of a Job that cannot be run as it is set.
var ErrJob = pool.ErrSettings

// Validate returns an error that matches ErrJob if a setting is wrong.
func (j *Job) Validate() error {
	if err := cmp.Or(j.Pool, DefaultPool()).Validate(); err != nil {
		return err
	}
	_, err := j.kernel()
	switch {
	case len(j.Inputs) == 0 && len(j.Pinned) == 0:
		err = errors.New("no inputs")
	case slices.Contains(j.Inputs[slices.Index(j.Inputs, "-")+1:], "-"), slices.Contains(j.Inputs, "-") && joinsStdin(j.Query):
		err = errors.New("standard input can be read only once")
	case j.RangeSize < 0 || j.Memory < 0:
		err = errors.New("a size is below zero")
	case j.Print != nil && (j.Shard.Count > 0 || len(j.Query.Several) > 0):
		err = errors.New("records cannot be printed by a shard, or for several queries")
	case j.Rejects != nil && !j.SkipBad:
		err = errors.New("only skipped rows can be saved as rejects")
	}
	for name := range j.Orders {
		if name != j.Query.Name && !slices.ContainsFunc(j.Query.Several, func(q aggregate.Query) bool { return q.Name == name }) {
			err = fmt.Errorf("there is an order for %q, but no query of that name", name)
		}
	}
	if err = cmp.Or(err, j.Shard.Validate(), reader.Validate(j.Read)); err != nil {
		return fmt.Errorf("%w: %w", ErrJob, err)
	}
	return nil
}

func joinsStdin(q aggregate.Query) bool {
	return q.Join == "-" || slices.ContainsFunc(q.Several, joinsStdin)
}

func (j *Job) kernel() (k kernel.Kernel, err error) {
	if err := k.UnmarshalText([]byte(cmp.Or(j.Kernel, "auto"))); err != nil {
		return k, err
	}
	return k.Resolve()
}

// mode says how to open the inputs.
func (j *Job) mode() source.Mode { return source.Mode{Memory: int64(budget.New(j.Memory))} }

// Plan compiles the job's query for an input, or for none, as a run does, and checks its orders.
func (j *Job) Plan(in *reader.Input) (*aggregate.Plan, error) {
	if j.Default != nil && j.Query.IsChallenge() && handle.Get(in) != nil && !suitsChallenge(in) {
		if d, err := in.Describe(); err == nil && len(d.Fields) > 0 {
			if j.Query, err = j.Default(d); err != nil {
				return nil, err
			}
		}
	}
	if err := j.Query.LoadJoin(j.Read); err != nil {
		return nil, err
	}
	plan, err := aggregate.Compile(j.query(), in)
	if err != nil {
		return nil, err
	}
	return plan, j.checkOrder(plan)
}

// suitsChallenge is also true of an input with a fault, which binding reports by the challenge's own rules.
func suitsChallenge(in *reader.Input) bool {
	likely, err := handle.Get(in).Detect(source.Needs{Explore: true})
	return err != nil || likely.Facts().KeyValue
}

// query returns the query with what Order asks of it.
func (j *Job) query() aggregate.Query {
	q := withOrder(j.Query, j.Order)
	q.Several = slices.Clone(q.Several)
	for i, each := range q.Several {
		q.Several[i] = withOrder(each, j.Orders[each.Name])
	}
	return q
}

func withOrder(q aggregate.Query, o merge.Options) aggregate.Query {
	q.AllowAbsent, q.Unprinted = q.AllowAbsent || o.AllowAbsent, slices.Concat(o.Conditions(), q.Unprinted)
	return q
}

// checkOrder refuses an Order that does not suit a plan, before any row is read.
func (j *Job) checkOrder(plan *aggregate.Plan) error {
	if len(plan.Names()) == 0 {
		return merge.Check(plan, j.Order)
	}
	for _, name := range plan.Names() {
		only, _ := plan.Only(name)
		if err := merge.Check(only, j.Orders[name]); err != nil {
			return err
		}
	}
	return nil
}

// stat finds the named inputs.
func (j *Job) stat(names ...string) ([]source.Source, error) {
	found, err := reader.Stat(names, j.Read)
	return unwrap(found), err
}

func unwrap(public []*reader.Source) []source.Source {
	sources := make([]source.Source, len(public))
	for i, s := range public {
		sources[i] = handle.Get(s)
	}
	return sources
}

// newTotal returns a result of no rows that can grow within the job's memory.
func (j *Job) newTotal(plan *aggregate.Plan, tuning partial.Tuning) (*aggregate.Partial, error) {
	merger := merge.Merger{Memory: budget.New(j.Memory).Groups(), TempDir: j.TempDir}
	handle.Set(&merger, tuning)
	err := merger.Add(plan.NewPartial())
	return merger.Subtotal(), err
}

// unionOf returns the groups of a result that a merge.Merger made.
func unionOf(total *aggregate.Partial) partial.Union { return handle.Get(total).Groups.(partial.Union) }

// A Summary tells how a run went.
type Summary struct {
	Rows    aggregate.Rows
	Bytes   int64        // of text, after any unpacking
	Spilled int64        // bytes that went to TempDir
	Kernel  string       // the one that was used
	Pool    pool.Summary // each task is a range
	Redone  int          // ranges that had guessed their first record wrongly
	First   int64        // where a shard that its input made fail took its first record to be
	Start   time.Time
	Elapsed time.Duration

	// Under Live.Window, Late rows were older than the window when they came, and
	// Expired ones fell out of it afterwards.
	Late, Expired int64

	Readings []string              // how the inputs were read: the first of each kind
	Notes    []string              // on guesses that the user should know of
	Warnings []string              // on lines that are left out although they are not bad, such as a banner
	Skipped  []*aggregate.RowError // the first few

	// Missing lists the ranges given up under pool.KeepGoing. Unless it is empty,
	// the result is incomplete.
	Missing []MissingRange

	Spans []report.Span // each attempt and each merge
}

// A MissingRange is a part of an input that no worker survived.
type MissingRange struct {
	File       string
	Start, End int64
	Err        error
}

// Run runs a job, and returns its rows in order.
//
// An error is the first in the input if the input is at fault: an
// *aggregate.RowError, or one that matches reader.ErrChanged. One that matches
// aggregate.ErrQuery, aggregate.ErrMemory or ErrJob is the job's fault. The pool
// and ctx give the rest.
func Run(ctx context.Context, job Job) (*merge.Result, Summary, error) {
	if len(job.Query.Several) > 0 {
		return nil, Summary{}, fmt.Errorf("%w: several queries have several results: use Collect, and pick each with Only", aggregate.ErrQuery)
	}
	job.Unsaved = true
	saved, summary, err := Collect(ctx, job)
	if err != nil {
		return nil, summary, err
	}
	defer saved.Close()
	job.Order.AllowAbsent = job.Order.AllowAbsent || job.Shard.Count > 0 || len(summary.Missing) > 0
	result, err := summary.Finish(saved, job.Order)
	summary.Spilled = saved.Spilled()
	return result, summary, err
}

// Finish is merge.Finish, with its time added to the summary.
func (s *Summary) Finish(p *aggregate.Partial, o merge.Options) (*merge.Result, error) {
	start := time.Since(s.Start)
	result, err := merge.Finish(p, o)
	s.Elapsed = time.Since(s.Start)
	if s.Spans != nil {
		s.Spans = append(s.Spans, report.Span{Lane: report.Parent, Name: "sort", Start: start, End: s.Elapsed})
	}
	return result, err
}
