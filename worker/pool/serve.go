package pool

import (
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// What a long-lived child inherits. Replies have a descriptor of their own, so
// that whatever a handler prints cannot corrupt them.
const (
	handlerVariable = "ROWFOLD_POOL_HANDLER"
	stallVariable   = "ROWFOLD_POOL_STALL_TIMEOUT"
	taskFD          = 3
	replyFD         = 4
)

// A Call is one attempt at a task, as its handler sees it. The call, its
// payload and its file are valid only until the handler returns.
type Call struct {
	Setup   []byte // from Job.Setup; it stays valid, and must not be changed
	Payload []byte
	File    *os.File // nil if the request had none; its offset is shared with the parent's
	Attempt int      // from 1

	progressed atomic.Bool
}

// Progress tells the pool that the handler has not stalled. It is one atomic
// store, and any goroutine may call it.
func (c *Call) Progress() { c.progressed.Store(true) }

// Serve returns at once unless this process is a child started for a job with
// that handler name. Then it answers tasks, one at a time, and never returns.
// Call it first thing in main or TestMain, once for each handler.
//
// The handler may reuse its reply's memory in the next call. An error that it
// returns ends the run with a [HandlerError]; a panic is a crash, and is retried.
func Serve(name string, handler func(c *Call) ([]byte, error)) {
	if name == "" || os.Getenv(handlerVariable) != name {
		return
	}
	// What the handler starts must not take itself for a worker, or hold our pipes open.
	_ = os.Unsetenv(handlerVariable)
	syscall.CloseOnExec(taskFD)
	syscall.CloseOnExec(replyFD)
	becomeWorker()

	s := server{replies: frameWriter{to: os.NewFile(replyFD, "replies")}}
	if err := s.serve(handler); !errors.Is(err, io.EOF) {
		fmt.Fprintln(os.Stderr, "pool worker:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

// exitIfMeantToServe stops a child that ran past its calls of Serve from starting
// children of its own, each of which would do the same.
func exitIfMeantToServe() {
	if name := os.Getenv(handlerVariable); name != "" {
		fmt.Fprintf(os.Stderr, "call pool.Serve(%q, ...) first thing in main or TestMain; to run queries, call worker.Main there\n", name)
		os.Exit(1)
	}
}

type server struct {
	call    Call
	mu      sync.Mutex // keeps heartbeats out of the middle of a reply
	replies frameWriter
}

func (s *server) serve(handler func(c *Call) ([]byte, error)) error {
	if err := s.send(frame{kind: frameHello, payload: []byte(protocolVersion)}); err != nil {
		return err
	}
	if timeout, _ := time.ParseDuration(os.Getenv(stallVariable)); timeout > 0 {
		go s.sendHeartbeats(stallTick(timeout))
	}
	socket := &socketReader{fd: taskFD}
	tasks := newFrameReader(socket)
	var spare []byte
	for {
		task, err := tasks.read(spare)
		if err != nil {
			return err
		}
		if task.kind == frameSetup {
			s.call.Setup, spare = task.payload, nil
			continue
		}
		spare = task.payload
		s.call.Payload, s.call.File, s.call.Attempt = task.payload, socket.attached, task.attempt
		reply := answer(handler, &s.call)
		if socket.attached != nil {
			_ = socket.attached.Close() // the handler may have closed it already
			socket.attached = nil
		}
		if task.kind == frameChaosTask {
			s.mu.Lock()
			s.replies.to = dyingWriter{s.replies.to}
			s.mu.Unlock()
		}
		if err := s.send(reply); err != nil {
			return err
		}
	}
}

func answer(handler func(c *Call) ([]byte, error), c *Call) frame {
	reply, err := handler(c)
	if err == nil {
		err = checkSize("reply", reply)
	}
	if err != nil {
		return frame{kind: frameError, payload: []byte(err.Error())}
	}
	return frame{kind: frameReply, payload: reply}
}

func (s *server) send(f frame) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.replies.write(f)
}

// sendHeartbeats turns any number of calls of Progress into one frame per tick.
func (s *server) sendHeartbeats(tick time.Duration) {
	for range time.Tick(tick) {
		if s.call.progressed.Swap(false) && s.send(frame{kind: frameProgress}) != nil {
			os.Exit(1) // the parent is gone
		}
	}
}

// dyingWriter writes half of what it is given and kills the process, so that
// chaos catches even a task too short to be hit from outside.
type dyingWriter struct{ to io.Writer }

func (w dyingWriter) Write(p []byte) (int, error) {
	_, _ = w.to.Write(p[:len(p)/2])
	_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
	time.Sleep(time.Minute) // delivery need not be instant
	return 0, ErrChaos
}
