package pool

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

func TestBadSettingsStartNothing(t *testing.T) {
	for _, s := range []Settings{
		{Min: -1}, {Max: -1}, {Min: 3, Max: 2}, {Retries: -1}, {Policy: 3}, {Policy: -1}, {StallTimeout: -1},
		{Chaos: 1}, {Chaos: -0.1}, {Chaos: math.NaN()}, {Command: []string{""}}, {Env: []string{"PATH"}},
		{Policy: KeepGoing}, // without Lost
	} {
		if sum, err := Run(t.Context(), s, script("a")); !errors.Is(err, ErrSettings) || sum != (Summary{}) {
			t.Errorf("%+v: got %+v, %v", s, sum, err)
		}
	}
	noArgs, strayArgs := script("a"), shell("true")
	noArgs.Handler, strayArgs.Handler = "", "act"
	for _, job := range []Job[string]{{}, noArgs, strayArgs, shellWith(Request{Payload: []byte("a")}, "true")} {
		if sum, err := Run(t.Context(), Settings{}, job); !errors.Is(err, ErrSettings) || sum.Started != 0 {
			t.Errorf("got %+v, %v", sum, err)
		}
	}
}

// chain makes each task wait in the iterator for the one before it to be done.
func chain(job Job[string]) Job[string] {
	tasks, done := job.Tasks, make(chan struct{}, 1)
	job.Tasks = func(yield func(string) bool) {
		for task := range tasks {
			if !yield(task) {
				return
			}
			<-done
		}
	}
	job.Done = func(string, []byte) error { done <- struct{}{}; return nil }
	return job
}

func TestWorkersAreStartedOnlyWhenNeeded(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		s                Settings
		job              Job[string]
		workers, started int
	}{
		"no tasks":          {Settings{Max: 8}, script(), 0, 0},
		"one task":          {Settings{Max: 8}, script("a"), 1, 1},
		"the minimum":       {Settings{Min: 3, Max: 8}, script("a"), 3, 3},
		"one at a time":     {Settings{Max: 8}, chain(script("a", "b", "c", "d")), 1, 1},
		"retry behind pull": {Settings{Max: 8, Retries: 1}, chain(script("kill 1", "b")), 1, 2},
		"commands":          {Settings{Min: 3, Max: 8}, chain(shell("true", "true")), 1, 2},
	} {
		if r := observe(t.Context(), t, tc.s, tc.job); r.err != nil || r.Workers != tc.workers || r.Started != tc.started {
			t.Errorf("%s: got %+v, %v", name, r.Summary, r.err)
		}
	}
}

// gated gives each task a file to await.
func gated(job Job[string], gate *os.File) Job[string] {
	job.Request = func(task string, _ int) (Request, error) { return Request{Payload: []byte(task), File: gate}, nil }
	return job
}

func TestGrowsToMaxAndPullsNoFurther(t *testing.T) {
	t.Parallel()
	const workers, tasks = 4, 50
	gate, opener := newPipe(t)
	job := gated(script(), gate)
	var done atomic.Int64
	job.Done = func(string, []byte) error { done.Add(1); return nil }
	job.Tasks = func(yield func(string) bool) {
		for i := range int64(tasks) {
			if ahead := i + 1 - done.Load(); ahead > workers {
				t.Errorf("pulled %d tasks ahead", ahead)
			}
			yield("await")
		}
	}
	started := 0
	job.OnStart = func(Attempt[string]) {
		if started++; started == workers {
			_, _ = opener.Write(make([]byte, tasks))
		}
	}
	r := observe(t.Context(), t, Settings{Max: workers}, job)
	if r.err != nil || r.Workers != workers || r.Started != workers || r.Tasks != tasks || done.Load() != tasks {
		t.Errorf("got %+v, %v", r.Summary, r.err)
	}
}

func TestEarlyEndDoesNotWaitForTheIterator(t *testing.T) {
	t.Parallel()
	stop := errors.New("stop")
	for name, tc := range map[string]struct {
		task  string
		alter func(*Job[string], context.CancelCauseFunc)
		want  error
	}{
		"crash": {"kill", func(*Job[string], context.CancelCauseFunc) {}, ErrCrashed},
		"Done": {"a", func(j *Job[string], _ context.CancelCauseFunc) {
			j.Done = func(string, []byte) error { return stop }
		}, stop},
		"Request": {"a", func(j *Job[string], _ context.CancelCauseFunc) {
			j.Request = func(string, int) (Request, error) { return Request{}, stop }
		}, stop},
		"cancel": {"hang", func(j *Job[string], cancel context.CancelCauseFunc) {
			j.OnStart = func(Attempt[string]) { cancel(stop) }
		}, stop},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithCancelCause(t.Context())
			defer cancel(nil)
			returned, accepted := make(chan struct{}), make(chan bool)
			job := script()
			job.Tasks = func(yield func(string) bool) {
				more := yield(tc.task)
				<-returned
				accepted <- more && yield("late")
			}
			tc.alter(&job, cancel)
			observe(ctx, t, Settings{Max: 2}, job).wantError(t, tc.want)
			close(returned)
			if <-accepted {
				t.Error("a task was accepted after the run")
			}
		})
	}
}

