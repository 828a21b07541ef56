package pool

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/rowfold/rowfold/internal/osfile"
)

// How long a new child may take to reach Serve.
const (
	minStartTimeout     = 3 * time.Second  // when the stall timeout is shorter
	defaultStartTimeout = 30 * time.Second // when there is none
)

// A worker is the parent's side of a long-lived child.
//
// Its socket and pipe are in blocking mode. The kernel then wakes the very
// thread that waits for a reply, whereas no thread may be checking Go's poller
// while another goroutine is busy in Done, which would leave a core idle.
type worker struct {
	*process
	program      string
	stallTimeout time.Duration
	socket       socketWriter
	tasks        frameWriter
	replies      frameReader
	received     atomic.Uint64 // bytes, of replies and heartbeats alike
	pollWaiter   pollWaiter
	serving      bool         // it has said hello
	anyServed    *atomic.Bool // some worker of the run has, so the program is known to serve
}

func (l *launcher) startWorker() (*worker, error) {
	path, args, err := l.workerProgram()
	if err != nil {
		return nil, &StartError{Program: os.Args[0], Err: err}
	}
	tasks, childTasks, err := blockingSocketPair()
	if err != nil {
		return nil, &StartError{Program: args[0], Err: err}
	}
	replies, childReplies, err := blockingPipe()
	defer closeAll(childTasks, childReplies)
	if err != nil {
		closeAll(tasks)
		return nil, &StartError{Program: args[0], Err: err}
	}
	osfile.WidenPipe(childReplies, pipeSize)
	_ = syscall.SetsockoptInt(int(tasks.Fd()), syscall.SOL_SOCKET, syscall.SO_SNDBUF, pipeSize) // only a hint
	defer loosenTimers()()
	p, err := l.start(launch{path: path, args: args, extra: []*os.File{childTasks, childReplies}, ends: []*os.File{tasks, replies}})
	if err != nil {
		return nil, err
	}
	w := &worker{process: p, program: args[0], stallTimeout: l.StallTimeout, anyServed: &l.anyServed, socket: socketWriter{socket: tasks}}
	w.tasks.to, w.pollWaiter.pipe = &w.socket, replies
	w.replies = newFrameReader(countingReader{replies, &w.received})
	return w, nil
}

// call runs one attempt. If that ends in anything but a reply, the worker is finished.
func (w *worker) call(setup []byte, req Request, attempt int, chaosKills bool) outcome {
	if !w.serving {
		if err := w.awaitHello(); err != nil {
			return w.failedToStart(err)
		}
		w.serving = true
		w.anyServed.Store(true)
		if err := w.sendSetup(setup); err != nil {
			return w.failed(err)
		}
	}
	task := frame{frameTask, attempt, req.Payload}
	if chaosKills {
		task.kind = frameChaosTask
	}
	w.socket.attach = req.File
	stop := w.watch(w.stallTimeout, w.received.Load)
	start := time.Now()
	reply, err := w.exchange(task)
	w.pollWaiter.expect(time.Since(start), len(reply))
	stop()
	if err != nil {
		return w.failed(err)
	}
	return outcome{output: reply}
}

func (w *worker) awaitHello() error {
	timeout := defaultStartTimeout
	if w.stallTimeout > 0 {
		timeout = max(w.stallTimeout, minStartTimeout)
	}
	defer w.watch(timeout, w.received.Load)()
	hello, err := w.replies.read(nil)
	if errors.Is(err, io.EOF) || errors.Is(err, errTruncated) {
		return err
	}
	if err != nil || hello.kind != frameHello || string(hello.payload) != protocolVersion {
		return ErrVersion
	}
	return nil
}

func (w *worker) sendSetup(setup []byte) error {
	if len(setup) == 0 {
		return nil
	}
	defer w.watch(w.stallTimeout, w.received.Load)()
	return w.send(frame{kind: frameSetup, payload: setup})
}

// send gives io.EOF if the child has gone.
func (w *worker) send(f frame) error {
	switch err := w.tasks.write(f); {
	case errors.Is(err, syscall.EPIPE), errors.Is(err, syscall.ECONNRESET), errors.Is(err, syscall.ENOTCONN):
		return io.EOF
	case err != nil:
		return fmt.Errorf("cannot send a task: %w", err)
	}
	return nil
}

func (w *worker) exchange(task frame) ([]byte, error) {
	if err := w.send(task); err != nil {
		return nil, err
	}
	w.pollWaiter.wait()
	for {
		f, err := w.replies.read(nil)
		switch {
		case err != nil:
			return nil, err
		case f.kind == frameReply:
			return f.payload, nil
		case f.kind == frameError:
			return nil, &HandlerError{Message: string(f.payload)}
		case f.kind != frameProgress:
			return nil, fmt.Errorf("%w: it is of unknown kind %d", ErrCorrupt, f.kind)
		}
	}
}

func (w *worker) finish() outcome {
	if w.pollWaiter.polled != nil {
		closeAll(w.pollWaiter.polled)
	}
	return w.process.finish()
}

// failed finishes the worker, and finds the cause behind an error on its pipes.
func (w *worker) failed(err error) outcome {
	o := w.finish()
	switch {
	case errors.Is(err, io.EOF):
		err = crash(o.status)
	case errors.Is(err, errTruncated):
		err = fmt.Errorf("%w (%w)", crash(o.status), err)
	}
	o.err = cmp.Or(o.err, err)
	return o
}

// failedToStart tells a program that will never serve from one that died before
// it could, and can be replaced.
func (w *worker) failedToStart(err error) outcome {
	o := w.failed(err)
	switch {
	case errors.Is(o.err, ErrVersion):
		err = o.err
	case w.anyServed.Load():
		return o
	case errors.Is(o.err, ErrCrashed) && exitedOnPurpose(o), errors.Is(o.err, ErrStalled) && w.stallTimeout == 0:
		err = fmt.Errorf("%w: %w", ErrNotServing, o.err)
	default:
		return o
	}
	o.err = &StartError{Program: w.program, Err: err, Stderr: o.stderr}
	return o
}

// exitedOnPurpose is false for a process that a signal or Go's runtime ended.
func exitedOnPurpose(o outcome) bool {
	return o.status.Exited() && !slices.ContainsFunc(strings.Split(string(o.stderr), "\n"), isGoCrash)
}

// dead reports whether the worker is of no further use.
func (w *worker) dead() bool {
	return w.ctx.Err() != nil || w.wait(syscall.WNOHANG)
}

// stopIdle ends an idle worker. Killing is quickest, but a
// program built for coverage writes its counters only when it exits.
func (w *worker) stopIdle() {
	if w.serving && os.Getenv("GOCOVERDIR") != "" {
		closeAll(w.socket.socket)
		defer time.AfterFunc(minStartTimeout, w.kill).Stop()
		w.wait(0)
	}
	w.kill()
}

type countingReader struct {
	io.Reader
	count *atomic.Uint64
}

func (r countingReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.count.Add(uint64(n))
	return n, err
}
