package pool

import (
	"context"
	"errors"
	"io"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"
	"time"
)

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

type slowReader struct{}

func (slowReader) Read([]byte) (int, error) { time.Sleep(3 * stallTimeout); return 0, io.EOF }

type slowWriter struct{}

func (slowWriter) Write(p []byte) (int, error) { time.Sleep(3 * stallTimeout); return len(p), nil }

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, syscall.ENOSPC }

func TestCommands(t *testing.T) {
	t.Parallel()
	big := strings.Repeat("0123456789\n", 300_000)
	for name, tc := range map[string]struct {
		req          Request
		script, want string
	}{
		"no input":          {Request{}, "cat", ""},
		"more than a pipe":  {Request{Stdin: strings.NewReader(big)}, "cat", big},
		"input left unread": {Request{Stdin: endless{}}, "printf early", "early"},
		"allowed status":    {Request{OKExit: []int{1}}, "printf none; exit 1", "none"},
		"late output":       {Request{}, "(sleep 0.3; printf late) &", "late"},
		"noisy":             {Request{Stdin: strings.NewReader(big)}, "cat >&2; printf ok", "ok"},
	} {
		t.Run(name, func(t *testing.T) {
			observe(t.Context(), t, Settings{}, shellWith(tc.req, tc.script)).wantReplies(t, tc.want)
		})
	}
}

func TestArgumentsMeetNoShell(t *testing.T) {
	t.Parallel()
	job := shell("$HOME; *")
	job.Request = func(task string, _ int) (Request, error) { return Request{Args: []string{"printf", "%s", task}}, nil }
	observe(t.Context(), t, Settings{}, job).wantReplies(t, "$HOME; *")
}

func TestFailedCommandKeepsItsOutputInTheRecord(t *testing.T) {
	t.Parallel()
	r := observe(t.Context(), t, Settings{}, shellWith(Request{OKExit: []int{1}}, "printf half; printf why >&2; exit 2"))
	r.wantError(t, ErrCrashed, "status 2")
	if a := r.attempts[0]; string(a.Output) != "half" || string(a.Stderr) != "why" || len(r.replies) != 0 {
		t.Errorf("got %+v and replies %q", a, r.replies)
	}
}

func TestFilesGoStraightToTheCommand(t *testing.T) {
	t.Parallel()
	stdin, feed := newPipe(t)
	output, stdout := newPipe(t)
	_, _ = feed.WriteString("through")
	closeAll(feed)
	observe(t.Context(), t, Settings{}, shellWith(Request{Stdin: stdin, Stdout: stdout}, "cat")).wantReplies(t, "")
	if err := errors.Join(stdin.Close(), stdout.Close()); err != nil {
		t.Error("the pool closed a file:", err)
	}
	if got, _ := io.ReadAll(output); string(got) != "through" {
		t.Errorf("got %q", got)
	}
}

func TestCallersOwnErrorsEndTheRun(t *testing.T) {
	t.Parallel()
	for want, req := range map[error]Request{
		syscall.EIO:    {Stdin: io.MultiReader(strings.NewReader("half"), iotest.ErrReader(syscall.EIO))},
		syscall.ENOSPC: {Stdin: endless{}, Stdout: fullDisk{}},
	} {
		r := observe(t.Context(), t, Settings{Retries: 2}, shellWith(req, "cat"))
		r.wantError(t, want)
		if r.Retries != 0 || len(r.replies) != 0 {
			t.Errorf("%v: %d retries, replies %q", want, r.Retries, r.replies)
		}
	}
}

func TestGrandchildrenEndWithTheAttempt(t *testing.T) {
	t.Parallel()
	for _, ending := range []string{"exit 0", "exit 1", "wait"} {
		output, stdout := newPipe(t)
		ctx, cancel := context.WithCancel(t.Context())
		if ending == "wait" {
			go func() { _, _ = output.Read(make([]byte, 1)); cancel() }()
		}
		observe(ctx, t, Settings{}, shellWith(Request{Stdout: stdout}, "sleep 600 & echo; "+ending))
		cancel()
		closeAll(stdout)
		wantEOF(t, output)
	}
}
