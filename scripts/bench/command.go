package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

const runLimit = 5 * time.Minute

// A command is a program to time.
type command struct {
	words     []string
	dir       string
	selfTimed bool // it writes its time in seconds to standard error
}

// A run is what a command printed and what it took, over all its processes.
type run struct {
	answer    []byte
	wall, cpu float64 // in seconds
	memory    int64   // the peak in bytes, without mapped files
}

// run runs the command once. Watching its memory spoils the timing of a short run.
func (c command) run(ctx context.Context, watch bool) (r run, err error) {
	// Output goes to a file, so that no reader competes for a core.
	stdout, err := os.CreateTemp("", "bench-output-")
	if err != nil {
		return r, err
	}
	defer os.Remove(stdout.Name())
	defer stdout.Close()

	ctx, cancel := context.WithTimeoutCause(ctx, runLimit, fmt.Errorf("still running after %v", runLimit))
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, c.words[0], c.words[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = c.dir, stdout, &stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }

	var watcher sync.WaitGroup
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return r, err
	}
	if watch {
		watcher.Go(func() { r.memory = watchMemory(ctx, cmd.Process.Pid) })
	}
	err = cmd.Wait()
	r.cpu = (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime() + awaitOrphans()).Seconds()
	r.wall = time.Since(start).Seconds()
	if err == nil && c.selfTimed {
		_, err = fmt.Sscan(stderr.String(), &r.wall)
	}
	if err != nil {
		err = fmt.Errorf("%w: %s", errors.Join(context.Cause(ctx), err), bytes.TrimSpace(stderr.Bytes()))
	}
	cancel()
	watcher.Wait()
	if err == nil {
		r.answer, err = os.ReadFile(stdout.Name())
	}
	return r, err
}
