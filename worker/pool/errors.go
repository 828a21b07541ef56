package pool

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"unicode"

	"golang.org/x/sys/unix"
)

// The ways an attempt can die. Attempt.Err and [TaskError] wrap them.
var (
	ErrCrashed = errors.New("crashed")                 // it exited or was signalled
	ErrStalled = errors.New("stalled")                 // it was killed for making no progress
	ErrCorrupt = errors.New("damaged reply")           // its reply was cut short or failed a check
	ErrChaos   = errors.New("killed by chaos testing") // see Settings.Chaos
)

// Mistakes that are not retried. The last two come inside a [StartError].
var (
	ErrSettings   = errors.New("bad settings")
	ErrNotServing = errors.New("it never called pool.Serve (or worker.Main, to run queries)")
	ErrVersion    = errors.New("it speaks another version of the pool's protocol")
)

var errTooLarge = errors.New("too large to send")

// isDeath says whether an attempt that failed so may be retried.
func isDeath(err error) bool {
	if _, ok := errors.AsType[*StartError](err); ok {
		return false
	}
	return errors.Is(err, ErrCrashed) || errors.Is(err, ErrStalled) || errors.Is(err, ErrCorrupt) || errors.Is(err, ErrChaos)
}

// A StartError reports a process that could not be started. It ends the run under every policy.
type StartError struct {
	Program string
	Err     error
	Stderr  []byte // if it ran long enough to print
}

// Error names the program and the cause, and ends with the last lines that it printed.
func (e *StartError) Error() string {
	return fmt.Sprintf("cannot start %q: %v%s", e.Program, e.Err, excerpt(e.Stderr))
}

// Unwrap returns the cause.
func (e *StartError) Unwrap() error { return e.Err }

// A HandlerError carries the text of an error that a handler returned.
// It is not retried, and ends the run under every policy.
type HandlerError struct {
	Name    string // of the task
	Message string
}

// Error names the task, and gives the handler's text.
func (e *HandlerError) Error() string { return e.Name + ": " + e.Message }

// A TaskError reports a task that was given up.
type TaskError[T any] struct {
	Task     T
	Name     string
	Attempts []Attempt[T] // those that counted against it, without their Output
}

// Error tells how each attempt died, and ends with the last lines of a child's standard error.
func (e *TaskError[T]) Error() string {
	var deaths strings.Builder
	var stderr []byte
	for _, a := range e.Attempts {
		fmt.Fprintf(&deaths, "\n  attempt %d (pid %d): %v", a.Number, a.PID, a.Err)
		if len(a.Stderr) > 0 {
			stderr = a.Stderr
		}
	}
	return e.Name + " failed:" + deaths.String() + excerpt(stderr)
}

// Unwrap returns the error of each attempt.
func (e *TaskError[T]) Unwrap() []error {
	errs := make([]error, len(e.Attempts))
	for i, a := range e.Attempts {
		errs[i] = a.Err
	}
	return errs
}

// A crash is the end of a process that the pool did not ask for.
type crash syscall.WaitStatus

func (c crash) Error() string {
	switch status := syscall.WaitStatus(c); {
	case !status.Signaled():
		return fmt.Sprintf("exited with status %d", status.ExitStatus())
	case status.Signal() == syscall.SIGKILL:
		return "killed by SIGKILL, perhaps because it ran out of memory"
	case unix.SignalName(status.Signal()) == "":
		return fmt.Sprintf("killed by signal %d", status.Signal())
	default:
		return fmt.Sprintf("killed by %s (%v)", unix.SignalName(status.Signal()), status.Signal())
	}
}

func (crash) Unwrap() error { return ErrCrashed }

// excerpt formats the end of a child's standard error, made safe for a terminal.
func excerpt(stderr []byte) string {
	const maxLines, maxWidth = 8, 300
	text := strings.TrimSpace(string(stderr))
	if text == "" {
		return ""
	}
	lines := strings.Split(text, "\n")
	if cut := len(lines) - maxLines; cut > 0 {
		// Go prints the cause first, and then long stack traces.
		kept := []string{"..."}
		if i := slices.IndexFunc(lines[:cut], isGoCrash); i >= 0 {
			kept = []string{lines[i], "..."}
		}
		lines = append(kept, lines[cut:]...)
	}
	for i, line := range lines {
		if len(line) > maxWidth {
			line = line[:maxWidth/2] + "..." + line[len(line)-maxWidth/2:]
		}
		lines[i] = strings.Map(printable, strings.TrimSuffix(line, "\r"))
	}
	return "\n  standard error:\n    " + strings.Join(lines, "\n    ")
}

// isGoCrash says whether a line is how Go's runtime reports a crash, or a signal
// such as SIGSEGV. It then exits with status 2, and does not die of the signal.
func isGoCrash(line string) bool {
	cause, _, found := strings.Cut(line, ": ")
	return found && (slices.Contains([]string{"panic", "fatal", "fatal error", "runtime"}, cause) || unix.SignalNum(cause) != 0)
}

func printable(r rune) rune {
	if r == '\t' || unicode.IsGraphic(r) {
		return r
	}
	return unicode.ReplacementChar
}
