package main

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"syscall"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/cmd/internal/cli"
	"github.com/rowfold/rowfold/cmd/rowfold-cluster/internal/flow"
	"github.com/rowfold/rowfold/cmd/rowfold-cluster/internal/shards"
	"github.com/rowfold/rowfold/internal/content"
	"github.com/rowfold/rowfold/internal/partial"
	"github.com/rowfold/rowfold/worker"
)

// A follower waits for a run, prints its result and ends it.
type follower struct {
	client    client.Client
	workflow  client.WorkflowRun
	queue     string
	lostAfter time.Duration
	run       *shards.Run
	files     *cli.Files
	*cli.Console
}

// start begins the workflow of a run, or else removes the run's directory.
func (f *follower) start(ctx context.Context, id string, run *shards.Run) (err error) {
	ctx = context.WithoutCancel(ctx) // Ctrl-C must not leave it in doubt whether the run began
	f.run = run
	f.workflow, err = f.client.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
		ID: id, TaskQueue: f.queue, WorkflowExecutionErrorWhenAlreadyStarted: true,
	}, flow.Run, flow.Span{Part: flow.Part{First: 1, Last: run.Shards()}, Dir: run.Location, LostAfter: f.lostAfter})
	if temporal.IsWorkflowExecutionAlreadyStartedError(err) {
		err = fmt.Errorf("run %s is not over: `rowfold-cluster attach %s` prints its result, or give another --id", id, cli.ShellWords([]string{id}))
	}
	if err != nil {
		return errors.Join(err, run.Remove(ctx))
	}
	return nil
}

// follow prints the run's result. A result that could not be printed is kept.
func (f *follower) follow(ctx context.Context, output *cli.Output) error {
	var last attempt
	total, err := partial.Drive(func(known []content.Set) (*aggregate.Partial, error) {
		last = attempt{}
		if known != nil {
			if err := f.repeat(ctx, known); err != nil {
				return nil, err
			}
		}
		return last.await(ctx, f)
	}, func() bool { return !f.run.Repeated() })
	if !last.ended {
		return err
	}
	if err == nil {
		err = output.Write(total, f.run.Order(), last.summary)
	}
	_, isMisread := errors.AsType[*partial.ReadingError](err)
	if err == nil || cli.IsAlert(err) || last.Faulty || isMisread || errors.Is(err, aggregate.ErrQuery) || errors.Is(err, syscall.EPIPE) || ctx.Err() != nil {
		return f.release(err)
	}
	return fmt.Errorf("%w\nThe result is kept for a day, for `rowfold-cluster attach %s`", err, cli.ShellWords([]string{f.workflow.GetID()}))
}

// An attempt is one run of all the shards.
type attempt struct {
	flow.Outcome
	summary *worker.Summary
	ended   bool // it has a result or a fault, and is yet to be released
}

func (a *attempt) await(ctx context.Context, f *follower) (total *aggregate.Partial, err error) {
	a.Outcome, err = f.await(ctx)
	switch failure := rootCause(err); {
	case ctx.Err() != nil:
		return nil, f.cancel()
	case failure != nil:
		return nil, f.release(failure)
	case err != nil:
		return nil, fmt.Errorf("lost touch with run %s: %w", f.workflow.GetID(), err)
	}
	a.ended = true
	total, a.summary, err = f.run.Result(ctx, a.Part)
	return total, err
}

// repeat starts all the shards again under the same id, knowing what they showed.
func (f *follower) repeat(ctx context.Context, known []content.Set) error {
	second, err := f.run.Repeat(ctx, known, f.files.Privacy())
	if err := f.release(err); err != nil {
		return err
	}
	return f.start(ctx, f.workflow.GetID(), second)
}

