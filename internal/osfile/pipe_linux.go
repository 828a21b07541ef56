package osfile

import (
	"os"

	"golang.org/x/sys/unix"
)

// WidenPipe lets a pipe hold size bytes, which saves context switches. A refusal costs only speed.
func WidenPipe(pipe *os.File, size int) {
	if conn, err := pipe.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, size) })
	}
}
