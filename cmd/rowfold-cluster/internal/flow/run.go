package flow

import (
	"cmp"
	"time"

	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
)

// What a client sends to a run.
const (
	OutcomeUpdate   = "outcome"   // answered once there is one
	CollectedSignal = "collected" // (bool) the result is no longer needed, and whether the directory is removed
)

// keepFor is how long a result waits for a client.
const keepFor = 24 * time.Hour

// Register adds the workflows to a worker.
func Register(r worker.WorkflowRegistry) {
	r.RegisterWorkflow(Run)
	r.RegisterWorkflow(Tree)
}

// Run makes the result of all the shards, keeps it until a client has it, and
// sees that the run's directory is removed however it ends.
func Run(ctx workflow.Context, span Span) error {
	result, setResult := workflow.NewFuture(ctx)
	err := workflow.SetUpdateHandler(ctx, OutcomeUpdate, func(ctx workflow.Context) (outcome Outcome, err error) {
		err = result.Get(ctx, &outcome)
		return outcome, err
	})
	if err != nil {
		return err
	}
	outcome, err := Tree(ctx, span)
	setResult.Set(outcome, err)

	var removed bool
	workflow.NewSelector(ctx).
		AddReceive(workflow.GetSignalChannel(ctx, CollectedSignal), func(c workflow.ReceiveChannel, _ bool) { c.Receive(ctx, &removed) }).
		AddFuture(workflow.NewTimer(ctx, keepFor), func(workflow.Future) {}). // cancelling fires it too
		Select(ctx)

	var errClean error
	if !removed { // the activity may have to wait behind other runs' shards
		uncancelled, _ := workflow.NewDisconnectedContext(ctx)
		errClean = workflow.ExecuteActivity(forActivity(uncancelled, span), CleanActivity, span).Get(uncancelled, nil)
	}
	return cmp.Or(ctx.Err(), err, errClean)
}
