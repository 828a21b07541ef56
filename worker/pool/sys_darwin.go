package pool

import (
	"hash/crc32"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

func runningBinary() (string, error) { return os.Executable() }

// becomeWorker has a worker that is busy, and so not reading its socket, notice its parent's death.
func becomeWorker() {
	parent := os.Getppid()
	go func() {
		for os.Getppid() == parent {
			time.Sleep(100 * time.Millisecond)
		}
		os.Exit(1)
	}()
}

func sessionAttr() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// An orphanKiller does nothing here: the kernel cannot be asked to kill a child when its parent dies.
type orphanKiller struct{}

func newOrphanKiller() (orphanKiller, error) { return orphanKiller{}, nil }
func (orphanKiller) setTarget(int)           {}
func (orphanKiller) close()                  {}

func blockingPipe() (r, w *os.File, err error) {
	return privatePair(func() (fds [2]int, err error) {
		err = unix.Pipe(fds[:])
		return fds, err
	})
}

func blockingSocketPair() (a, b *os.File, err error) {
	return privatePair(func() ([2]int, error) { return unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0) })
}

// privatePair opens two descriptors that no child inherits by accident.
func privatePair(open func() ([2]int, error)) (a, b *os.File, err error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fds, err := open()
	if err == nil {
		unix.CloseOnExec(fds[0])
		unix.CloseOnExec(fds[1])
	}
	return filePair(fds, err)
}

// sessionActivity returns a number that changes when any process of the
// session leader's group starts, ends or uses the processor.
func sessionActivity(session int) uint64 {
	// Without cgo, ps is the one stable way to another process's times. It fails for an empty group.
	times, _ := exec.Command("/bin/ps", "-o", "pid=", "-o", "time=", "-g", strconv.Itoa(session)).Output()
	return uint64(crc32.ChecksumIEEE(times))
}

// loosenTimers does nothing: the system has no timer slack.
func loosenTimers() (restore func()) { return func() {} }
