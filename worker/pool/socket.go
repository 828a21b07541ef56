package pool

import (
	"cmp"
	"errors"
	"io"
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// A socketWriter writes to a Unix socket, and can attach an open file to the bytes.
type socketWriter struct {
	socket *os.File
	attach *os.File // goes with the next write
}

func (w *socketWriter) Write(p []byte) (sent int, err error) {
	if w.attach != nil {
		if sent, err = w.sendFile(p); err != nil || sent == len(p) {
			return sent, err
		}
	}
	n, err := w.socket.Write(p[sent:])
	return sent + n, err
}

func (w *socketWriter) sendFile(p []byte) (sent int, err error) {
	file := w.attach
	w.attach = nil
	defer runtime.KeepAlive(file)
	socket, err := w.socket.SyscallConn()
	if err != nil {
		return 0, err
	}
	closed := socket.Control(func(fd uintptr) {
		for err = unix.EINTR; errors.Is(err, unix.EINTR); {
			sent, err = unix.SendmsgN(int(fd), p, unix.UnixRights(int(file.Fd())), nil, 0)
		}
	})
	if closed != nil {
		closed = os.ErrClosed
	}
	return sent, cmp.Or(closed, err)
}

// A socketReader reads a Unix socket, and keeps the file that came with the bytes.
type socketReader struct {
	fd       int
	control  [32]byte // room for one descriptor
	attached *os.File
}

func (r *socketReader) Read(p []byte) (int, error) {
	n, controlSize, flags, _, err := unix.Recvmsg(r.fd, p[:min(len(p), 1<<30)], r.control[:], 0)
	switch {
	case errors.Is(err, unix.EINTR):
		return r.Read(p)
	case err != nil:
		return 0, err
	case flags&unix.MSG_CTRUNC != 0:
		return 0, errors.New("the task's file did not arrive: too many open files")
	case n == 0:
		return 0, io.EOF
	case controlSize == 0:
		return n, nil
	}
	header, data, _, err := unix.ParseOneSocketControlMessage(r.control[:controlSize])
	if err != nil {
		return 0, err
	}
	fds, err := unix.ParseUnixRights(&unix.SocketControlMessage{Header: header, Data: data})
	if err != nil {
		return 0, err
	}
	unix.CloseOnExec(fds[0])
	r.attached = os.NewFile(uintptr(fds[0]), "task file")
	return n, nil
}
