package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// adoptOrphans makes this process the parent of any that a command leaves
// behind. The C entry exits while its workers are still unmapping the file;
// the clock runs until they are gone, as it does for rowfold's.
func adoptOrphans() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// await waits for a command and for every process that it started.
func await(cmd *exec.Cmd, start time.Time) (usage, error) {
	// Until it is reaped, a process's own CPU time can be told from its children's.
	pid := cmd.Process.Pid
	var info unix.Siginfo
	var own unix.Timespec
	exitErr := unix.Waitid(unix.P_PID, pid, &info, unix.WEXITED|unix.WNOWAIT, nil)
	u := usage{Exit: time.Since(start).Seconds()}
	err := errors.Join(exitErr, unix.ClockGettime(cpuClock(pid), &own), cmd.Wait())
	u.ParentCPU = time.Duration(own.Nano()).Seconds()
	u.CPU = (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()

	for {
		var orphan unix.Rusage
		if _, err := unix.Wait4(-1, nil, 0, &orphan); errors.Is(err, unix.ECHILD) {
			break
		}
		u.CPU += time.Duration(orphan.Utime.Nano() + orphan.Stime.Nano()).Seconds()
	}
	u.Wall = time.Since(start).Seconds()
	return u, err
}

// cpuClock is clock_getcpuclockid(3): the clock of all a process's threads.
func cpuClock(pid int) int32 { return int32(^pid<<3 | 2) }

// watchMemory samples a process and its descendants until ctx ends. The peak
// that wait reports will not do: it starts from the size of this process.
func watchMemory(ctx context.Context, pid int) memory {
	var peak memory
	for start := time.Now(); ctx.Err() == nil; {
		now := treeMemory(strconv.Itoa(pid))
		peak = memory{max(peak.Largest, now.Largest), max(peak.Summed, now.Summed)}
		// Samples thin out, so that the time of a long run can be used as it is.
		time.Sleep(min(2*time.Millisecond+time.Since(start)/10, 40*time.Millisecond))
	}
	return peak
}

// treeMemory ignores errors: a process may end at any moment, and then uses nothing.
func treeMemory(pid string) memory {
	var m memory
	status, _ := os.ReadFile(filepath.Join("/proc", pid, "status"))
	for line := range strings.Lines(string(status)) {
		var kib int64
		switch name, size, _ := strings.Cut(line, ":"); name {
		case "VmHWM":
			_, _ = fmt.Sscan(size, &kib)
			m.Largest = kib << 10
		case "RssAnon", "RssShmem":
			_, _ = fmt.Sscan(size, &kib)
			m.Summed += kib << 10
		}
	}
	lists, _ := filepath.Glob(filepath.Join("/proc", pid, "task/*/children"))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			below := treeMemory(child)
			m = memory{max(m.Largest, below.Largest), m.Summed + below.Summed}
		}
	}
	return m
}

// evict drops a file from the page cache.
func evict(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(unix.Fadvise(int(file.Fd()), 0, 0, unix.FADV_DONTNEED), file.Close())
}
