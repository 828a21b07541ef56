package ingest

import (
	"errors"
	"io"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// maxPipeDelay is how long lines that have come through a pipe wait for more.
const maxPipeDelay = 200 * time.Millisecond

// errPaused says that a pipe has kept some text waiting for too long. It may be read again.
var errPaused = errors.New("the pipe has paused")

// readable waits until a pipe can be read, and says whether that was by the deadline.
// Any error is left for the read to find.
func readable(pipe *os.File, deadline time.Time) bool {
	ready := true
	if conn, err := pipe.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) {
			for {
				wait := max(time.Until(deadline).Milliseconds(), 0)
				n, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, int(wait))
				if !errors.Is(err, unix.EINTR) {
					ready = n != 0
					return
				}
			}
		})
	}
	return ready
}

// A pauseTimer tells when text from a pipe has waited long enough.
type pauseTimer struct {
	pipe *os.File  // nil if the input is not one
	due  time.Time // zero while no text waits
}

// start notes that some text waits, unless some already does.
func (t *pauseTimer) start() {
	if t.pipe != nil && t.due.IsZero() {
		t.due = time.Now().Add(maxPipeDelay)
	}
}

// expired waits for the pipe, and says whether the waiting text should go on without more.
func (t *pauseTimer) expired() bool {
	if t.due.IsZero() || readable(t.pipe, t.due) {
		return false
	}
	t.due = time.Time{}
	return true
}

// A headWatcher shows what has come of a head whenever the pipe pauses before it is full.
type headWatcher struct {
	io.Reader
	timer  pauseTimer
	seen   []byte
	paused func(start []byte) error // nil once the head is full
}

func (w *headWatcher) Read(p []byte) (int, error) {
	if w.paused == nil {
		return w.Reader.Read(p)
	}
	if w.timer.expired() {
		if err := w.paused(w.seen); err != nil {
			return 0, pausedError{err}
		}
	}
	n, err := w.Reader.Read(p)
	w.seen = append(w.seen, p[:n]...)
	w.timer.start()
	return n, err
}

// A pausedError comes from [Source.Paused], and is passed on as it is.
type pausedError struct{ error }
