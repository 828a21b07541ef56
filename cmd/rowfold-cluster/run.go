package main

import (
	"context"
	"crypto/rand"
	"log/slog"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/rowfold/rowfold/cmd/internal/cli"
	"github.com/rowfold/rowfold/cmd/rowfold-cluster/internal/flow"
	"github.com/rowfold/rowfold/cmd/rowfold-cluster/internal/shards"
	"github.com/rowfold/rowfold/worker"
)

var runCommand = cli.Command{
	Name:    "run",
	Summary: "Run a query on the workers, and print what rowfold would.",
	Examples: `
  rowfold-cluster run --scratch /data/scratch /data/measurements.txt
  rowfold-cluster run --scratch s3://work/rowfold --by status 's3://logs/2026/*/*.gz'`,
	Verbose: cli.RunStatistics,
	New:     func() cli.Runner { return new(runFlags) },
}

type runFlags struct {
	Files []string `arg:"" optional:"" name:"file" help:"Files or directories that every worker can read, or s3://bucket/key, which may be a prefix or a pattern."`

	cli.JobFlags
	FilesFrom string `group:"Input" placeholder:"FILE" help:"Read more names of inputs from this file, one on each line."`

	Scratch       string        `group:"Cluster" required:"" placeholder:"DIR" help:"Directory or s3://bucket/prefix for partial results, under the workers' --scratch."`
	Shards        *int          `group:"Cluster" placeholder:"N" help:"Shards to cut the input into, up to 100000. The default is one for each GiB."`
	ID            string        `group:"Cluster" placeholder:"ID" help:"The run's id, to attach by. The default is random."`
	LostAfter     time.Duration `group:"Cluster" default:"30s" placeholder:"TIME" help:"Give a silent machine's shard to another after so long (default ${default})."`
	TemporalFlags `group:"Cluster"`
	QueueFlag     `group:"Cluster"`

	cli.OutputFlags `group:"Output"`
	cli.Console
}

// leastLostAfter is a few heartbeats.
const leastLostAfter = 3 * time.Second

func (f *runFlags) Run(ctx context.Context, files *cli.Files) error {
	job, count, err := f.job()
	if err != nil {
		return err
	}
	files.Protect(slices.Concat(job.Inputs, f.FilesRead(), []string{f.FilesFrom})...)
	output, err := f.Open(files, &f.Console)
	if err != nil {
		return err
	}
	if err := output.Prepare(&job); err != nil {
		return err
	}
	c, err := f.dial(ctx, slog.New(slog.DiscardHandler))
	if err != nil {
		return err
	}
	defer c.Close()
	run, err := shards.Create(ctx, job, f.Scratch, files.Privacy(), count)
	if err != nil {
		return err
	}

	if f.ID == "" {
		f.ID = "rowfold-" + strings.ToLower(rand.Text()[:12])
	}
	follower := &follower{client: c, queue: f.Queue, lostAfter: f.LostAfter, files: files, Console: &f.Console}
	if err := follower.start(ctx, f.ID, run); err != nil {
		return err
	}
	f.Note("run %s has %s; if this command is killed, `rowfold-cluster attach %s` goes on with it", f.ID, cli.Count(run.Shards(), "shard"), cli.ShellWords([]string{f.ID}))
	return follower.follow(ctx, output)
}

func (f *runFlags) job() (job worker.Job, count int, err error) {
	if f.FilesFrom != "" {
		list, err := os.ReadFile(f.FilesFrom)
		if err != nil {
			return job, 0, err
		}
		lines := strings.FieldsFunc(strings.TrimPrefix(string(list), "\ufeff"), func(c rune) bool { return c == '\n' || c == '\r' })
		f.Files = append(f.Files, lines...)
	}
	if f.Shards != nil {
		count = *f.Shards
	}
	switch {
	case len(f.Files) == 0 || slices.Contains(f.Files, "-"):
		err = cli.Usagef("name the files to read: other machines cannot read standard input")
	case f.Shards != nil && (count < 1 || count > flow.MaxShards):
		err = cli.Usagef("--shards must be from 1 to %d", flow.MaxShards)
	case f.LostAfter < leastLostAfter:
		err = cli.Usagef("--lost-after must be at least %s", leastLostAfter)
	case f.KeepGoing:
		err = cli.Usagef("--keep-going is for one machine: here a shard that fails is run again, and never left out")
	default:
		job, err = f.Job(f.Files, &f.Console)
	}
	return job, count, err
}
