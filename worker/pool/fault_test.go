package pool

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

func TestFaults(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		verb    string // for act, or
		command string // for the shell
		is      error
		status  int
		signal  syscall.Signal
		says    string
	}{
		{verb: "panic", is: ErrCrashed, status: 2, says: "panic: out of cheese"},
		{verb: "exit", is: ErrCrashed, status: 7, says: "chatter\n    last words"},
		{verb: "quit", is: ErrCrashed, says: "exited with status 0"},
		{verb: "kill", is: ErrCrashed, status: -1, signal: syscall.SIGKILL, says: "out of memory"},
		{verb: "interrupt", is: ErrCrashed, status: -1, signal: syscall.SIGTERM, says: "SIGTERM"},
		{verb: "tear", is: ErrCorrupt, says: "cut short"},
		{verb: "corrupt", is: ErrCorrupt, status: -1, signal: syscall.SIGKILL, says: "it fails its checksum"},
		{verb: "babble", is: ErrCorrupt, status: -1, signal: syscall.SIGKILL, says: "header fails"},
		{verb: "confuse", is: ErrCorrupt, status: -1, signal: syscall.SIGKILL, says: "unknown kind"},
		{verb: "hang", is: ErrStalled, status: -1, signal: syscall.SIGKILL, says: "no progress for 400ms"},
		{verb: "freeze", is: ErrStalled, status: -1, signal: syscall.SIGKILL, says: "no progress"},
		{command: "echo oops >&2; exit 3", is: ErrCrashed, status: 3, says: "standard error:\n    oops"},
		{command: "sleep 600 & exit 3", is: ErrCrashed, status: 3, says: "status 3"},
		{command: "kill -USR1 $$", is: ErrCrashed, status: -1, signal: syscall.SIGUSR1, says: "SIGUSR1"},
		{command: "sleep 600", is: ErrStalled, status: -1, signal: syscall.SIGKILL, says: "no progress"},
	} {
		t.Run(tc.verb+tc.command, func(t *testing.T) {
			t.Parallel()
			s := Settings{Max: 1, Retries: 1}
			if errors.Is(tc.is, ErrStalled) {
				s.StallTimeout = stallTimeout
			}
			once, always, want := script(tc.verb+" 1"), script(tc.verb), tc.verb+"@2"
			if tc.command != "" {
				once, want = shell(`printf "try $1"; if [ $1 = 1 ]; then `+tc.command+"; fi"), "try 2"
				always = shell(tc.command)
			}

			r := observe(t.Context(), t, s, once)
			r.wantReplies(t, want)
			first, second := r.attempts[0], r.attempts[1]
			if !errors.Is(first.Err, tc.is) || first.ExitStatus != tc.status || first.Signal != tc.signal {
				t.Errorf("first attempt: %v, status %d, signal %d", first.Err, first.ExitStatus, first.Signal)
			}
			if second.PID == first.PID || second.Number != 2 || second.Err != nil || string(second.Output) != want {
				t.Errorf("second attempt: %+v", second)
			}
			if r.Tasks != 1 || r.Retries != 1 || r.Started != 2 || r.Workers != 1 {
				t.Errorf("summary: %+v", r.Summary)
			}

			r = observe(t.Context(), t, s, always)
			r.wantError(t, tc.is, fmt.Sprintf("%q failed", tc.verb+tc.command), "attempt 1", "attempt 2", tc.says)
			if e, ok := errors.AsType[*TaskError[string]](r.err); !ok || len(e.Attempts) != 2 || len(e.Attempts[0].Stderr) > tailSize {
				t.Errorf("not the TaskError expected: %v", r.err)
			}
		})
	}
}

func TestSlowButMovingIsLeftAlone(t *testing.T) {
	t.Parallel()
	const slowly = "for i in 1 2 3 4 5 6 7 8 9 10 11 12; do sleep 0.1; "
	for name, job := range map[string]Job[string]{
		"handler":         script("crawl"),
		"writing":         shell(slowly + "echo; done"),
		"computing":       shell("(while :; do :; done) & sleep 1.2; kill $!"),
		"waiting on us":   shellWith(Request{Stdin: slowReader{}}, "cat"),
		"being held back": shellWith(Request{Stdout: slowWriter{}}, "echo"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if r := observe(t.Context(), t, Settings{StallTimeout: stallTimeout}, job); r.err != nil {
				t.Fatal(r.err)
			}
		})
	}
}

