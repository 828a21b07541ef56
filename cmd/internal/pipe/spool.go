package pipe

import (
	"io"
	"os"
	"sync"
	"sync/atomic"

	"github.com/rowfold/rowfold/internal/osfile"
)

const (
	chunkSize = 64 << 10
	maxHeld   = 32 << 20 // by all the spools of a run
)

var chunks = sync.Pool{New: func() any { return new([chunkSize]byte) }}

// A budget counts the memory that a run's spools hold.
type budget struct{ held atomic.Int64 }

// take returns an empty chunk, or nil if no more memory may be used.
func (b *budget) take() []byte {
	if b.held.Add(chunkSize) > maxHeld {
		b.held.Add(-chunkSize)
		return nil
	}
	return chunks.Get().(*[chunkSize]byte)[:0]
}

func (b *budget) release(chunk []byte) {
	chunks.Put((*[chunkSize]byte)(chunk[:chunkSize]))
	b.held.Add(-chunkSize)
}

// A spool holds an attempt's output until its turn: in memory while the budget
// lasts, and the rest in a temporary file.
type spool struct {
	memory *budget
	chunks [][]byte
	file   *os.File
	size   int64
}

func (s *spool) Write(p []byte) (written int, err error) {
	for written < len(p) && err == nil {
		var n int
		switch last := len(s.chunks) - 1; {
		case s.file != nil:
			n, err = s.file.Write(p[written:])
		case last >= 0 && len(s.chunks[last]) < chunkSize:
			n = min(len(p)-written, chunkSize-len(s.chunks[last]))
			s.chunks[last] = append(s.chunks[last], p[written:written+n]...)
		default:
			err = s.grow()
		}
		written += n
	}
	s.size += int64(written)
	return written, err
}

func (s *spool) grow() (err error) {
	if chunk := s.memory.take(); chunk != nil {
		s.chunks = append(s.chunks, chunk)
		return nil
	}
	s.file, err = osfile.Temp("")
	return err
}

func (s *spool) copyTo(w io.Writer) error {
	for _, chunk := range s.chunks {
		if _, err := w.Write(chunk); err != nil {
			return err
		}
	}
	if s.file == nil {
		return nil
	}
	if _, err := s.file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	_, err := io.Copy(w, s.file)
	return err
}

func (s *spool) reset() {
	for _, chunk := range s.chunks {
		s.memory.release(chunk)
	}
	if s.file != nil {
		s.file.Close()
	}
	*s = spool{memory: s.memory}
}