func TestFailureKillsBusyWorkers(t *testing.T) {
	t.Parallel()
	r := observe(t.Context(), t, Settings{Max: 3}, script("hang", "hang", "panic"))
	r.wantError(t, ErrCrashed, `"panic" failed`)
}

func TestCancelledContextStartsNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if sum, err := Run(ctx, Settings{Min: 2}, script("a")); !errors.Is(err, context.Canceled) || sum.Started != 0 {
		t.Errorf("got %+v, %v", sum, err)
	}
}

func TestSharedSignalIsNotACrash(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	job := script("hang")
	job.OnStart = func(a Attempt[string]) {
		_ = syscall.Kill(a.PID, syscall.SIGTERM)
		go func() { // the parent hears of it only once the child is gone
			for syscall.Kill(a.PID, 0) == nil {
				time.Sleep(time.Millisecond)
			}
			cancel()
		}()
	}
	r := observe(ctx, t, Settings{Retries: 3}, job)
	r.wantError(t, context.Canceled)
	if r.Retries != 0 || !errors.Is(r.attempts[0].Err, context.Canceled) {
		t.Errorf("%d retries after %v", r.Retries, r.attempts[0].Err)
	}
}

func TestPayloadsOfEverySize(t *testing.T) {
	t.Parallel()
	noise := make([]byte, 5<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	var tasks []string
	for i, size := range []int{0, 1, smallFrame - headerSize, smallFrame - headerSize + 1, smallFrame, 4 << 20, 3, 0} {
		tasks = append(tasks, string(noise[i:i+size]))
	}
	file, _ := newPipe(t)
	for _, job := range []Job[string]{script(tasks...), gated(script(tasks...), file)} {
		job.Handler = "echo"
		observe(t.Context(), t, Settings{Max: 1}, job).wantReplies(t, tasks...)
	}
}

func TestFileOutlivesItsName(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "input")
	_ = os.WriteFile(path, []byte("contents"), 0o600)
	file, err := os.Open(path)
	if err = errors.Join(err, os.Remove(path)); err != nil {
		t.Fatal(err)
	}
	r := observe(t.Context(), t, Settings{Max: 1}, gated(script("fds", "read", "read", "fds"), file))
	r.wantReplies(t, r.replies[0], "contents", "contents", r.replies[0])

	_ = file.Close()
	observe(t.Context(), t, Settings{}, gated(script("read"), file)).wantError(t, syscall.EBADF)
}

func TestStrayPrintsAreCaptured(t *testing.T) {
	t.Parallel()
	r := observe(t.Context(), t, Settings{Max: 1}, script("print", "a"))
	r.wantReplies(t, "print@1", "a@1")
	if string(r.attempts[0].Stderr) != "a stray print\n" || len(r.attempts[1].Stderr) != 0 {
		t.Errorf("captured %q, then %q", r.attempts[0].Stderr, r.attempts[1].Stderr)
	}
}

func TestEnvironment(t *testing.T) {
	t.Setenv("COLOUR", "red")
	s := Settings{Env: []string{"COLOUR=blue"}}
	observe(t.Context(), t, s, script("env")).wantReplies(t, "blue")
	observe(t.Context(), t, s, shell("printf $COLOUR")).wantReplies(t, "blue")
	t.Setenv(prefixVariable, "env COLOUR=green "+os.Getenv(prefixVariable))
	observe(t.Context(), t, s, script("env")).wantReplies(t, "green")
}

func TestLog(t *testing.T) {
	t.Parallel()
	var log bytes.Buffer
	job := script("a", "quit 1")
	job.Name = nil
	observe(t.Context(), t, Settings{Max: 1, Retries: 1, Logger: slog.New(slog.NewTextHandler(&log, nil))}, job)
	for _, want := range []string{`msg=retrying task="task 2" attempt=1`, "exited with status 0", "tasks=2 retries=1"} {
		if !strings.Contains(log.String(), want) {
			t.Errorf("%q is missing from:\n%s", want, &log)
		}
	}
}

func TestNoDescriptorLeaks(t *testing.T) {
	exercise := func() {
		s := Settings{Min: 2, Max: 3, Retries: 1, Chaos: 0.2}
		observe(t.Context(), t, s, script("a", "kill 1", "tear 1", "corrupt 1", "hang", "refuse"))
		observe(t.Context(), t, s, shellWith(Request{Stdin: endless{}}, slices.Repeat([]string{"exit $((2 - $1))"}, 5)...))
		observe(t.Context(), t, Settings{Command: []string{"/no/such/worker"}}, script("a"))
		observe(t.Context(), t, Settings{Command: []string{"true", "\x00"}}, script("a"))
	}
	exercise() // the runtime opens its poller once
	before := openFiles()
	exercise()
	if after := openFiles(); after > before {
		t.Errorf("%d descriptors before, %d after", before, after)
	}
}