// await shows progress until the run has an outcome.
func (f *follower) await(ctx context.Context) (outcome flow.Outcome, err error) {
	var watching sync.WaitGroup
	ctx, stop := context.WithCancel(ctx)
	defer f.EndProgress()
	defer watching.Wait()
	defer stop()
	watching.Go(func() { f.showProgress(ctx) })
	watching.Go(func() { f.noteNoWorkers(ctx) })

	update, err := f.client.UpdateWorkflow(ctx, client.UpdateWorkflowOptions{
		WorkflowID: f.workflow.GetID(), RunID: f.workflow.GetRunID(),
		UpdateName: flow.OutcomeUpdate, UpdateID: flow.OutcomeUpdate, // all clients share one
		WaitForStage: client.WorkflowUpdateStageAccepted,
	})
	if err == nil {
		err = update.Get(ctx, &outcome)
	}
	return outcome, err
}

func (f *follower) showProgress(ctx context.Context) {
	show := f.Progress()
	for pause := time.Second / 2; show != nil && sleep(ctx, pause); {
		start := time.Now()
		if done, total, err := f.run.Progress(ctx); err == nil { // after an error the bar just stays as it is
			show(done, total)
		}
		pause = max(time.Second/2, 10*time.Since(start)) // a slow listing is made less often
	}
}

func (f *follower) noteNoWorkers(ctx context.Context) {
	if !sleep(ctx, 3*time.Second) {
		return
	}
	queue, err := f.client.DescribeTaskQueue(ctx, f.queue, enums.TASK_QUEUE_TYPE_WORKFLOW)
	if err == nil && len(queue.GetPollers()) == 0 {
		f.Note("waiting for a `rowfold-cluster worker` on the queue %s", f.queue)
	}
}

func sleep(ctx context.Context, d time.Duration) (slept bool) {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// rootCause finds why a run failed, without the errors of the workflows and activities that wrap it.
func rootCause(err error) error {
	if failure, ok := errors.AsType[*temporal.ApplicationError](err); ok {
		return errors.New(failure.Message())
	}
	if _, ok := errors.AsType[*temporal.TimeoutError](err); ok {
		return errors.New("a shard was lost with its machine on every attempt")
	}
	if temporal.IsCanceledError(err) {
		return errors.New("the run was cancelled")
	}
	return nil
}

// closeTimeout is how long a worker is given to close a run that has nothing left to do.
const closeTimeout = 5 * time.Second

// release ends a run whose shards have all stopped, and returns the verdict. It
// waits until Temporal has closed the run, since only then is its id free again.
func (f *follower) release(verdict error) error {
	ctx, stop := context.WithTimeout(context.Background(), shutdownTimeout)
	defer stop()
	id, runID := f.workflow.GetID(), f.workflow.GetRunID()
	removed := f.removeDir(ctx)
	if f.client.SignalWorkflow(ctx, id, runID, flow.CollectedSignal, removed) != nil {
		return verdict // it is closed already, or will close by itself
	}
	closing, stop := context.WithTimeout(ctx, closeTimeout)
	defer stop()
	_ = f.workflow.Get(closing, nil) // any failure of the run's is in the verdict
	if closing.Err() != nil && removed {
		_ = f.client.TerminateWorkflow(ctx, id, runID, "its result was collected, and no worker was left to close it")
	}
	return verdict
}

// removeDir is done by the client because no worker may be left, or allowed, to do it.
func (f *follower) removeDir(ctx context.Context) (removed bool) {
	err := f.run.Remove(ctx)
	if err != nil {
		f.Note("%s is left for a worker to remove: %v", f.run.Location, err)
	}
	return err == nil
}

func (f *follower) cancel() error {
	f.Note("cancelling run %s", f.workflow.GetID())
	ctx, stop := context.WithTimeout(context.Background(), shutdownTimeout)
	defer stop()
	if err := f.client.CancelWorkflow(ctx, f.workflow.GetID(), f.workflow.GetRunID()); err != nil {
		f.Warn("the run goes on, since it could not be cancelled: %v", err)
		return err
	}
	err := f.workflow.Get(ctx, nil)
	removing, stop := context.WithTimeout(context.Background(), shutdownTimeout)
	defer stop()
	f.removeDir(removing)
	return err
}
