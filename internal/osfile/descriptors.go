// Package osfile holds the few things that several packages ask of the system and package os lacks.
package osfile

import (
	"runtime"
	"sync"

	"golang.org/x/sys/unix"
)

const (
	firstRoom = 48   // of the 64 that a process starts with
	ample     = 4096 // takes 32 KiB
)

var once sync.Once

// Limit returns how many files the process may have open, or 0 if that is unknown.
func Limit() int {
	var limit unix.Rlimit
	_ = unix.Getrlimit(unix.RLIMIT_NOFILE, &limit)
	return int(min(limit.Cur, 1<<20))
}

// Expect says that about so many descriptors will soon be open. If they would not fit in the
// process's table, it is grown in one step, in the background. Linux would double it each time it
// is full, and each doubling stalls every thread that wants a descriptor for 5 to 20 ms.
func Expect(descriptors int) {
	if runtime.GOOS == "linux" && descriptors > firstRoom {
		once.Do(func() { go grow() })
	}
}

// grow ignores errors, which cost only speed.
func grow() {
	if highest := min(Limit(), ample) - 1; highest > firstRoom {
		if fd, err := unix.FcntlInt(uintptr(unix.Stderr), unix.F_DUPFD_CLOEXEC, highest); err == nil {
			_ = unix.Close(fd)
		}
	}
}
