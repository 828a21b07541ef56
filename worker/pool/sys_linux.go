package pool

import (
	"bytes"
	"hash/crc32"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// runningBinary names this very program, even after its file has been replaced.
func runningBinary() (string, error) { return "/proc/self/exe", nil } //nolint:unparam // it can fail on other systems

// becomeWorker gives the process its name back: top would call it "exe". The handler's thread gets Linux's usual timers back too.
func becomeWorker() {
	setTimerSlack(50 * time.Microsecond)
	_ = os.WriteFile("/proc/self/comm", []byte(filepath.Base(os.Args[0])), 0)
}

// sessionAttr asks for a session rather than a mere group. A Ctrl-Z that lands
// between fork and exec would stop a group for good, but a new session discards it.
// Pdeathsig covers the moment until the orphanKiller has its target.
func sessionAttr() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
}

// An orphanKiller has the kernel kill a process or a whole group when the parent dies.
// Pdeathsig cannot: it reaches no grandchild, and follows a thread.
//
// It is a pipe whose ends both stay in the parent, each set to send SIGKILL in
// place of SIGIO. When the kernel closes either, the other sends its signal.
type orphanKiller []int

func newOrphanKiller() (orphanKiller, error) {
	t := make(orphanKiller, 2)
	if err := unix.Pipe2(t, unix.O_CLOEXEC); err != nil {
		return nil, err
	}
	return t, nil
}

// setTarget names the pid to kill, or the group if target is negative.
func (t orphanKiller) setTarget(target int) {
	for _, fd := range t {
		// These fail only if the target is already gone.
		_, _ = unix.FcntlInt(uintptr(fd), unix.F_SETOWN, target)
		_, _ = unix.FcntlInt(uintptr(fd), unix.F_SETSIG, int(unix.SIGKILL))
		_, _ = unix.FcntlInt(uintptr(fd), unix.F_SETFL, unix.O_ASYNC)
	}
}

func (t orphanKiller) close() {
	for _, fd := range t {
		_ = unix.Close(fd)
	}
}

func blockingPipe() (r, w *os.File, err error) {
	var fds [2]int
	err = unix.Pipe2(fds[:], unix.O_CLOEXEC)
	return filePair(fds, err)
}

func blockingSocketPair() (a, b *os.File, err error) {
	return filePair(unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0))
}

// sessionActivity returns a number that changes when any process of the
// session starts, ends, reads, writes or uses the processor.
func sessionActivity(session int) (digest uint64) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if sid, _ := unix.Getsid(pid); sid != session {
			continue
		}
		// A process that has just ended, or is another user's, reads as empty.
		traffic, _ := os.ReadFile("/proc/" + entry.Name() + "/io")
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		// After the name come the state, six ids and flags, four counts of faults and four of time.
		if fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(fields) >= 15 {
			traffic = append(traffic, bytes.Join(fields[7:15], []byte{' '})...)
		}
		digest += uint64(pid) + uint64(crc32.ChecksumIEEE(traffic))
	}
	return digest
}

// Whenever Go's runtime finds a goroutine blocked in a system call, its monitor thread starts over
// with some sixty short sleeps, which cost more than a round trip to a worker does.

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
