package main

import (
	"cmp"
	"context"
	"errors"
	"io"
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
	cli.ForceFlag
	cli.Console
}

func (f *learnFlags) Run(ctx context.Context, files *cli.Files) error {
	step, errStep := stepNumber(f.Step)
	show, errShow := stepNumber(f.Show)
	options := learn.Options{
		File: f.File, Rows: int64(f.Rows), Step: step, Show: show,
		CPUProfile: f.CPUProfile, Against: f.Against, Stdout: os.Stdout, Stderr: os.Stderr,
	}
	if err := cmp.Or(errStep, errShow, cli.RefuseObjects("learn", f.File), options.Validate()); err != nil {
		return cli.Usage(err)
	}
	if err := files.Check("--cpuprofile", f.CPUProfile); err != nil {
		return err
	}
	if f.Quiet {
		options.Stderr = io.Discard
	}
	return learn.Run(ctx, options)
}

// stepNumber returns 0 for no step, and so refuses a step 0 that was asked for.
func stepNumber(flag *int) (int, error) {
	switch {
	case flag == nil:
		return 0, nil
	case *flag == 0:
		return 0, errors.New("there is no step 0: the steps start at 1")
	}
	return *flag, nil
}
