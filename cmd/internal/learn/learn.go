// Package learn is the lesson: it times a ladder of solutions to the
// billion-row challenge, and checks a student's own.
package learn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/rowfold/rowfold/cmd/internal/learn/ladder"
)

// DefaultRows is the size of the generated file.
const DefaultRows = 10_000_000

// Options says what to run.
type Options struct {
	File string // empty to generate one
	Rows int64  // of the generated file; zero means DefaultRows

	Step       int    // run only this step, counted from 1
	Show       int    // only print this step's source
	CPUProfile string // the file for a profile of the steps that run
	Against    string // a command to check, and to time against Step or the last

	Stdout, Stderr io.Writer
}

// Validate reports a mistake in the options themselves. Run calls it too.
func (o Options) Validate() error {
	last := len(ladder.Steps())
	for _, n := range []int{o.Step, o.Show} {
		if n < 0 || n > last {
			return fmt.Errorf("there is no step %d: the steps are 1 to %d", n, last)
		}
	}
	if o.Rows < 0 {
		return fmt.Errorf("cannot generate %d rows: the count is negative", o.Rows)
	}
	input, _ := os.Stat(o.File)
	if profile, err := os.Stat(o.CPUProfile); err == nil && (!profile.Mode().IsRegular() || os.SameFile(input, profile)) {
		return errors.New("--cpuprofile must name an ordinary file, and not the input")
	}
	if o.Against != "" {
		_, err := parseProgram(o.Against)
		return err
	}
	return nil
}

// Run runs the lesson. It fails if any step, or the student's program, gives a wrong answer.
func Run(ctx context.Context, opts Options) error {
	if err := opts.Validate(); err != nil {
		return err
	}
	steps := ladder.Steps()
	if opts.Show != 0 {
		source, err := steps[opts.Show-1].Source()
		if err == nil {
			_, err = opts.Stdout.Write(source)
		}
		return err
	}

	scratch, err := os.MkdirTemp("", "rowfold-learn-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	in, err := prepare(ctx, opts, scratch)
	if err != nil {
		return err
	}

	board := &scoreboard{out: opts.Stdout, input: in}
	first, last := cmp.Or(opts.Step, 1), cmp.Or(opts.Step, len(steps))
	if opts.Against != "" {
		if err := examine(ctx, opts.Against, board); err != nil {
			return err
		}
		first = last
	}
	if opts.CPUProfile == "" {
		return climb(ctx, first, last, board)
	}
	if err := profiled(opts.CPUProfile, func() error { return climb(ctx, first, last, board) }); err != nil {
		return err
	}
	fmt.Fprintf(opts.Stderr, "Read the profile with: go tool pprof -top %q\n", opts.CPUProfile)
	return nil
}
