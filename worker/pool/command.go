package pool

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/rowfold/rowfold/internal/osfile"
)

// pipeSize is large enough to cut the wake-ups of a long transfer, and small
// enough to stay in the cache and within the kernel's allowance per user.
const pipeSize = 256 << 10

// drainTimeout is how long a daemon that a failed command left may hold its output open.
const drainTimeout = 2 * time.Second

// A command is one attempt at a task that has a process to itself.
type command struct {
	*process
	stdin, stdout *os.File // the parent's ends; nil where the request gave a file

	progressed     atomic.Uint64 // grows as bytes are copied in or out
	inCaller       atomic.Int32  // copiers now inside the request's reader or writer
	lastProgressed uint64        // as progress last saw it
}

// backgroundDelay is how long the output may outlast its command before that is reported.
const backgroundDelay = time.Second

// runCommand calls started once the process exists, and heldOpen if it must wait
// for a process that the command left running.
func (l *launcher) runCommand(req Request, chaosKills bool, started func(*process), heldOpen func()) outcome {
	// Pdeathsig fires when the thread that started the child ends.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	c, err := l.startCommand(req, chaosKills)
	if err != nil {
		return outcome{err: err}
	}
	started(c.process)
	stop := c.watch(l.StallTimeout, c.progress)

	var reply bytes.Buffer
	var feeding, collecting sync.WaitGroup
	if c.stdin != nil {
		feeding.Go(func() { c.feed(req.Stdin) })
	}
	if req.Stdout == nil {
		req.Stdout = &reply
	}
	if c.stdout != nil && !chaosKills {
		collecting.Go(func() { c.collect(req.Stdout) })
	}

	c.wait(0)
	succeeded := c.status.Exited() && (c.status.ExitStatus() == 0 || slices.Contains(req.OKExit, c.status.ExitStatus()))
	if !succeeded {
		c.signal() // for its children
		defer time.AfterFunc(drainTimeout, c.kill).Stop()
	}
	// As in a shell's pipeline, the output ends when the last of the command's children closes it.
	reported := make(chan struct{})
	report := time.AfterFunc(backgroundDelay, func() {
		defer close(reported)
		if succeeded && hasWriter(c.stdout) {
			heldOpen()
		}
	})
	collecting.Wait()
	if !report.Stop() {
		<-reported
	}
	stop()
	c.kill()
	feeding.Wait()

	o := c.finish()
	o.output = reply.Bytes()
	if o.err == nil && !succeeded {
		o.err = crash(o.status)
	}
	return o
}

// hasWriter says whether any process still holds the other end of a pipe.
func hasWriter(pipe *os.File) (held bool) {
	if raw, err := pipe.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { // it fails only if the pipe is closed
			state := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}
			_, err := unix.Poll(state, 0)
			held = err == nil && state[0].Revents&unix.POLLHUP == 0
		})
	}
	return held
}

func (l *launcher) startCommand(req Request, chaosKills bool) (c *command, err error) {
	c = new(command)
	spec := launch{path: req.Args[0], args: req.Args, session: true}
	spec.stdin, _ = req.Stdin.(*os.File)
	spec.stdout, _ = req.Stdout.(*os.File)
	if spec.stdin == nil && req.Stdin != nil {
		if spec.stdin, c.stdin, err = os.Pipe(); err != nil {
			return nil, &StartError{Program: spec.path, Err: err}
		}
		defer spec.stdin.Close()
		osfile.WidenPipe(spec.stdin, pipeSize)
	}
	if spec.stdout == nil {
		if c.stdout, spec.stdout, err = os.Pipe(); err != nil {
			closeAll(c.stdin)
			return nil, &StartError{Program: spec.path, Err: err}
		}
		defer spec.stdout.Close()
		if chaosKills {
			fillPipe(spec.stdout)
		} else {
			osfile.WidenPipe(spec.stdout, pipeSize)
		}
	}
	spec.ends = []*os.File{c.stdin, c.stdout}
	c.process, err = l.start(spec)
	return c, err
}

// fillPipe fills a new pipe. A command that writes to it blocks, and so cannot
// finish before chaos kills it, however short its task.
func fillPipe(pipe *os.File) {
	raw, _ := pipe.SyscallConn() // fails only for a nil file
	_ = raw.Control(func(fd uintptr) {
		for filler, err := make([]byte, 4096), error(nil); err == nil; {
			_, err = syscall.Write(int(fd), filler)
		}
	})
}

// feed copies the command's input. The command need not read it all, but must
// never take a failed read for the end.
func (c *command) feed(from io.Reader) {
	c.inCaller.Add(1)
	defer c.inCaller.Add(-1)
	to := &inputPipe{command: c}
	if _, err := io.Copy(to, from); err != nil && !to.broken {
		c.abort(fmt.Errorf("cannot read the command's input: %w", err))
		return
	}
	closeAll(c.stdin)
}

// An inputPipe is a command's standard input, as feed writes to it.
type inputPipe struct {
	command *command
	broken  bool
}

func (w *inputPipe) Write(p []byte) (written int, err error) {
	w.command.inCaller.Add(-1)
	defer w.command.inCaller.Add(1)
	for piece := range slices.Chunk(p, pipeSize) {
		n, err := w.command.stdin.Write(piece)
		written += n
		if err != nil {
			w.broken = true
			return written, err
		}
		w.command.progressed.Add(1)
	}
	return written, nil
}

// collect copies the command's output.
func (c *command) collect(to io.Writer) {
	buf := make([]byte, 64<<10)
	for {
		n, err := c.stdout.Read(buf)
		if err != nil { // the end of the output, or of a process that has failed
			return
		}
		c.inCaller.Add(1)
		_, err = to.Write(buf[:n])
		c.progressed.Add(1)
		c.inCaller.Add(-1)
		if err != nil {
			c.abort(fmt.Errorf("cannot write the command's output: %w", err))
			return
		}
	}
}

// progress returns a number that changes while the command is doing anything,
// or is being kept waiting by the request's own reader or writer.
func (c *command) progress() uint64 {
	if c.inCaller.Load() > 0 {
		c.progressed.Add(1)
	}
	if progressed := c.progressed.Load(); progressed != c.lastProgressed {
		c.lastProgressed = progressed
		return progressed // which saves asking the system
	}
	return c.lastProgressed + sessionActivity(c.pid)
}
