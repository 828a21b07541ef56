package pool

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// playParent is a whole program that runs one task, for tests that signal a
// whole run. A command gets the program's own input and output. A handler gets
// its output as File if the task is "hold", and else its input.
func playParent(kind, task, timeout string) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	job := shellWith(Request{Stdin: os.Stdin, Stdout: os.Stdout}, task)
	if kind == "handler" && task == "hold" {
		job = gated(script(task), os.Stdout)
	} else if kind == "handler" {
		job = gated(chain(script("a", task)), os.Stdin)
		job.OnStart = func(a Attempt[string]) {
			if a.Task == task {
				fmt.Println("running")
			}
		}
	}
	stall, _ := time.ParseDuration(timeout)
	sum, err := Run(ctx, Settings{Retries: 1, StallTimeout: stall}, job)
	fmt.Printf("retries %d, failed %t, interrupted %t", sum.Retries, err != nil, ctx.Err() != nil)
	stop()
	os.Exit(0)
}

type parent struct {
	pid           int // and the id of its process group
	stdin, stdout *os.File
}

// startParent returns once the task has printed a line.
func startParent(t *testing.T, kind, task string, stall time.Duration) parent {
	t.Helper()
	path, args, err := Settings{}.workerProgram()
	if err != nil {
		t.Fatal(err)
	}
	input, stdin := newPipe(t)
	stdout, output := newPipe(t)
	cmd := exec.CommandContext(t.Context(), path, slices.Concat(args[1:], []string{kind, task, stall.String()})...)
	cmd.Env = append(os.Environ(), roleVariable+"=parent")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = input, output, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	closeAll(input, output)
	if line, err := bufio.NewReader(stdout).ReadString('\n'); line != "running\n" {
		t.Fatalf("got %q, %v", line, err)
	}
	return parent{cmd.Process.Pid, stdin, stdout}
}

func (p parent) wantReport(t *testing.T, want string) {
	t.Helper()
	if got, _ := io.ReadAll(p.stdout); strings.TrimSpace(string(got)) != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNothingOutlivesAKilledParent(t *testing.T) {
	t.Parallel()
	for kind, task := range map[string]string{"handler": "hold", "command": "sleep 600 & sleep 0.3; echo running; wait"} {
		t.Run(kind, func(t *testing.T) {
			if kind == "command" && runtime.GOOS != "linux" {
				t.Skip("only Linux can promise this")
			}
			p := startParent(t, kind, task, 0)
			_ = syscall.Kill(p.pid, syscall.SIGKILL)
			wantEOF(t, p.stdout)
		})
	}
}

var awaitingInput = map[string]string{"handler": "await", "command": "echo running; read line"}

func TestSuspendedRunDoesNotStall(t *testing.T) {
	t.Parallel()
	const timeout = time.Second
	for kind, task := range awaitingInput {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			p := startParent(t, kind, task, timeout)
			_ = syscall.Kill(-p.pid, syscall.SIGSTOP)
			time.Sleep(2 * timeout)
			_ = syscall.Kill(-p.pid, syscall.SIGCONT)
			time.Sleep(timeout / 20) // for overdue timers to fire
			_, _ = p.stdin.WriteString("\n")
			p.wantReport(t, "retries 0, failed false, interrupted false")
		})
	}
}

func TestCtrlC(t *testing.T) {
	t.Parallel()
	for kind, task := range awaitingInput {
		t.Run(kind, func(t *testing.T) {
			p := startParent(t, kind, task, 0)
			_ = syscall.Kill(-p.pid, syscall.SIGINT)
			p.wantReport(t, "retries 0, failed true, interrupted true")
		})
	}
}
