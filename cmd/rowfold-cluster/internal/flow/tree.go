// Package flow holds the Temporal workflows of a run. They pass around nothing
// but the run's directory and a few numbers: all else is in that directory.
package flow

import (
	"fmt"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"
)

// The activities, which package shards provides.
const (
	FoldActivity  = "Fold"  // (Span) Outcome, of one shard
	MergeActivity = "Merge" // (Span, []Part) Outcome
	CleanActivity = "Clean" // (Span)
)

const (
	// FanOut is the most children of a workflow, and the most parts in a merge.
	FanOut = 64

	// MaxShards is the most shards in a run.
	MaxShards = 100_000

	maxAttempts = 8
)

// A Part names the result of some consecutive shards. Equal Parts of a run have
// equal contents, so an attempt that is late or repeated does no harm.
type Part struct {
	First, Last int
	Start       int64 // where the first record truly is, or zero to guess
}

// Name is that of the part's file.
func (p Part) Name() string { return fmt.Sprintf("%d-%d-%d", p.First, p.Last, p.Start) }

// A Span is a part to be made.
type Span struct {
	Part
	Dir       string        // the run's
	LostAfter time.Duration // without a heartbeat
}

// An Outcome tells of a part that was made.
type Outcome struct {
	Part       Part
	Start, End int64 // of its records, in all the inputs end to end

	// Faulty says that the part holds no result but an error of the input's.
	Faulty bool
}

// split cuts a span into at most FanOut, each a full tree but the last.
func (s Span) split() (children []Span) {
	size := 1
	for size*FanOut <= s.Last-s.First {
		size *= FanOut
	}
	for first := s.First; first <= s.Last; first += size {
		child := s
		child.Part = Part{First: first, Last: min(first+size-1, s.Last)}
		children = append(children, child)
	}
	children[0].Start = s.Start
	return children
}

// Tree makes a span's part. Its children run all at once but are taken in order,
// so each one's end proves the next one's start, and the fault is the first.
func Tree(ctx workflow.Context, span Span) (Outcome, error) {
	children := span.split()
	running, stop := workflow.WithCancel(ctx)
	futures := make([]workflow.Future, len(children))
	for i, child := range children {
		futures[i] = begin(running, child)
	}
	defer func() { // nothing may still be writing when the directory is removed
		stop()
		for _, future := range futures {
			_ = future.Get(ctx, nil)
		}
	}()

	var whole Outcome
	var parts []Part
	for i, child := range children {
		var next Outcome
		err := futures[i].Get(ctx, &next)
		if err == nil && i > 0 && next.Start != whole.End {
			child.Start = whole.End
			err = begin(running, child).Get(ctx, &next)
		}
		if err != nil {
			return whole, err
		}
		if i > 0 {
			next.Start = whole.Start
		}
		if whole, parts = next, append(parts, next.Part); whole.Faulty {
			return whole, nil
		}
	}
	if len(parts) == 1 {
		return whole, nil
	}
	err := workflow.ExecuteActivity(forActivity(ctx, span), MergeActivity, span, parts).Get(ctx, &whole)
	return whole, err
}

func begin(ctx workflow.Context, span Span) workflow.Future {
	if span.First == span.Last {
		return workflow.ExecuteActivity(forActivity(ctx, span), FoldActivity, span)
	}
	return workflow.ExecuteChildWorkflow(workflow.WithChildOptions(ctx, workflow.ChildWorkflowOptions{
		WorkflowID:          workflow.GetInfo(ctx).WorkflowExecution.ID + "/" + span.Name(),
		WaitForCancellation: true,
	}), Tree, span)
}

func forActivity(ctx workflow.Context, span Span) workflow.Context {
	return workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: 24 * time.Hour, // it is heartbeats that find a lost machine
		HeartbeatTimeout:    span.LostAfter,
		WaitForCancellation: true,
		RetryPolicy:         &temporal.RetryPolicy{MaximumAttempts: maxAttempts, MaximumInterval: 10 * time.Second},
	})
}
