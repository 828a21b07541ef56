package pool

import (
	"errors"
	"os"
	"sync"
	"syscall"
)

const tailSize = 64 << 10

// A tail drains a child's standard error, so that it never blocks, and keeps the end.
type tail struct {
	pipe *os.File
	raw  syscall.RawConn

	mu   sync.Mutex // held from each read until its bytes are in text
	text []byte
}

// newTail also returns the end for the child to write to.
func newTail() (*tail, *os.File, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	raw, _ := r.SyscallConn() // fails only for a nil file
	return &tail{pipe: r, raw: raw}, w, nil
}

// follow reads until either end of the pipe is closed.
func (t *tail) follow() {
	_ = t.raw.Read(func(fd uintptr) bool {
		for {
			if n, err := t.readSome(fd); n <= 0 {
				return !errors.Is(err, syscall.EAGAIN)
			}
		}
	})
}

// take returns what has been written since the last take. It does not wait for
// the end of the pipe, which a daemon that the child left may hold for ever.
func (t *tail) take() []byte {
	_ = t.raw.Control(func(fd uintptr) {
		for backlog := 16 * tailSize; backlog > 0; { // no pipe holds more
			n, _ := t.readSome(fd)
			if n <= 0 {
				return
			}
			backlog -= n
		}
	})
	t.mu.Lock()
	defer t.mu.Unlock()
	text := t.text[max(0, len(t.text)-tailSize):]
	t.text = nil
	return text
}

// readSome never blocks.
func (t *tail) readSome(fd uintptr) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	var buf [2048]byte
	n, err := syscall.Read(int(fd), buf[:])
	if len(t.text) > 2*tailSize {
		t.text = append(t.text[:0], t.text[len(t.text)-tailSize:]...)
	}
	t.text = append(t.text, buf[:max(n, 0)]...)
	return n, err
}