func TestPolicies(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		policy   Policy
		attempts string
		fails    bool
	}{
		{Retry, "a, kill 1, kill 1, b, kill, kill, kill", true},
		{FailFast, "a, kill 1", true},
		{KeepGoing, "a, kill 1, kill 1, b, kill, kill, kill, c", false},
	} {
		job := script("a", "kill 1", "b", "kill", "c")
		var lost []string
		job.Lost = func(task string, err *TaskError[string]) error {
			lost = append(lost, fmt.Sprint(task, len(err.Attempts)))
			return nil
		}
		r := observe(t.Context(), t, Settings{Max: 1, Retries: 2, Policy: tc.policy}, job)
		var order []string
		for _, a := range r.attempts {
			order = append(order, a.Task)
		}
		if got := strings.Join(order, ", "); got != tc.attempts || errors.Is(r.err, ErrCrashed) != tc.fails {
			t.Errorf("policy %d: ran %s; %v", tc.policy, got, r.err)
		}
		if slices.Equal(lost, []string{"kill3"}) == tc.fails || r.Lost != len(lost) {
			t.Errorf("policy %d: lost %q, counted %d", tc.policy, lost, r.Lost)
		}
	}
}

func TestHandlerErrorIsNotRetried(t *testing.T) {
	t.Parallel()
	job := script("refuse")
	job.Lost = func(string, *TaskError[string]) error { return nil }
	r := observe(t.Context(), t, Settings{Retries: 3, Policy: KeepGoing}, job)
	e, ok := errors.AsType[*HandlerError](r.err)
	if !ok || *e != (HandlerError{`"refuse"`, "no, thank you"}) || len(r.attempts) != 1 {
		t.Fatalf("got %v after %d attempts", r.err, len(r.attempts))
	}
}

