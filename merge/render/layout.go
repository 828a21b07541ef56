package render

import (
	"io"
	"runtime"
	"sync"
)

// A layout is a format fitted to one table.
type layout struct {
	head func(b *buffer)
	row  func(b *buffer, row int) // called from several goroutines, each with its own buffer
	tail string
}

// A buffer is one goroutine's memory, reused from chunk to chunk.
type buffer struct {
	out     []byte
	scratch []byte // one cell, while it is examined
	notUTF8 bool
	marked  bool
	_       [64]byte // keeps two goroutines' buffers out of one cache line
}

func (b *buffer) add(text string) { b.out = append(b.out, text...) }

func (b *buffer) repeat(text string, n int) {
	for range n {
		b.add(text)
	}
}

func (b *buffer) pad(n int) {
	const spaces = "                                "
	for ; n > 0; n -= len(spaces) {
		b.add(spaces[:min(n, len(spaces))])
	}
}

func (l layout) write(w io.Writer, rows int) (Notes, error) {
	var notes Notes
	err := inChunks(rows, func(b *buffer, from, to int) {
		b.out = b.out[:0]
		if from == 0 {
			l.head(b)
		}
		for row := from; row < to; row++ {
			l.row(b, row)
		}
		if to == rows {
			b.add(l.tail)
		}
	}, func(b *buffer) error {
		notes = Notes{NotUTF8: notes.NotUTF8 || b.notUTF8, Marked: notes.Marked || b.marked}
		_, err := w.Write(b.out)
		return err
	})
	return notes, err
}

// chunkRows makes a chunk of usual rows large enough to be worth a system call
// and small enough to stay in the cache until it is written.
const chunkRows = 4096

// inChunks calls prepare on chunks of rows in parallel, and deliver on each
// chunk in order, one at a time, until deliver fails. Each goroutine reuses one
// State. No rows at all make one empty chunk.
func inChunks[State any](rows int, prepare func(s *State, from, to int), deliver func(*State) error) error {
	if rows <= chunkRows {
		var state State
		prepare(&state, 0, rows)
		return deliver(&state)
	}

	// The goroutines sit in a ring, take chunks in rotation, and pass round the turn to deliver.
	turns := make([]chan struct{}, min(runtime.GOMAXPROCS(0), (rows+chunkRows-1)/chunkRows))
	for i := range turns {
		turns[i] = make(chan struct{}, 1)
	}
	turns[0] <- struct{}{}
	var err error // belongs to whoever has the turn
	var ring sync.WaitGroup
	for i := range turns {
		ring.Go(func() {
			var state State
			for from, ok := i*chunkRows, true; ok && from < rows; from += len(turns) * chunkRows {
				prepare(&state, from, min(from+chunkRows, rows))
				<-turns[i]
				if err == nil {
					err = deliver(&state)
				}
				ok = err == nil
				turns[(i+1)%len(turns)] <- struct{}{}
			}
		})
	}
	ring.Wait()
	return err
}
