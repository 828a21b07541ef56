package pipe

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"

	"github.com/rowfold/rowfold/reader"
)

// send splices the file's own pages into the pipe, so that the only copy made is the
// command's read.
func send(pipe, from *os.File, offset, length int64) error {
	conn, err := pipe.SyscallConn()
	if err != nil {
		return err
	}
	source, end := int(from.Fd()), offset+length
	waitErr := conn.Write(func(fd uintptr) (done bool) {
		for offset < end {
			var n int64
			n, err = unix.Splice(source, &offset, int(fd), nil, int(end-offset), unix.SPLICE_F_NONBLOCK)
			if err == nil && n == 0 {
				err = reader.ErrChanged
			}
			if err != nil && !errors.Is(err, unix.EINTR) {
				return !errors.Is(err, unix.EAGAIN)
			}
		}
		return true
	})
	switch {
	case waitErr != nil:
		return waitErr
	case errors.Is(err, unix.EINVAL): // this file system cannot splice
		return copyRange(pipe, from, offset, end-offset)
	}
	return err
}
