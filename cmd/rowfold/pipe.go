package main

import (
	"cmp"
	"context"
	"os"
	"time"

	"github.com/rowfold/rowfold/cmd/internal/cli"
	"github.com/rowfold/rowfold/cmd/internal/pipe"
	"github.com/rowfold/rowfold/internal/source"
)

var pipeCommand = cli.Command{
	Name:    "pipe",
	Summary: "Feed each range of a file to a fresh command, and print the outputs in order, each once.",
	Examples: `
  rowfold pipe big.txt -- ./my-filter
  rowfold pipe --ok-exit 1 app.log.gz -- grep timeout
  rowfold pipe --header --joblog jobs.jsonl big.csv -- python3 clean.py`,
	Verbose: "Report the workers, ranges, retries and time.",
	New:     func() cli.Runner { return new(pipeFlags) },
}

type pipeFlags struct {
	File    string   `arg:"" help:"The file to read, plain or compressed, or - for standard input."`
	Command []string `arg:"" help:"After --, the command and its arguments. No shell sees them."`

	Header bool   `help:"Repeat the first line at the start of each range, and never cut inside a quoted cell of a table."`
	OKExit []int  `name:"ok-exit" placeholder:"STATUS" help:"Exit statuses, besides 0, that are not failures, such as grep's 1."`
	Joblog string `placeholder:"FILE" help:"Write a record of each attempt, as JSON lines."`
	cli.ForceFlag

	cli.PoolFlags `group:"Run"`
	cli.Console
}

func (f *pipeFlags) Run(ctx context.Context, files *cli.Files) error {
	settings, err := f.Settings(0, &f.Console) // a command may have good reason to wait
	if err = cmp.Or(err, cli.RefuseObjects("pipe", f.File)); err != nil {
		return err
	}
	job := pipe.Job{
		Input: f.File, Command: f.Command, Header: f.Header, OKExit: f.OKExit,
		RangeSize: int64(f.RangeSize), Pool: *settings, Stdout: os.Stdout, Stderr: &f.Console,
	}
	files.Protect(f.File)
	if job.JobLog, err = files.CreateLog("--joblog", f.Joblog); err != nil {
		return err
	}
	if !cli.IsTerminal(os.Stdout) { // the bar would be drawn among the output
		job.Progress = f.Progress()
	}
	report, err := pipe.Run(ctx, job)
	f.EndProgress()
	if err == nil {
		err = files.Commit()
	}
	if err != nil {
		return err
	}
	if report.HalfWritten {
		f.Note("%s: %s", f.File, source.HalfWrittenNote)
	}
	for _, missing := range report.Missing {
		f.Warn("missing %v", missing.Err)
	}
	if f.Verbose {
		f.Warn("%s, %s, %s in %s", cli.Count(report.Workers, "worker"), cli.Count(report.Tasks, "range"),
			cli.Count(report.Retries, "retry"), report.Elapsed.Round(time.Millisecond))
	}
	if len(report.Missing) > 0 {
		return cli.ErrIncomplete
	}
	return nil
}
