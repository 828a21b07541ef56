package pool

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"syscall"
)

// A launcher starts the processes of one run.
type launcher struct {
	Settings
	ctx       context.Context // its end kills them all
	env       []string
	started   atomic.Int64
	anyServed atomic.Bool
}

// A launch describes a process to start.
type launch struct {
	path string
	args []string
	// session gives it a session, and so a process group, of its own, which lets
	// its children be killed with it.
	session bool
	// Nil stdin is empty, and nil stdout joins standard error. Extra starts at descriptor 3.
	stdin, stdout *os.File
	extra         []*os.File
	// ends are the parent's ends of its pipes. They are closed once it is killed.
	ends []*os.File
}

// A process is a child of either kind. One goroutine at a time owns it; others may only abort it.
type process struct {
	pid int
	// abort kills the process. Only the first cause is kept, in ctx.
	abort        context.CancelCauseFunc
	ctx          context.Context
	stderr       *tail
	orphanKiller orphanKiller
	ends         []*os.File
	status       syscall.WaitStatus // once reaped
	reaped       bool

	mu     sync.Mutex
	target int // what to signal: the pid, its group, or 0 once the number may be another's
}

// start goes straight to ForkExec: os/exec would start an extra process to probe
// for pidfds, and offers no way to signal a group.
func (l *launcher) start(spec launch) (_ *process, err error) {
	p := &process{ends: spec.ends}
	defer func() {
		if err != nil {
			p.closeFiles()
			err = &StartError{Program: spec.args[0], Err: explainStart(err)}
		}
	}()
	path, err := exec.LookPath(spec.path)
	if err != nil {
		return nil, err
	}
	if spec.stdin == nil {
		if spec.stdin, err = os.Open(os.DevNull); err != nil {
			return nil, err
		}
		defer spec.stdin.Close()
	}
	var stderr *os.File
	if p.stderr, stderr, err = newTail(); err != nil {
		return nil, err
	}
	defer stderr.Close()
	if spec.stdout == nil {
		spec.stdout = stderr
	}
	if p.orphanKiller, err = newOrphanKiller(); err != nil {
		return nil, err
	}

	attr := &syscall.ProcAttr{Env: l.env, Files: []uintptr{spec.stdin.Fd(), spec.stdout.Fd(), stderr.Fd()}}
	for _, f := range spec.extra {
		attr.Files = append(attr.Files, f.Fd())
	}
	if spec.session {
		attr.Sys = sessionAttr()
	}
	if p.pid, err = syscall.ForkExec(path, spec.args, attr); err != nil {
		return nil, err
	}
	p.target = p.pid
	if spec.session {
		p.target = -p.pid
	}
	p.orphanKiller.setTarget(p.target)
	p.ctx, p.abort = context.WithCancelCause(l.ctx)
	context.AfterFunc(p.ctx, p.kill)
	go p.stderr.follow()
	l.started.Add(1)
	l.Logger.Debug("process started", "pid", p.pid, "program", spec.args[0])
	return p, nil
}

func explainStart(err error) error {
	if lookup, ok := errors.AsType[*exec.Error](err); ok {
		return lookup.Err // StartError gives the name
	}
	if errors.Is(err, syscall.ENOEXEC) {
		return fmt.Errorf("%w (a script needs a #! line)", err)
	}
	return err
}

// kill also wakes whatever is blocked on the process's pipes.
func (p *process) kill() {
	p.signal()
	closeAll(p.ends...)
}

func (p *process) signal() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.target != 0 {
		_ = syscall.Kill(p.target, syscall.SIGKILL) // fails only if it is already gone
		p.target = 0
	}
}

// wait reaps the process, and with WNOHANG reports whether it could.
func (p *process) wait(options int) bool {
	for !p.reaped {
		pid, err := syscall.Wait4(p.pid, &p.status, options, nil)
		if errors.Is(err, syscall.EINTR) {
			continue
		}
		if pid == 0 {
			return false
		}
		if err != nil { // the program ignores SIGCHLD, or reaps children that are not its own
			p.abort(fmt.Errorf("cannot learn how process %d ended: %w", p.pid, err))
		}
		p.reaped = true
	}
	return true
}

// An outcome is how an attempt ended.
type outcome struct {
	output []byte
	stderr []byte
	status syscall.WaitStatus
	err    error
}

// finish kills whatever is left of the process and frees all that it held. One
// that was already exiting keeps its own status. The error is why it was aborted, if it was.
func (p *process) finish() outcome {
	p.kill()
	p.wait(0)
	o := outcome{status: p.status, stderr: p.stderr.take(), err: context.Cause(p.ctx)}
	p.abort(nil)
	p.closeFiles()
	return o
}

func (p *process) closeFiles() {
	closeAll(p.ends...)
	p.orphanKiller.close()
	if p.stderr != nil {
		closeAll(p.stderr.pipe)
	}
}

// closeAll closes pipes, any of which may be nil or closed already.
func closeAll(pipes ...*os.File) {
	for _, f := range pipes {
		_ = f.Close()
	}
}

// filePair wraps the result of pipe or socketpair.
func filePair(fds [2]int, err error) (a, b *os.File, _ error) {
	if err != nil {
		return nil, nil, err
	}
	return os.NewFile(uintptr(fds[0]), "pipe"), os.NewFile(uintptr(fds[1]), "pipe"), nil
}
