package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/internal/budget"
	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/internal/partial"
	"github.com/rowfold/rowfold/internal/saved"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/reader"
	"github.com/rowfold/rowfold/worker/internal/protocol"
	"github.com/rowfold/rowfold/worker/internal/shard"
	"github.com/rowfold/rowfold/worker/pool"
)

// A run is a Job under way. One goroutine cuts the inputs into tasks (feed.go), which wait
// for the workers (queue.go). The pool's goroutines prove each range (verdicts.go) and merge
// the groups of many at once (shift.go). The inputs join the summary in order, which makes
// the first error the one reported (order.go).
//
// Locks are taken in one order: an input's mutex, then the run's, then any of the
// reader's. No goroutine holds the mutexes of two inputs.
type run struct {
	Job
	ctx    context.Context
	cancel context.CancelCauseFunc

	sources     []source.Source
	resumed     []*resumed // if set, the sources are open already, as in a pass of Resume or Follow
	ofObjects   bool       // it is a pass of Resume or Follow, over objects that are new
	growing     bool       // the inputs' last records may be unfinished
	share       *shard.Share
	budget      budget.Budget
	descriptors descriptors
	workers     int      // the most that memory and descriptors allow
	printer     *printer // nil unless records are printed

	needs source.Needs // what the run, and not the query, asks of each input

	// Set from the first input, before there is any task.
	plan    *aggregate.Plan
	total   *aggregate.Partial
	groups  partial.Union // total's
	options partial.Options
	setup   []byte

	queue        *queue
	allDone      chan struct{}
	smallReplies atomic.Bool  // the last groups were far smaller than their ranges
	wrongGuess   atomic.Bool  // some range did not start where it was taken to
	extraTasks   atomic.Int64 // that were no new range, nor a refuted one

	mutex    sync.Mutex // guards all below
	inputs   []*input   // by place; nil until it is opened, and after it is accounted for
	next     int        // the first input that is not accounted for
	failedAt int        // the first input known to fail, or len(inputs)
	failure  error
	unmerged map[*part]struct{}
	missing  []missingPart
	over     bool
	stored   int64 // bytes done, for Progress
	origin   saved.Origin
	summary  Summary
}

// Collect is Run, short of sorting: it returns a result that can be saved and
// merged. A shard's fields are not checked, since other shards may have them.
func Collect(ctx context.Context, job Job) (*aggregate.Partial, Summary, error) {
	start, r := time.Now(), &run{Job: job}
	total, err := partial.Drive(func(known []content.Set) (*aggregate.Partial, error) {
		r = &run{Job: r.Job, printer: r.printer, needs: source.Needs{Known: known}} // its Job has any joined table loaded
		if known == nil {
			r.needs.Known = handle.Get(&job).Known
		} else if r.printer != nil {
			r.printer.startAgain()
		}
		return r.collect(ctx)
	}, func() bool { return r.canRepeat() })
	r.summary.Elapsed += r.summary.Start.Sub(start)
	return total, r.summary, err
}

// isPass says whether the run is one of the many of Resume or Follow.
func (r *run) isPass() bool { return r.resumed != nil || r.ofObjects }

// canRepeat says whether the inputs can be read again, with nothing written twice.
func (r *run) canRepeat() bool {
	return !r.share.Unsized && (r.Rejects == nil || r.summary.Rows.Skipped == 0) && (r.printer == nil || !r.printer.guessed)
}

func (r *run) collect(ctx context.Context) (*aggregate.Partial, error) {
	r.summary.Start = time.Now()
	r.ctx, r.cancel = context.WithCancelCause(ctx)
	defer r.cancel(nil)
	err := r.prepare()
	defer r.closeSources()
	if err != nil {
		return nil, err
	}

	go r.feed()
	poolSummary, err := pool.Run(r.ctx, r.poolSettings(), r.poolJob())
	err = r.end(err)
	if errors.Is(err, errHeld) { // what was merged so far may come from a wrong start
		r.total.Close()
		r.total, err = r.plan.NewPartial(), nil
	}
	enough := errors.Is(err, errEnough)
	if enough { // no input is counted to a known point
		err, r.origin, r.Unsaved = nil, saved.Origin{}, true
	}
	poolSummary.Tasks -= int(r.extraTasks.Load())
	r.summary.Pool, r.summary.Elapsed = poolSummary, time.Since(r.summary.Start)
	if err != nil {
		return nil, err
	}
	state := handle.Get(r.total)
	r.summary.Rows, state.Origin, state.Unrecorded = r.total.Rows(), r.origin, r.Unsaved
	state.Incomplete = len(r.summary.Missing) > 0
	if r.Shard.Count > 0 {
		state.Shards = []saved.ShardRange{r.share.Record}
	} else if err := partial.Conclude(state.Census(), r.inputNames(), r.isPass() || enough || len(r.summary.Missing) > 0); err != nil {
		return nil, err
	}
	if err := r.endPrinting(); err != nil {
		return nil, err
	}
	return r.total, nil
}

