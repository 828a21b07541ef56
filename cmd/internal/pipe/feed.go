package pipe

import (
	"errors"
	"io"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/rowfold/rowfold/internal/osfile"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/reader"
)

// pipeSize divides among the workers a quarter of what Linux lets one user's pipes hold.
func pipeSize(workers int) int { return min(1<<20, max(64<<10, 16<<20/workers)) }

// A feed is the pipe that carries a range to one command.
type feed struct {
	header            []byte
	part              *source.Extent
	writeEnd, readEnd *os.File

	sending sync.WaitGroup
	err     error
}

func newFeed(header []byte, part *source.Extent, size int) (f *feed, err error) {
	f = &feed{header: header, part: part}
	if f.readEnd, f.writeEnd, err = os.Pipe(); err != nil {
		return nil, err
	}
	osfile.WidenPipe(f.readEnd, size)
	return f, nil
}

// start is called once the command has its end of the pipe.
func (f *feed) start() {
	f.readEnd.Close()
	f.sending.Go(func() {
		defer f.writeEnd.Close()
		if _, f.err = f.writeEnd.Write(f.header); f.err == nil {
			f.err = send(f.writeEnd, f.part.File, f.part.Window.Offset, f.part.Window.Length)
		}
	})
}

// stop is called once the command has ended. It need not have read everything.
func (f *feed) stop() error {
	_ = f.writeEnd.SetWriteDeadline(time.Now()) // fails only if all was sent
	f.sending.Wait()
	f.writeEnd.Close()
	f.readEnd.Close()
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