func TestStartFailures(t *testing.T) {
	t.Parallel()
	notAProgram := filepath.Join(t.TempDir(), "notes")
	if err := os.WriteFile(notAProgram, []byte("hello\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	missing := shell("")
	missing.Request = func(string, int) (Request, error) { return Request{Args: []string{"/no/such/program"}}, nil }
	for name, tc := range map[string]struct {
		s    Settings
		job  Job[string]
		is   error
		says string
	}{
		"missing command": {Settings{}, missing, os.ErrNotExist, "/no/such/program"},
		"missing worker":  {Settings{Min: 2, Command: []string{"/no/such/worker"}}, script(), os.ErrNotExist, "/no/such/worker"},
		"not executable":  {Settings{Command: []string{notAProgram}}, script("a"), os.ErrPermission, "notes"},
		"not a worker":    {Settings{Command: []string{"sh", "-c", "echo usage; exit 2"}}, script("a"), ErrNotServing, "usage"},
		"forgot Serve":    {Settings{Env: []string{roleVariable + "=forgetful"}}, script("a"), ErrNotServing, `call pool.Serve("act"`},
		"forgot Main":     {Settings{Command: []string{"true"}}, script("a"), ErrNotServing, "worker.Main"},
		"old version":     {Settings{Env: []string{roleVariable + "=old version"}}, script("a"), ErrVersion, "version"},
	} {
		t.Run(name, func(t *testing.T) {
			tc.s.Retries = 5
			r := observe(t.Context(), t, tc.s, tc.job)
			r.wantError(t, tc.is, tc.says)
			if _, ok := errors.AsType[*StartError](r.err); !ok || r.Retries != 0 {
				t.Errorf("got %T after %d retries", r.err, r.Retries)
			}
		})
	}
}

func TestWorkerKilledBeforeServingIsReplaced(t *testing.T) {
	t.Parallel()
	for _, signal := range []string{"SIGKILL", "SIGSEGV", "SIGABRT", "SIGBUS", "SIGQUIT", "SIGILL"} {
		settings := func(retries int) Settings {
			return Settings{Retries: retries, Env: []string{roleVariable + "=killed early", "SIGNAL=" + signal, "MARKER=" + filepath.Join(t.TempDir(), "marker")}}
		}
		observe(t.Context(), t, settings(1), script("a")).wantReplies(t, "a@2")

		r := observe(t.Context(), t, settings(0), script("a"))
		if r.wantError(t, ErrCrashed, signal); errors.Is(r.err, ErrNotServing) {
			t.Errorf("%s is taken for a program that does not serve: %v", signal, r.err)
		}
	}
}

func TestSignalAtAnyMomentOfTheStartIsRetried(t *testing.T) {
	t.Parallel()
	for i := range 60 {
		job := script("hang 1")
		job.OnStart = func(a Attempt[string]) {
			if a.Number == 1 {
				time.Sleep(time.Duration(i) * 50 * time.Microsecond)
				_ = syscall.Kill(a.PID, []syscall.Signal{syscall.SIGSEGV, syscall.SIGABRT}[i%2])
			}
		}
		observe(t.Context(), t, Settings{Retries: 1, StallTimeout: 5 * time.Second}, job).wantReplies(t, "hang@2")
	}
}

func TestZeroSettingsAndNoDone(t *testing.T) {
	t.Parallel()
	job := script("a", "b")
	job.Done = nil
	if summary, err := Run(t.Context(), Settings{}, job); err != nil || summary.Tasks != 2 {
		t.Errorf("got %+v, %v", summary, err)
	}
}

func TestDeathWhileIdleCostsNoAttempt(t *testing.T) {
	t.Parallel()
	l := &slot{}
	r := run[string]{launcher: launcher{Settings: Settings{}.withDefaults(), ctx: t.Context(), env: Settings{}.environment("act")}, job: script()}
	if err := r.ensureWorker(l); err != nil {
		t.Fatal(err)
	}
	_ = syscall.Kill(l.worker.pid, syscall.SIGKILL)
	eventually(t, "the worker is dead", l.worker.dead)
	reply, lost, err := r.runWithRetries(task[string]{value: "a", slot: l})
	if string(reply) != "a@1" || lost != nil || err != nil {
		t.Fatalf("got %q, %v, %v", reply, lost, err)
	}
	l.worker.finish()
}

func TestChaosChangesNothing(t *testing.T) {
	t.Parallel()
	var tasks []string
	for i := range 40 {
		tasks = append(tasks, fmt.Sprintf("printf %02d", i))
	}
	echo := script(tasks...)
	echo.Handler = "echo"
	for name, job := range map[string]Job[string]{"handler": echo, "command": shell(tasks...)} {
		t.Run(name, func(t *testing.T) {
			r := observe(t.Context(), t, Settings{Max: 3, Chaos: 0.5}, job)
			for i, reply := range r.replies {
				r.replies[i] = "printf " + strings.TrimPrefix(reply, "printf ")
			}
			slices.Sort(r.replies)
			r.wantReplies(t, tasks...)
			killed := 0
			for _, a := range r.attempts {
				if errors.Is(a.Err, ErrChaos) && a.Signal == syscall.SIGKILL {
					killed++
				}
			}
			if killed == 0 || killed != r.Retries {
				t.Errorf("%d killed, %d retries", killed, r.Retries)
			}
		})
	}
}

func TestKillsFromOutsideChangeNothing(t *testing.T) {
	t.Parallel()
	var tasks []string
	for i := range 60 {
		tasks = append(tasks, strings.Repeat(fmt.Sprintf("%03d", i), 100_000))
	}
	job := script(tasks...)
	job.Handler, job.Name = "echo", nil
	var killers sync.WaitGroup
	job.OnStart = func(a Attempt[string]) {
		if rand.N(3) == 0 {
			victim, _ := os.FindProcess(a.PID) // never fails on Unix
			killers.Go(func() {
				time.Sleep(rand.N(time.Millisecond))
				_ = victim.Kill()
				_ = victim.Release()
			})
		}
	}
	r := observe(t.Context(), t, Settings{Max: 3, Retries: 100}, job)
	killers.Wait()
	slices.Sort(r.replies)
	r.wantReplies(t, tasks...)
}

func TestChaosDoesNotHideRealDeaths(t *testing.T) {
	t.Parallel()
	r := observe(t.Context(), t, Settings{Chaos: 0.5, Retries: 2}, script("quit"))
	if e, ok := errors.AsType[*TaskError[string]](r.err); !ok || len(e.Attempts) != 3 || errors.Is(e, ErrChaos) {
		t.Fatal(r.err)
	}
	observe(t.Context(), t, Settings{Chaos: 1 - 1e-12, Policy: FailFast}, script("a")).wantError(t, ErrChaos)
}

func TestExcerpt(t *testing.T) {
	const intro = "\n  standard error:\n    "
	for stderr, want := range map[string]string{
		"\n\n":                    "",
		"a\r\nb\r\n":              intro + "a\n    b",
		"\x1b[2Jgone\xff":         intro + "\ufffd[2Jgone\ufffd",
		strings.Repeat("x", 1000): intro + strings.Repeat("x", 150) + "..." + strings.Repeat("x", 150),
		"fatal error: out of memory" + strings.Repeat("\nf", 20): intro + "fatal error: out of memory\n    ..." + strings.Repeat("\n    f", 8),
	} {
		if got := excerpt([]byte(stderr)); got != want {
			t.Errorf("excerpt(%q) = %q, want %q", stderr, got, want)
		}
	}
}
