package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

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
	memory    int64   // the peak in bytes, without mapped files; 0 away from Linux
}

// run runs the command once, with more arguments. Watching its memory spoils the timing of a short run.
func (c command) run(watch bool, more ...string) (r run, err error) {
	// Output goes to a file, so that no reader competes for a core.
	stdout, err := os.CreateTemp("", "bench-output-")
	if err != nil {
		return r, err
	}
	defer os.Remove(stdout.Name())
	defer stdout.Close()

	// The C entry exits while its workers are still unmapping the file. Standard error
	// is a pipe that they hold too, so Wait returns, and the clock stops, when all are gone.
	var stderr bytes.Buffer
	cmd := exec.Command(c.words[0], c.words[1:]...)
	cmd.Args, cmd.Dir, cmd.Stdout, cmd.Stderr = append(cmd.Args, more...), c.dir, stdout, &stderr
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return r, err
	}
	var watcher sync.WaitGroup
	if watch {
		watcher.Go(func() { r.memory = watchMemory(cmd.Process) })
	}
	err = cmd.Wait()
	r.wall, r.cpu = time.Since(start).Seconds(), (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
	watcher.Wait()
	if err == nil && c.selfTimed {
		_, err = fmt.Sscan(stderr.String(), &r.wall)
	}
	if err != nil {
		return r, fmt.Errorf("%w: %s", err, bytes.TrimSpace(stderr.Bytes()))
	}
	r.answer, err = os.ReadFile(stdout.Name())
	return r, err
}

// watchMemory samples a process and its descendants until it ends. The peak
// that wait reports will not do: it is of one process, mapped input included.
func watchMemory(process *os.Process) (peak int64) {
	for start := time.Now(); process.Signal(syscall.Signal(0)) == nil; {
		peak = max(peak, treeMemory(strconv.Itoa(process.Pid)))
		// Samples thin out, so that the time of a long run can be used as it is.
		time.Sleep(min(2*time.Millisecond+time.Since(start)/10, 40*time.Millisecond))
	}
	return peak
}

var unmapped = regexp.MustCompile(`Rss(?:Anon|Shmem):\s*(\d+)`)

// treeMemory ignores errors: a process may end at any moment, and then uses nothing.
func treeMemory(pid string) (total int64) {
	status, _ := os.ReadFile(filepath.Join("/proc", pid, "status"))
	for _, match := range unmapped.FindAllSubmatch(status, -1) {
		kib, _ := strconv.ParseInt(string(match[1]), 10, 64)
		total += kib << 10
	}
	lists, _ := filepath.Glob(filepath.Join("/proc", pid, "task/*/children"))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			total += treeMemory(child)
		}
	}
	return total
}
