package main

import (
	"context"
	"fmt"
	"log/slog"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/converter"

	"github.com/rowfold/rowfold/cmd/internal/cli"
	"github.com/rowfold/rowfold/cmd/rowfold-cluster/internal/flow"
	"github.com/rowfold/rowfold/cmd/rowfold-cluster/internal/shards"
)

var attachCommand = cli.Command{
	Name:    "attach",
	Summary: "Go on with a run whose command was killed, and print its result.",
	Examples: `
  rowfold-cluster attach nightly
  rowfold-cluster attach --output json nightly`,
	Verbose: cli.RunStatistics,
	New:     func() cli.Runner { return new(attachFlags) },
}

type attachFlags struct {
	ID string `arg:"" help:"The id that run printed, or was given."`

	TemporalFlags   `group:"Cluster"`
	cli.OutputFlags `group:"Output"`
	cli.Console
}

func (f *attachFlags) Run(ctx context.Context, files *cli.Files) error {
	c, err := f.dial(ctx, slog.New(slog.DiscardHandler))
	if err != nil {
		return err
	}
	defer c.Close()
	about, err := c.DescribeWorkflow(ctx, f.ID, "")
	if err != nil {
		return fmt.Errorf("run %s: %w", f.ID, err)
	}
	info := about.RawResponse.GetWorkflowExecutionInfo()
	if info.GetStatus() != enums.WORKFLOW_EXECUTION_STATUS_RUNNING {
		return fmt.Errorf("run %s is over (%s), and its result is gone", f.ID, info.GetStatus())
	}
	runID := info.GetExecution().GetRunId()
	history := c.GetWorkflowHistory(ctx, f.ID, runID, false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
	history.HasNext() // fetches; a history always has its first event
	first, err := history.Next()
	if err != nil {
		return err
	}
	var span flow.Span
	if err := converter.GetDefaultDataConverter().FromPayloads(first.GetWorkflowExecutionStartedEventAttributes().GetInput(), &span); err != nil || span.Dir == "" {
		return fmt.Errorf("%s is a workflow, but not a run of rowfold", f.ID)
	}
	run, err := shards.Open(ctx, span.Dir)
	if err != nil {
		return err
	}
	files.Protect(run.Inputs()...)
	output, err := f.Open(files, &f.Console)
	if err != nil {
		return err
	}
	return (&follower{c, c.GetWorkflow(ctx, f.ID, runID), info.GetTaskQueue(), span.LostAfter, run, files, &f.Console}).follow(ctx, output)
}
