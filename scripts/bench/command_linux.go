package main

import (
	"context"
	"errors"
	"fmt"
	"os"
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

// awaitOrphans waits until no child is left, and returns their CPU time.
func awaitOrphans() (cpu time.Duration) {
	for {
		var orphan unix.Rusage
		if _, err := unix.Wait4(-1, nil, 0, &orphan); errors.Is(err, unix.ECHILD) {
			return cpu
		}
		cpu += time.Duration(orphan.Utime.Nano() + orphan.Stime.Nano())
	}
}

// watchMemory samples a process and its descendants until ctx ends. The peak
// that wait reports will not do: it is of one process, mapped input included.
func watchMemory(ctx context.Context, pid int) (peak int64) {
	for start := time.Now(); ctx.Err() == nil; {
		peak = max(peak, treeMemory(strconv.Itoa(pid)))
		// Samples thin out, so that the time of a long run can be used as it is.
		time.Sleep(min(2*time.Millisecond+time.Since(start)/10, 40*time.Millisecond))
	}
	return peak
}

// treeMemory ignores errors: a process may end at any moment, and then uses nothing.
func treeMemory(pid string) (total int64) {
	status, _ := os.ReadFile(filepath.Join("/proc", pid, "status"))
	for line := range strings.Lines(string(status)) {
		if name, size, _ := strings.Cut(line, ":"); name == "RssAnon" || name == "RssShmem" {
			var kib int64
			_, _ = fmt.Sscan(size, &kib)
			total += kib << 10
		}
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
