// Package pipe feeds each range of an input to a fresh command, and prints the
// outputs in order, each exactly once.
package pipe

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"

	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/reader"
	"github.com/rowfold/rowfold/worker/pool"
)

// DefaultRangeSize is fixed, because what a command prints may depend on the
// cuts, and must not depend on the machine.
const DefaultRangeSize = 8 << 20

// aheadPerWorker bounds how far the run gets ahead of a slow range or a slow reader.
const aheadPerWorker = 4

// A Job is one run of a command over an input.
type Job struct {
	Input     string   // a file, or "-"
	Command   []string // a program and its arguments
	Header    bool     // whether each range gets the input's first line first, and a table's rows stay whole
	OKExit    []int    // exit statuses, besides 0, that are not failures
	RangeSize int64    // 0 means DefaultRangeSize
	Pool      pool.Settings

	Stdin          io.Reader // what "-" reads; nil means os.Stdin
	Stdout, Stderr io.Writer // nil discards
	JobLog         io.Writer // if set, is given a line as each attempt ends

	// Progress is told of each range printed, in bytes as stored. total is -1 if unknown.
	Progress func(done, total int64)
}

// Validate returns an error that wraps [pool.ErrSettings] if j cannot be run.
func (j Job) Validate() error {
	if len(j.Command) == 0 {
		return fmt.Errorf("%w: no command is given", pool.ErrSettings)
	}
	if j.RangeSize < 0 {
		return fmt.Errorf("%w: the range size is negative", pool.ErrSettings)
	}
	for _, status := range j.OKExit {
		if status < 0 || status > 255 {
			return fmt.Errorf("%w: %d is not an exit status (0 to 255)", pool.ErrSettings, status)
		}
	}
	return j.Pool.Validate()
}

// A Report says what a run did.
type Report struct {
	pool.Summary
	Missing     []Missing // under [pool.KeepGoing], in input order
	HalfWritten bool      // the file grew, and its unfinished last line was left out
}

// Missing is a range that was given up.
type Missing struct {
	Start, End int64 // in the input's text
	Err        error // names the range, and tells how each attempt died
}

// A run is a Job under way.
type run struct {
	Job
	in       source.Input
	total    int64
	header   []byte
	quoted   bool // it is a table whose cells may have newlines
	pipeSize int
	memory   budget

	queue  chan *task // handed out and not yet printed, in order
	cutErr error      // why the ranges ended early
}

// Run runs the job. If it fails, the output is that of the ranges before some
// point. If ctx ends, Run does not wait for a read or write that is blocked.
func Run(ctx context.Context, job Job) (report Report, err error) {
	if err := job.Validate(); err != nil {
		return report, err
	}
	job.RangeSize = cmp.Or(job.RangeSize, DefaultRangeSize)
	job.Stdin = cmp.Or[io.Reader](job.Stdin, os.Stdin)
	job.Stdout, job.Stderr = cmp.Or(job.Stdout, io.Discard), cmp.Or(job.Stderr, io.Discard)
	workers := cmp.Or(job.Pool.Max, max(job.Pool.Min, runtime.GOMAXPROCS(0)))
	r := &run{Job: job, queue: make(chan *task, aheadPerWorker*workers), pipeSize: pipeSize(workers)}

	if err := r.open(ctx); err != nil {
		return report, err
	}
	defer r.in.Close()

	report, err = r.run(ctx)
	report.HalfWritten = r.in.HalfWritten()
	lost, died := errors.AsType[*pool.TaskError[*task]](err)
	if died && len(lost.Attempts) > 0 && lost.Attempts[0].ExitStatus == 1 && len(lost.Attempts[0].Stderr) == 0 {
		err = fmt.Errorf("%w\nif status 1 is no failure, as when grep finds nothing, give --ok-exit 1", err)
	}
	if died || err == nil {
		err = cmp.Or(r.in.Verify(), err) // a change may be what the command died of
	}
	return report, err
}

func (r *run) open(ctx context.Context) error {
	sources, err := reader.Stat([]string{r.Input}, reader.Options{Stdin: r.Stdin, Header: r.Header, SkipLast: new(0)})
	if err != nil {
		return err
	}
	stored := handle.Get(sources[0])
	defer stored.Close()

	// A pipe may keep Open waiting for as long as it likes.
	opened := make(chan error)
	go func() {
		var err error
		r.in, err = stored.Open(source.Mode{Raw: true})
		select {
		case opened <- err:
		case <-ctx.Done():
			if err == nil {
				r.in.Close()
			}
		}
	}()
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case err := <-opened:
		if err != nil {
			return err
		}
	}

	r.total = max(r.in.About().Size, stored.Size())
	if r.Header {
		r.findHeader()
	}
	return nil
}

func (r *run) findHeader() {
	head, whole := r.in.Head()
	if !whole { // a head holds the first line, but may stop just before its newline
		head = append(head, '\n')
	}
	r.header = head[:cmp.Or(bytes.IndexByte(head, '\n')+1, len(head))]
	if reading, err := r.in.Detect(source.Needs{Explore: true}); err == nil { // or else it is only lines
		facts := reading.Facts()
		if r.quoted = facts.Table && facts.Multiline && facts.Start >= len(r.header); r.quoted {
			r.in.Use(reading)
			r.header = head[:facts.Start]
		}
	}
}

func (r *run) run(outer context.Context) (Report, error) {
	ctx, fail := context.WithCancelCause(outer)
	defer fail(nil)

	p := printer{run: r}
	ended, printed := make(chan struct{}), make(chan error, 1)
	go func() {
		err := p.printAll(outer, ended)
		if err != nil {
			fail(err)
		}
		<-ended
		p.discardRest()
		printed <- err
	}()

	summary, err := pool.Run(ctx, r.Pool, pool.Job[*task]{
		Tasks:   func(yield func(*task) bool) { r.cut(ctx, yield) },
		Name:    (*task).String,
		Request: r.request,
		OnStart: func(a pool.Attempt[*task]) { a.Task.feed.start() },
		OnFinish: func(a pool.Attempt[*task]) {
			a.Task.stderr = a.Stderr
			if err := r.logAttempt(a); err != nil {
				fail(err)
			}
		},
		Done: func(t *task, _ []byte) error { return r.finish(t) },
		Lost: func(t *task, err *pool.TaskError[*task]) error {
			t.lost = err
			return r.finish(t)
		},
	})
	if err == nil {
		err = r.cutErr
	}
	close(ended)

	select {
	case printErr := <-printed:
		return Report{Summary: summary, Missing: p.missing}, cmp.Or(err, printErr)
	case <-outer.Done():
		return Report{Summary: summary}, context.Cause(outer)
	}
}
