// Package fdtable enlarges the process's table of file descriptors ahead of need.
//
// Linux doubles the table whenever it is full. In a process with threads each doubling waits for
// every processor, for 5 to 20 ms, and so does each thread that wants a descriptor meanwhile.
package fdtable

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

// Expect says that about so many descriptors will soon be open. If they
// would not fit, it has the table grown in one step, in the background.
func Expect(descriptors int) {
	if runtime.GOOS == "linux" && descriptors > firstRoom {
		once.Do(func() { go grow() })
	}
}

// grow ignores errors, which cost only speed.
func grow() {
	var limit unix.Rlimit
	_ = unix.Getrlimit(unix.RLIMIT_NOFILE, &limit)
	if highest := int(min(limit.Cur, ample)) - 1; highest > firstRoom {
		if fd, err := unix.FcntlInt(uintptr(unix.Stderr), unix.F_DUPFD_CLOEXEC, highest); err == nil {
			_ = unix.Close(fd)
		}
	}
}
