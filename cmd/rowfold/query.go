package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/cmd/internal/cli"
	"github.com/rowfold/rowfold/internal/filelist"
	"github.com/rowfold/rowfold/internal/handle"
	"github.com/rowfold/rowfold/internal/partial"
	"github.com/rowfold/rowfold/worker"
)

var queryCommand = cli.Command{
	Summary: "Aggregate huge text files: the billion-row challenge, CSV, JSON lines, logfmt and access logs.",
	Examples: `
  rowfold measurements.txt
  rowfold access.log
  rowfold --by host --stat 'count,mean(ms),p99(ms)' metrics.csv
  rowfold --by "bucket(time,'5m')" --stat 'count,mean(status >= 500) as errors' access.log*
  rowfold --where "level = 'error'" --by http.path --sort count --desc --top 10 app.jsonl.gz`,
	Verbose: cli.RunStatistics,
	New:     func() cli.Runner { return new(queryFlags) },
}

type queryFlags struct {
	Files []string `arg:"" optional:"" name:"file" help:"Files to read, plain or compressed, directories of them, patterns, or s3://bucket/key. With none, or -, standard input."`

	cli.JobFlags
	PrintRows    printRowsFlag `group:"Query" help:"Print the records that pass --where, as they are written and in order, and no result. --top stops after so many."`
	PrintQueries bool          `group:"Query" help:"Print the queries of the input's overview, as a file for --queries."`
	Rejects      string        `group:"Input" placeholder:"FILE" help:"Skip bad rows, and save them all in this file."`
	Shard        shard         `group:"Run" placeholder:"I/N" help:"Do only the I-th of N shares of the input, to --save and merge."`
	ShardStart   int64         `group:"Run" placeholder:"BYTE" help:"Where the shard's first record truly starts, as rowfold merge says."`

	liveFlags       `group:"Live"`
	cli.OutputFlags `group:"Output"`
	cli.Console
	Version kong.VersionFlag `help:"Print the version."`
}

func (f *queryFlags) Run(ctx context.Context, files *cli.Files) error {
	job, err := f.job()
	if err != nil {
		return err
	}
	if f.PrintQueries {
		return printQueries(job)
	}
	files.Protect(slices.Concat(job.Inputs, f.FilesRead())...)
	output, err := f.Open(files, &f.Console)
	if err != nil {
		return err
	}
	if err := output.Prepare(&job); err != nil {
		return err
	}
	if job.Rejects, err = f.openRejects(files); err != nil {
		return err
	}
	job.Trace, job.Progress = output.WantsSpans(), f.Progress()
	job.Unsaved = f.Save == ""
	job.Memory = limitMemory(f.Memory)
	if f.PrintRows {
		return f.printRows(ctx, job, files)
	}
	if f.isLive() {
		return f.runLive(ctx, job, files, output)
	}

	saved, summary, err := worker.Collect(ctx, job)
	f.EndProgress()
	if err != nil {
		return f.explain(err)
	}
	if job.Shard.Count > 0 && f.Save != "" {
		return f.saveShard(saved, &summary, output)
	}
	if err := handle.Get(saved).HeldRow(); err != nil {
		return err
	}
	job.Order.AllowAbsent = job.Order.AllowAbsent || job.Shard.Count > 0
	if err := output.Write(saved, job.Order, &summary); err != nil {
		return err
	}
	f.suggestNext()
	return nil
}

func (f *queryFlags) job() (worker.Job, error) {
	if len(f.Files) == 0 {
		f.Files = []string{"-"}
	}
	job, err := f.Job(f.Files, &f.Console)
	job.SkipBad = job.SkipBad || f.Rejects != ""
	job.Shard = worker.Shard{Index: f.Shard.index, Count: f.Shard.count, Start: f.ShardStart}
	switch {
	case err != nil:
	case f.ShardStart != 0 && f.Shard.count == 0:
		err = cli.Usagef("--shard-start needs --shard")
	case f.Shard.count > 1 && f.DependsOnClock():
		err = cli.Usagef("each shard would count a duration ago from its own start: give --since and --until as times")
	case f.Shard.count > 0 && f.Save != "" && f.Report+f.Metrics+strings.Join(f.FailIf, "") != "":
		err = cli.Usagef("a saved shard is only part of an answer: give --report, --metrics and --fail-if to rowfold merge")
	default:
		err = f.checkLive()
	}
	return job, err
}

// saveShard prints no result, since a share of the input has no answer to give.
func (f *queryFlags) saveShard(saved *aggregate.Partial, summary *worker.Summary, output *cli.Output) error {
	record := &handle.Get(saved).Shards[0]
	for i, line := 0, cli.CommandLine(); i < len(line); i++ {
		if line[i] == "--shard-start" {
			i++
		} else if !strings.HasPrefix(line[i], "--shard-start=") {
			record.Command = append(record.Command, line[i])
		}
	}
	if err := handle.Get(saved).HeldRow(); err != nil {
		f.Warn("%v\nThis shard may have started inside a record, so rowfold merge will say whether that row is truly bad.", err)
	}
	if err := output.Save(saved, summary); err != nil {
		return err
	}
	if err := output.Close(summary); err != nil {
		return err
	}
	return f.Summarise(summary)
}

// explain improves on the error of a command's name that was taken for a file's, and on that of a stray file among the logs.
func (f *queryFlags) explain(err error) error {
	name := f.Files[0]
	if _, statErr := os.Stat(name); errors.Is(statErr, fs.ErrNotExist) &&
		slices.ContainsFunc(program().Commands[1:], func(c cli.Command) bool { return c.Name == name }) {
		return cli.Usagef("the command %s must come before any flag", name)
	}
	if file, _, lacksField := strings.Cut(err.Error(), ": "+partial.ErrAbsent.Error()); lacksField && slices.ContainsFunc(f.Files, func(name string) bool {
		_, matches := filelist.Match(name, file)
		return matches || filelist.Under(name, file)
	}) {
		return fmt.Errorf("%w\nTo leave that file out, name the others with a pattern, such as 'logs/**/*.gz'", err)
	}
	return err
}

type shard struct{ index, count int }

func (s *shard) UnmarshalText(text []byte) error {
	index, count, _ := strings.Cut(string(text), "/")
	var errIndex, errCount error
	s.index, errIndex = strconv.Atoi(index)
	s.count, errCount = strconv.Atoi(count)
	if errIndex != nil || errCount != nil || s.index < 1 || s.index > s.count {
		return fmt.Errorf("%q is not I/N with I from 1 to N, such as 3/16", text)
	}
	return nil
}
