package main

import (
	"context"
	"log/slog"
	"time"

	temporal "go.temporal.io/sdk/worker"

	"github.com/rowfold/rowfold/cmd/internal/cli"
	"github.com/rowfold/rowfold/cmd/rowfold-cluster/internal/flow"
	"github.com/rowfold/rowfold/cmd/rowfold-cluster/internal/shards"
	"github.com/rowfold/rowfold/cmd/rowfold-cluster/internal/store"
)

var workerCommand = cli.Command{
	Name:    "worker",
	Summary: "Work on runs on this machine: fold one shard at a time, on all its CPUs.",
	Examples: `
  rowfold-cluster worker --read /data --scratch /data/scratch
  rowfold-cluster worker --address temporal.internal:7233 --read s3://logs --scratch s3://work/rowfold`,
	Verbose: "Log all that the worker does, and not only its warnings.",
	New:     func() cli.Runner { return new(workerFlags) },
}

type workerFlags struct {
	Read    []string `required:"" sep:"none" placeholder:"ROOT" help:"A directory or s3://bucket/prefix that inputs may be under. It may be repeated."`
	Scratch []string `required:"" sep:"none" placeholder:"ROOT" help:"A directory or s3://bucket/prefix that runs may keep their partial results under. It may be repeated."`
	TempDir string   `type:"existingdir" placeholder:"DIR" help:"Where groups go when they outgrow a run's --memory. The default is the system's temporary directory."`

	TemporalFlags `group:"Cluster"`
	QueueFlag     `group:"Cluster"`
	cli.Console
}

func (f *workerFlags) Run(ctx context.Context, _ *cli.Files) (err error) {
	level := slog.LevelWarn
	if f.Verbose {
		level = slog.LevelInfo
	} else if f.Quiet {
		level = slog.LevelError
	}
	machine := &shards.Machine{TempDir: f.TempDir, Logger: slog.New(slog.NewTextHandler(&f.Console, &slog.HandlerOptions{Level: level}))}
	if machine.Inputs, err = store.Within(f.Read...); err != nil {
		return cli.Usagef("--read: %w", err)
	}
	if machine.Scratch, err = store.Within(f.Scratch...); err != nil {
		return cli.Usagef("--scratch: %w", err)
	}
	c, err := f.dial(ctx, machine.Logger)
	if err != nil {
		return err
	}
	defer c.Close()

	failed := make(chan error, 1)
	w := temporal.New(c, f.Queue, temporal.Options{
		MaxConcurrentActivityExecutionSize: 1, // a shard takes every CPU
		MaxHeartbeatThrottleInterval:       time.Second,
		OnFatalError:                       func(err error) { failed <- err },
	})
	flow.Register(w)
	w.RegisterActivity(machine)
	if err := w.Start(); err != nil {
		return err
	}
	defer w.Stop()
	f.Note("taking shards from the queue %s", f.Queue)
	select {
	case <-ctx.Done():
		return nil
	case err := <-failed:
		return err
	}
}
