package pool

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"syscall"
	"time"
)

// How long a new child may take to reach Serve.
const (
	minStartTimeout     = 3 * time.Second  // when the stall timeout is shorter
	defaultStartTimeout = 30 * time.Second // when there is none
)

// A worker is the parent's side of a long-lived child.
//
// Its socket and pipe are in blocking mode. The kernel then wakes the very
// thread that waits for a reply, whereas Go's poller can go unattended while
// another goroutine is busy in Done, and leave a core idle.
type worker struct {
	*process
	program      string
	stallTimeout time.Duration
	socket       socketWriter
	tasks        frameWriter
	replies      frameReader
	received     atomic.Uint64 // bytes, of replies and heartbeats alike
	dozer        dozer
	greeted      bool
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
	widenPipe(childReplies)
	_ = syscall.SetsockoptInt(int(tasks.Fd()), syscall.SOL_SOCKET, syscall.SO_SNDBUF, pipeSize) // only a hint
	p, err := l.start(launch{path: path, args: args, extra: []*os.File{childTasks, childReplies}, ends: []*os.File{tasks, replies}})
	if err != nil {
		return nil, err
	}
	w := &worker{process: p, program: args[0], stallTimeout: l.StallTimeout, socket: socketWriter{socket: tasks}}
	w.tasks.to, w.dozer.pipe = &w.socket, replies
	w.replies = newFrameReader(countingReader{replies, &w.received})
	return w, nil
}

// call runs one attempt. If that ends in anything but a reply, the worker is finished.
func (w *worker) call(req Request, attempt int, doomed bool) outcome {
	if !w.greeted {
		if err := w.greet(); err != nil {
			return w.failedToStart(err)
		}
		w.greeted = true
	}
	task := frame{frameTask, attempt, req.Payload}
	if doomed {
		task.kind = frameDoomedTask
	}
	w.socket.attach = req.File
	stop := w.watch(w.stallTimeout, w.received.Load)
	start := time.Now()
	reply, err := w.exchange(task)
	w.dozer.expect(time.Since(start), len(reply))
	stop()
	if err != nil {
		return w.failed(err)
	}
	return outcome{output: reply}
}

func (w *worker) greet() error {
	timeout := defaultStartTimeout
	if w.stallTimeout > 0 {
		timeout = max(w.stallTimeout, minStartTimeout)
	}
	defer w.watch(timeout, w.received.Load)()
	hello, err := w.replies.read(nil)
	if errors.Is(err, io.EOF) || errors.Is(err, errTorn) {
		return err
	}
	if err != nil || hello.kind != frameHello || string(hello.payload) != protocolVersion {
		return ErrVersion
	}
	return nil
}

func (w *worker) exchange(task frame) ([]byte, error) {
	if err := w.tasks.write(task); err != nil {
		if errors.Is(err, syscall.EPIPE) || errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.ENOTCONN) {
			return nil, io.EOF
		}
		return nil, fmt.Errorf("cannot send a task: %w", err)
	}
	w.dozer.doze()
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
	if w.dozer.polled != nil {
		closeAll(w.dozer.polled)
	}
	return w.process.finish()
}

// failed finishes the worker, and finds the cause behind an error on its pipes.
func (w *worker) failed(err error) outcome {
	o := w.finish()
	switch {
	case errors.Is(err, io.EOF):
		err = crash(o.status)
	case errors.Is(err, errTorn):
		err = fmt.Errorf("%w (%w)", crash(o.status), err)
	}
	o.err = cmp.Or(o.err, err)
	return o
}

// failedToStart tells a program that will never serve from one that was merely
// killed young, and can be replaced.
func (w *worker) failedToStart(err error) outcome {
	o := w.failed(err)
	switch {
	case errors.Is(o.err, ErrVersion):
		err = o.err
	case errors.Is(o.err, ErrCrashed) && o.status.Exited(), errors.Is(o.err, ErrStalled) && w.stallTimeout == 0:
		err = fmt.Errorf("%w: %w", ErrNotServing, o.err)
	default:
		return o
	}
	o.err = &StartError{Program: w.program, Err: err, Stderr: o.stderr}
	return o
}

// dead reports whether the worker is of no further use.
func (w *worker) dead() bool {
	return w.ctx.Err() != nil || w.wait(syscall.WNOHANG)
}

// dismiss starts an idle worker on its way out. Killing is quickest, but a
// program built for coverage writes its counters only when it exits.
func (w *worker) dismiss() {
	if w.greeted && os.Getenv("GOCOVERDIR") != "" {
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