func (r *run) inputNames() string {
	name := r.sources[0].Name()
	if name == "-" {
		name = "<stdin>"
	}
	if others := len(r.sources) - 1; others > 0 {
		name += " and " + english.Plural(others, "other input", "")
	}
	return name
}

func (r *run) prepare() (err error) {
	if err := r.Validate(); err != nil {
		return err
	}
	if err := r.Query.LoadJoin(r.Read); err != nil {
		return err
	}
	r.Pool, r.printer = cmp.Or(r.Pool, DefaultPool()), cmp.Or(r.printer, newPrinter(&r.Job))
	r.needs.WholeRecords = r.printer != nil
	r.options.Kernel, _ = r.kernel() // it has been checked
	r.summary.Kernel = r.options.Kernel.String()
	r.budget, r.descriptors = budget.New(r.Memory), descriptorLimit()
	r.workers = cmp.Or(r.Pool.Max, runtime.GOMAXPROCS(0))
	r.workers = max(min(r.workers, r.budget.MostWorkers(), r.descriptors.mostWorkers()), r.Pool.Min)
	if r.sources, err = r.findSources(); err != nil {
		return err
	}
	r.needs.OneInput = len(r.sources) == 1 && !r.isPass()
	r.inputs, r.failedAt = make([]*input, len(r.sources)), len(r.sources)
	r.queue, r.unmerged, r.allDone = newQueue(3*r.workers+2), map[*part]struct{}{}, make(chan struct{})
	if r.resumed != nil {
		return r.prepareResumed()
	}
	if r.share, err = shard.New(r.Shard, r.sources); err != nil {
		return fmt.Errorf("%w: %w", ErrJob, err)
	}
	return r.checkRepeats()
}

func (r *run) findSources() (sources []source.Source, err error) {
	switch {
	case r.resumed != nil:
		for _, in := range r.resumed {
			sources = append(sources, in.source)
		}
		return sources, nil
	case len(r.Pinned) > 0:
		return unwrap(reader.FromPinned(r.Pinned, r.Read)), nil
	}
	return r.stat(r.Inputs...)
}

func (r *run) closeSources() {
	if r.resumed == nil {
		for _, source := range r.sources {
			source.Close()
		}
	}
}

// start readies the run for its plan.
func (r *run) start(small bool) (err error) {
	if r.total, err = r.newTotal(r.plan, partial.Tuning{Kernel: r.options.Kernel, InputSize: r.share.To - r.share.From, Small: small}); err != nil {
		return err
	}
	r.groups = unionOf(r.total)
	r.options = r.groups.Options()
	r.options.Memory = r.budget.PerWorker(r.workers)
	r.setup, err = protocol.Setup{
		Recipe: r.plan.Recipe(), JoinImages: handle.Get(r.plan).JoinImages(), Options: r.options,
		KeepBelow: min(r.options.Memory/8, mostKeptGroups),
		SkipBad:   r.SkipBad, KeepRejects: r.Rejects != nil, Print: r.printer != nil, Top: r.Order.Top,
	}.Encode()
	return err
}

// end closes what is still open once the pool has stopped, and returns the run's error.
func (r *run) end(err error) error {
	err = cmp.Or(err, context.Cause(r.ctx))
	if crash, ok := errors.AsType[*pool.TaskError[*task]](err); ok && len(crash.Task.parts) > 0 {
		err = cmp.Or(crash.Task.parts[0].verify(), err) // a file that changed may be why
	}
	r.cancel(err)

	r.mutex.Lock()
	r.over = true
	open, unmerged := slices.Clone(r.inputs), slices.Collect(maps.Keys(r.unmerged))
	r.listMissing()
	if err == nil && r.next < len(r.inputs) {
		err = fmt.Errorf("%s was not read to its end", r.sources[r.next].Name())
	}
	if r.failure != nil {
		r.summary.First = r.share.Record.Start
	}
	r.mutex.Unlock()
	for _, p := range unmerged {
		p.Release()
		open = append(open, p.input)
	}
	for _, in := range open {
		if in != nil {
			in.discard()
		}
	}
	return err
}
