package main

import (
	"bufio"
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
	words []string
	dir   string
	stdin string   // a file to feed it through a pipe
	evict []string // files to drop from the page cache first
}

// A usage is what one run took, in seconds.
type usage struct {
	Wall      float64 // until the last of its processes was gone
	Exit      float64 // until its first process exited
	CPU       float64 // of all its processes
	ParentCPU float64 // of its first process
}

// memory is a run's peak use, in bytes.
type memory struct {
	Largest int64 // the resident size of its largest process, mapped input included
	Summed  int64 // of all its processes at once, mapped files left out
}

// run runs the command once and returns what it printed. If peak is not nil,
// run fills it in, at a cost that spoils the timing of a short run.
func (c command) run(ctx context.Context, peak *memory) (usage, answer, error) {
	for _, path := range c.evict {
		if err := evict(path); err != nil {
			return usage{}, nil, err
		}
	}
	// Output goes to a file, so that no reader competes for a core.
	stdout, err := os.CreateTemp("", "bench-output-")
	if err != nil {
		return usage{}, nil, err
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
	if c.stdin != "" {
		file, err := os.Open(c.stdin)
		if err != nil {
			return usage{}, nil, err
		}
		defer file.Close()
		cmd.Stdin = bufio.NewReader(file) // not an *os.File, so the command gets a pipe
	}

	var watcher sync.WaitGroup
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return usage{}, nil, err
	}
	if peak != nil {
		watcher.Go(func() { *peak = watchMemory(ctx, cmd.Process.Pid) })
	}
	u, err := await(cmd, start)
	if err != nil {
		err = fmt.Errorf("%w\n%s", errors.Join(context.Cause(ctx), err), bytes.TrimSpace(stderr.Bytes()))
	}
	cancel()
	watcher.Wait()
	if err != nil {
		return u, nil, err
	}
	printed, err := mapAnswer(stdout)
	return u, printed, err
}

// An answer is what a command printed. It is mapped, since it may run to gigabytes.
type answer []byte

func mapAnswer(file *os.File) (answer, error) {
	info, err := file.Stat()
	if err != nil || info.Size() == 0 {
		return nil, err
	}
	return syscall.Mmap(int(file.Fd()), 0, int(info.Size()), syscall.PROT_READ, syscall.MAP_SHARED)
}

func (a answer) release() {
	_ = syscall.Munmap(a) // fails only for an empty answer
}
