package pipe

import (
	"errors"
	"io"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/rowfold/rowfold/reader"
)

// pipeSize shares out a quarter of what Linux lets one user's pipes hold.
func pipeSize(workers int) int { return min(1<<20, max(64<<10, 16<<20/workers)) }

// A feed is the pipe that carries a range to one command.
type feed struct {
	header       []byte
	part         *reader.Range
	ours, theirs *os.File

	sending sync.WaitGroup
	err     error
}

func newFeed(header []byte, part *reader.Range, size int) (f *feed, err error) {
	f = &feed{header: header, part: part}
	if f.theirs, f.ours, err = os.Pipe(); err != nil {
		return nil, err
	}
	widen(f.theirs, size)
	return f, nil
}

// start is called once the command has its end of the pipe.
func (f *feed) start() {
	f.theirs.Close()
	f.sending.Go(func() {
		defer f.ours.Close()
		if _, f.err = f.ours.Write(f.header); f.err == nil {
			f.err = send(f.ours, f.part.File, f.part.Window.Offset, f.part.Window.Length)
		}
	})
}

// stop is called once the command has ended. It need not have read everything.
func (f *feed) stop() error {
	_ = f.ours.SetWriteDeadline(time.Now()) // fails only if all was sent
	f.sending.Wait()
	f.ours.Close()
	f.theirs.Close()
	if errors.Is(f.err, syscall.EPIPE) || errors.Is(f.err, os.ErrDeadlineExceeded) {
		return nil
	}
	return f.err
}

// copyRange is the portable way to send part of a file.
func copyRange(pipe, from *os.File, offset, length int64) error {
	_, err := io.CopyN(pipe, io.NewSectionReader(from, offset, length), length)
	if errors.Is(err, io.EOF) {
		return reader.ErrChanged
	}
	return err
}
