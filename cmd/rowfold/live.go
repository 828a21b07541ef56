package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/rowfold/rowfold/aggregate"
	"github.com/rowfold/rowfold/cmd/internal/cli"
	"github.com/rowfold/rowfold/internal/budget"
	"github.com/rowfold/rowfold/internal/times"
	"github.com/rowfold/rowfold/merge"
	"github.com/rowfold/rowfold/worker"
)

// liveFlags are for inputs that are still being written.
type liveFlags struct {
	Follow bool   `help:"Go on to read what is added, through rotation, until Ctrl-C or the end of a pipe."`
	Every  period `placeholder:"TIME" help:"How often --follow prints the result and rewrites --report (default 2s; a terminal is redrawn at each change)."`
	Window period `placeholder:"TIME" help:"With --follow or --state, keep only the time buckets within so long of the end of the newest."`
	State  string `placeholder:"FILE" help:"Add to this saved result only what it has not counted, and print the whole."`
}

// A period is a duration above zero.
type period time.Duration

func (p *period) UnmarshalText(text []byte) error {
	milliseconds, ok := times.TryMilliseconds(text) // it knows days, as package time does not
	d, err := time.ParseDuration(milliseconds.String() + "ms")
	*p = period(d)
	if !ok || err != nil || d <= 0 {
		return fmt.Errorf("%q is not a duration above zero, such as 500ms, 1h or 7d", text)
	}
	return nil
}

// StopsAtSignal says that a signal is how --follow is meant to end.
func (f *liveFlags) StopsAtSignal() bool { return f.Follow }

func (f *liveFlags) isLive() bool { return f.Follow || f.State != "" }

func (f *queryFlags) checkLive() error {
	switch {
	case f.Every != 0 && !f.Follow:
		return cli.Usagef("--every needs --follow")
	case f.Window != 0 && !f.isLive():
		return cli.Usagef("--window needs --follow or --state; --since picks the latest rows of a single run")
	case f.State != "" && f.DependsOnClock():
		return cli.Usagef("a duration ago is another time in each run, so the next could not add to --state: give a time, or use --window")
	case f.Follow && f.Output != nil && *f.Output == "parquet":
		return cli.Usagef("--follow prints its result again and again, which Parquet cannot hold: use --state, and rowfold merge -o parquet")
	}
	return nil
}

// openRejects returns the file of --rejects, which a live run adds to.
func (f *queryFlags) openRejects(files *cli.Files) (io.Writer, error) {
	if !f.isLive() || f.Rejects == "" {
		return files.Create("--rejects", f.Rejects)
	}
	_, err := os.Stat(f.State)
	return files.Append("--rejects", f.Rejects, err == nil)
}

// runLive is a run under --follow or --state.
func (f *queryFlags) runLive(ctx context.Context, job worker.Job, files *cli.Files, output *cli.Output) error {
	live := worker.Live{
		State: f.State, Window: time.Duration(f.Window), Every: time.Duration(f.Every), Shorten: f.Force,
		Ignore: []string{f.State, f.Save, f.Report, f.Metrics, f.Trace, f.Rejects},
		Warn:   func(message string) { f.Warn("%s", message) },
	}
	state := &stateFile{name: f.State, files: files}
	defer state.unlock()
	var err error
	if live.From, err = state.open(job); err != nil {
		return err
	}
	if state.rejects, _ = job.Rejects.(*cli.Appender); state.rejects != nil && f.State != "" {
		state.rejects.Hold() // a row that is read again, after a failure, must not be added twice
	}
	if err := f.KeepOverview(&job, live.From); err != nil {
		return err
	}

	run := worker.Resume
	if f.Follow {
		view := output.Follow(job.Order, live.Every)
		live.Show = func(saved *aggregate.Partial, summary worker.Summary) error {
			if err := view.Show(saved, summary); err != nil {
				return err
			}
			return state.checkpoint(saved)
		}
		run, job.Progress = worker.Follow, nil
	}
	saved, summary, err := run(ctx, job, live)
	f.EndProgress()
	if errors.Is(err, worker.ErrResume) {
		return fmt.Errorf("%s: %w", f.State, err)
	} else if err != nil {
		return f.explain(err)
	}
	defer saved.Close()
	if err := state.save(saved); err != nil {
		return err
	}
	if f.Follow {
		job.Order.AllowAbsent = true
	}
	return output.Write(saved, job.Order, &summary)
}

// A stateFile is the file of --state. With no name it does nothing.
type stateFile struct {
	name  string
	files *cli.Files
	lock  *flock.Flock

	rejects *cli.Appender // nil without --rejects

	written *aggregate.Partial
	due     time.Time // of the next checkpoint
}

// open locks the file against other runs, and returns what it holds, if anything.
func (s *stateFile) open(job worker.Job) (*aggregate.Partial, error) {
	if s.name == "" {
		return nil, nil
	}
	if err := s.files.Check("--state", s.name); err != nil {
		return nil, err
	}
	// The file itself cannot hold the lock, since each save puts another in its place.
	path := s.name
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	dir, base := filepath.Split(path)
	s.lock = flock.New(dir + "." + base + ".lock")
	// A worker that a killed run had just forked holds the lock until it starts or dies.
	moment, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if locked, err := s.lock.TryLockContext(moment, 5*time.Millisecond); err != nil && !errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("cannot lock %s: %w", s.name, err)
	} else if !locked {
		return nil, fmt.Errorf("%s is in use by another run", s.name)
	}

	if info, err := os.Stat(s.name); errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0 {
		return nil, nil
	}
	file, err := os.Open(s.name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	merger := merge.Merger{Memory: budget.New(job.Memory).Groups(), TempDir: job.TempDir}
	if err := merger.Read(s.name, file); err != nil {
		return nil, err
	}
	return merger.Subtotal(), nil
}

func (s *stateFile) unlock() {
	if s.lock != nil {
		_ = s.lock.Close() // the end of the process would do as well
	}
}

// checkpoint saves a result that has changed, once a second, or more rarely if that takes long.
func (s *stateFile) checkpoint(saved *aggregate.Partial) error {
	start := time.Now()
	if saved == s.written || start.Before(s.due) {
		return nil
	}
	err := s.save(saved)
	s.due = start.Add(max(time.Second, 10*time.Since(start)))
	return err
}

func (s *stateFile) save(saved *aggregate.Partial) error {
	if s.written = saved; s.rejects != nil {
		if err := s.rejects.Flush(); err != nil {
			return err
		}
	}
	return s.files.Replace("--state", s.name, func(w io.Writer) error {
		_, err := saved.WriteTo(w)
		return err
	})
}
