package pool

import (
	"io"
	"os"
	"runtime"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Whenever Go's runtime finds a goroutine blocked in a system call, its monitor thread starts over
// with some sixty short sleeps, which cost more than a round trip does. So between two tasks a
// child makes its calls raw, where the runtime takes them for computing, and preempts them likewise.

// loosenTimers lets the sleeps of a child that this goroutine starts run a little long, until
// restore is called. Its monitor thread inherits that, and so wakes far less often in its first moments.
func loosenTimers() (restore func()) {
	runtime.LockOSThread()
	usual, _ := unix.PrctlRetInt(unix.PR_GET_TIMERSLACK, 0, 0, 0, 0)
	setTimerSlack(2 * time.Millisecond)
	return func() {
		setTimerSlack(time.Duration(usual))
		runtime.UnlockOSThread()
	}
}

// setTimerSlack is for the calling thread. Refusal costs only speed.
func setTimerSlack(slack time.Duration) {
	_ = unix.Prctl(unix.PR_SET_TIMERSLACK, uintptr(slack), 0, 0, 0)
}

// awaitTask waits a little while for the socket to be readable. The read that follows waits too.
func awaitTask() {
	const longest, step = 250 * time.Millisecond, 10 * time.Millisecond
	for start := time.Now(); time.Since(start) < longest; {
		socket, timeout := unix.PollFd{Fd: taskFD, Events: unix.POLLIN}, unix.NsecToTimespec(int64(step))
		ready, _, errno := unix.RawSyscall6(unix.SYS_PPOLL, uintptr(unsafe.Pointer(&socket)), 1, uintptr(unsafe.Pointer(&timeout)), 0, 0, 0)
		if ready != 0 && errno != unix.EINTR {
			return
		}
	}
}

// A replyPipe writes a small frame raw. That cannot block for long, as the parent is reading.
type replyPipe struct{ file *os.File }

func newReplyPipe() io.Writer { return replyPipe{os.NewFile(replyFD, "replies")} }

func (w replyPipe) Write(p []byte) (int, error) {
	if len(p) > 0 && len(p) < smallFrame {
		if n, _, errno := unix.RawSyscall(unix.SYS_WRITE, replyFD, uintptr(unsafe.Pointer(&p[0])), uintptr(len(p))); errno == 0 {
			if int(n) == len(p) {
				return len(p), nil
			}
			rest, err := w.file.Write(p[n:])
			return int(n) + rest, err
		}
	}
	return w.file.Write(p)
}
