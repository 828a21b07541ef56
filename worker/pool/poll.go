package pool

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// A pollWaiter waits in Go's poller until a pipe can be read.
//
// While a thread is blocked in the kernel, the runtime checks on it with dozens of
// timer wake-ups, and each takes a core from a worker. The poller has none, but is
// slower to wake, and no thread may check it while another goroutine is busy with a
// large reply. So it is used only for long tasks with small replies.
type pollWaiter struct {
	pipe   *os.File
	polled *os.File // the same pipe, once the poller knows it
	wanted bool
}

// expect assumes that the next task will be like the last.
func (d *pollWaiter) expect(took time.Duration, replySize int) {
	d.wanted = took > 2*time.Millisecond && replySize < 1<<20
}

// wait may return early for any reason: the read that follows waits too.
func (d *pollWaiter) wait() {
	if !d.wanted || d.polled == nil && !d.register() {
		return
	}
	if conn, err := d.polled.SyscallConn(); err == nil {
		_ = conn.Read(func(fd uintptr) bool {
			ready, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 0)
			return ready > 0 || err != nil
		})
	}
}

// register leaves the pipe in blocking mode, since the poller checks the mode only when it is given a file.
func (d *pollWaiter) register() bool {
	conn, err := d.pipe.SyscallConn()
	if err != nil {
		return false
	}
	_ = conn.Control(func(pipe uintptr) { // unlike Fd, it holds off a kill that would close the pipe
		if fd, err := unix.FcntlInt(pipe, unix.F_DUPFD_CLOEXEC, 0); err == nil {
			_ = unix.SetNonblock(fd, true)
			d.polled = os.NewFile(uintptr(fd), "pipe")
			_ = unix.SetNonblock(fd, false)
		}
	})
	return d.polled != nil
}
