package main

import (
	"cmp"
	"context"
	"os"

	"github.com/rowfold/rowfold/cmd/internal/cli"
	"github.com/rowfold/rowfold/cmd/internal/learn"
)

var learnCommand = cli.Command{
	Name:    "learn",
	Summary: "Climb from the naive solution of the challenge to the fastest, and time each step.",
	Examples: `
  rowfold learn
  rowfold learn --show 4
  rowfold learn --step 2 --cpuprofile cpu.prof measurements.txt
  rowfold learn --against 'python3 mine.py'`,
	New: func() cli.Runner { return new(learnFlags) },
}

type learnFlags struct {
	File string `arg:"" optional:"" help:"A file in the challenge's form. With none, one is generated."`

	Rows       count  `placeholder:"N" help:"Rows in the generated file."`
	Step       *int   `placeholder:"N" help:"Run only this step, from 1."`
	Show       *int   `placeholder:"N" help:"Print this step's source, and run nothing."`
	CPUProfile string `name:"cpuprofile" placeholder:"FILE" help:"Write a profile of the steps that run, for go tool pprof."`
	Against    string `placeholder:"COMMAND" help:"Check and time your own program. It is given a file as its last argument, or in place of {}."`
	cli.Voice
}

func (f *learnFlags) Run(ctx context.Context, _ *cli.Files) error {
	options := learn.Options{
		File: f.File, Rows: int64(f.Rows), Step: stepNumber(f.Step), Show: stepNumber(f.Show),
		CPUProfile: f.CPUProfile, Against: f.Against, Stdout: os.Stdout, Stderr: os.Stderr,
	}
	if err := options.Validate(); err != nil {
		return cli.Usage(err)
	}
	return learn.Run(ctx, options)
}

// stepNumber keeps a step 0 that was asked for, which there is not, apart from none.
func stepNumber(flag *int) int {
	if flag == nil {
		return 0
	}
	return cmp.Or(*flag, -1)
}
