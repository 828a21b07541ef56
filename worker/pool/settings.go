package pool

import (
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"
)

// A Policy says what the death of a child means for the run.
type Policy int

const (
	// Retry fails the run when a task is out of retries.
	Retry Policy = iota
	// FailFast fails the run at the first death, even one caused by chaos.
	FailFast
	// KeepGoing passes a task that is out of retries to Job.Lost, and carries on.
	KeepGoing
)

// prefixVariable holds words, such as an emulator, to put before the running
// binary's path when starting long-lived children.
const prefixVariable = "ROWFOLD_WORKER_PREFIX"

// Settings says how to run a job. The zero value is one worker per processor
// and no retries.
type Settings struct {
	// Min long-lived workers are started at once, side by side. More
	// are added, up to Max, when a task finds none idle. A Max of 0 means
	// GOMAXPROCS, or Min if that is larger.
	Min, Max int

	// Retries is how many more attempts a task gets after its first.
	Retries int
	Policy  Policy

	// StallTimeout is how long a child may go without progress before it is
	// killed; 0 is for ever. A handler shows progress with [Call.Progress], a
	// command by reading, writing or using the processor.
	StallTimeout time.Duration

	// Chaos is the chance, from 0 to below 1, that an attempt is killed on
	// purpose. Such deaths do not use up retries.
	Chaos float64

	// Command starts a long-lived child, and must become it rather than fork it.
	// The default is the running binary, after any words in the environment
	// variable ROWFOLD_WORKER_PREFIX.
	Command []string

	// Env holds NAME=value entries to add to the children's environment.
	Env []string

	// Logger is told of each retry and loss (Warn), the summary (Info) and each
	// process started (Debug). Nil logs nothing.
	Logger *slog.Logger
}

// Validate returns an error that wraps [ErrSettings] if s cannot be run.
func (s Settings) Validate() error {
	var problem string
	switch {
	case s.Min < 0 || s.Max < 0:
		problem = fmt.Sprintf("the number of workers cannot be negative, got %d", min(s.Min, s.Max))
	case s.Max > 0 && s.Min > s.Max:
		problem = fmt.Sprintf("the minimum of %d workers is above the maximum of %d", s.Min, s.Max)
	case s.Retries < 0:
		problem = fmt.Sprintf("retries cannot be negative, got %d", s.Retries)
	case s.Policy < Retry || s.Policy > KeepGoing:
		problem = fmt.Sprintf("unknown policy %d", s.Policy)
	case s.StallTimeout < 0:
		problem = fmt.Sprintf("the stall timeout cannot be negative, got %v", s.StallTimeout)
	case !(s.Chaos >= 0 && s.Chaos < 1): // written so as to catch NaN
		problem = fmt.Sprintf("chaos must be at least 0 and below 1, got %v", s.Chaos)
	case len(s.Command) > 0 && s.Command[0] == "":
		problem = "the worker command has no name"
	default:
		i := slices.IndexFunc(s.Env, malformedVariable)
		if i < 0 {
			return nil
		}
		problem = fmt.Sprintf("environment entry %q is not NAME=value", s.Env[i])
	}
	return fmt.Errorf("%w: %s", ErrSettings, problem)
}

func malformedVariable(entry string) bool {
	return strings.IndexByte(entry, '=') < 1 || strings.ContainsRune(entry, 0)
}

func (s Settings) withDefaults() Settings {
	if s.Max == 0 {
		s.Max = max(runtime.GOMAXPROCS(0), s.Min)
	}
	if s.Logger == nil {
		s.Logger = slog.New(slog.DiscardHandler)
	}
	return s
}

// environment returns the whole environment of a job's children.
func (s Settings) environment(handler string) []string {
	env := append(os.Environ(), s.Env...)
	if handler != "" {
		env = append(env, handlerVariable+"="+handler, stallVariable+"="+s.StallTimeout.String())
	}
	return (&exec.Cmd{Env: env}).Environ() // keeps the last of each name
}

// workerProgram returns the file and the arguments that start a long-lived child.
func (s Settings) workerProgram() (path string, args []string, err error) {
	if len(s.Command) > 0 {
		return s.Command[0], s.Command, nil
	}
	if prefix := strings.Fields(os.Getenv(prefixVariable)); len(prefix) > 0 {
		self, err := os.Executable()
		return prefix[0], append(prefix, self), err
	}
	path, err = runningBinary()
	return path, os.Args[:1], err
}
