// Package pool keeps child processes busy with tasks, and survives their deaths.
//
// A task is run either by a handler in a long-lived copy of the program (see
// [Serve]) or as a fresh command. A child that panics, exits, is signalled,
// stalls or sends a damaged reply is replaced, and its task is tried again.
// A reply is handed over exactly once, and only when it is whole.
package pool

import (
	"fmt"
	"io"
	"iter"
	"os"
	"syscall"
	"time"
)

// A Job is a sequence of tasks and what to do with each. Only Tasks and Request
// are required. Apart from Tasks, nothing in it is called after [Run] returns.
type Job[T any] struct {
	// Handler is the name that long-lived children pass to [Serve].
	// It is empty when the tasks are commands.
	Handler string

	// Tasks is pulled one task at a time, as workers free up, on a goroutine of
	// its own. It may block, even until a later call of Done. A run that ends
	// early does not wait for it: its next yield returns false.
	Tasks iter.Seq[T]

	// Request is called once per attempt, counting from 1, and may be called
	// concurrently for different tasks. An error ends the run.
	Request func(task T, attempt int) (Request, error)

	// Setup, if set, is called once, before the first attempt. What it returns is sent
	// just once to each long-lived child, whose handler finds it in every [Call].
	Setup func() []byte

	// Next, if set, is called before Done, and may give the task that the same process runs
	// next. A handler can so keep its work from one task to another. If that process dies, the
	// job hears of it as for any task: by a second call of Request, by Lost or by the run's error.
	Next func(task T, reply []byte) (next T, ok bool)

	// Done, if set, is called exactly once for each task that succeeded, concurrently for
	// different tasks, and owns reply. Until it returns, its task still counts
	// against Settings.Max. An error ends the run.
	Done func(task T, reply []byte) error

	// Lost is called in place of Done for a task that is out of retries.
	// [KeepGoing] requires it, and no other policy calls it. An error ends the run.
	Lost func(task T, err *TaskError[T]) error

	// Name describes a task in errors and logs. The default is "task N", from 1.
	Name func(task T) string

	// OnStart and OnFinish see each attempt that reached a process.
	// No two calls of either overlap.
	OnStart, OnFinish func(Attempt[T])
}

func (j Job[T]) validate(policy Policy) error {
	switch {
	case j.Tasks == nil || j.Request == nil:
		return fmt.Errorf("%w: a job needs Tasks and Request", ErrSettings)
	case policy == KeepGoing && j.Lost == nil:
		return fmt.Errorf("%w: under KeepGoing a job needs Lost", ErrSettings)
	}
	return nil
}

// A Request is the input of one attempt. The pool closes none of its files.
type Request struct {
	// Payload goes to the handler. It holds at most 2,047 MiB.
	Payload []byte
	// File, if set, goes to the handler as an open descriptor.
	File *os.File

	// Args is the command and its arguments. No shell sees them.
	Args []string
	// Stdin is the command's input; nil is empty. An *os.File is passed straight
	// to the child. Any other reader is copied: the attempt waits for a Read
	// under way, and an error from one ends the run.
	Stdin io.Reader
	// Stdout, if set, takes the command's output in place of the reply, whether
	// or not the attempt succeeds. It is passed or copied as Stdin is.
	Stdout io.Writer
	// OKExit lists the exit statuses, besides 0, that are not failures.
	OKExit []int
}

func (r Request) validate(handler string) error {
	switch {
	case handler == "" && len(r.Args) == 0:
		return fmt.Errorf("%w: a job without a Handler needs Args in each request", ErrSettings)
	case handler == "" && (r.Payload != nil || r.File != nil):
		return fmt.Errorf("%w: Payload and File are for handlers, not commands", ErrSettings)
	case handler != "" && (r.Args != nil || r.Stdin != nil || r.Stdout != nil):
		return fmt.Errorf("%w: Args, Stdin and Stdout are for commands, not handlers", ErrSettings)
	}
	return checkSize("request", r.Payload)
}

// An Attempt is the record of one try at a task. OnStart sees it filled as far as Start.
type Attempt[T any] struct {
	Task       T
	Number     int // from 1
	Worker     int // the slot, from 0; a replacement keeps the slot of the child that died
	PID        int
	Start, End time.Time
	ExitStatus int            // -1 after a signal; 0 for a long-lived child that lives on
	Signal     syscall.Signal // what killed the child, or 0
	Stderr     []byte         // the last 64 KiB; a handler's standard output lands here too
	Output     []byte         // the reply that Done will own, or what a failed command printed
	Err        error          // nil on success
}

// A Summary counts what a run did, however it ended.
type Summary struct {
	Tasks   int // taken from the iterator or from Next
	Retries int // attempts after a task's first, those caused by chaos included
	Lost    int // tasks given up under KeepGoing
	Workers int // the most at once
	Started int // processes
	Elapsed time.Duration
}
