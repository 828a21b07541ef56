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
)

// A follower sees a run to its end.
type follower struct {
	client   client.Client
	workflow client.WorkflowRun
	queue    string
	run      *shards.Run
	*cli.Console
}

// follow prints the run's result. A result that could not be printed is kept.
func (f *follower) follow(ctx context.Context, output *cli.Output) error {
	outcome, err := f.await(ctx)
	failure := innermost(err)
	switch {
	case ctx.Err() != nil:
		return f.cancel()
	case failure != nil:
		return f.release(failure)
	case err != nil:
		return fmt.Errorf("lost touch with run %s: %w", f.workflow.GetID(), err)
	}
	saved, summary, err := f.run.Result(ctx, outcome.Part)
	if err == nil {
		err = output.Write(saved, f.run.Order(), summary)
	}
	if err == nil || outcome.Faulty || errors.Is(err, aggregate.ErrQuery) || errors.Is(err, syscall.EPIPE) || ctx.Err() != nil {
		return f.release(err)
	}
	return fmt.Errorf("%w\nThe result is kept for a day, for `rowfold-cluster attach %s`", err, cli.ShellWords([]string{f.workflow.GetID()}))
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
		if done, total, err := f.run.Progress(ctx); err == nil { // the bar can wait for the next
			show(done, total)
		}
		pause = max(time.Second/2, 10*time.Since(start)) // a long listing is made seldom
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

// innermost finds why a run failed, beneath each workflow and activity that it ended.
func innermost(err error) error {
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

// release lets the run end, and returns its verdict. The client removes the
// directory too, since no worker may be left, or allowed, to do so.
func (f *follower) release(verdict error) error {
	ctx, stop := context.WithTimeout(context.Background(), windDown)
	defer stop()
	// A run that is not told ends by itself, and one that was cancelled has.
	_ = f.client.SignalWorkflow(ctx, f.workflow.GetID(), f.workflow.GetRunID(), flow.CollectedSignal, nil)
	if err := f.run.Remove(ctx); err != nil {
		f.Note("%s is left for a worker to remove: %v", f.run.Location, err)
	}
	return verdict
}

func (f *follower) cancel() error {
	f.Note("cancelling run %s", f.workflow.GetID())
	ctx, stop := context.WithTimeout(context.Background(), windDown)
	defer stop()
	if err := f.client.CancelWorkflow(ctx, f.workflow.GetID(), f.workflow.GetRunID()); err != nil {
		f.Warn("the run goes on, since it could not be cancelled: %v", err)
		return err
	}
	return f.release(f.workflow.Get(ctx, nil))
}
