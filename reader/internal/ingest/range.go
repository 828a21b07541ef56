package ingest

import (
	"bytes"
	"errors"
	"fmt"
	"sync"

	"github.com/rowfold/rowfold/internal/source"
)

// A Range is a run of whole lines, held in a file that a worker can map.
type Range struct {
	source.Extent
	in *Input

	// The rest is for ranges of streams, and mu and block for fetched ones too.
	mu            sync.Mutex
	block         *block // nil once released
	previous      *Range // nil once counted
	counted       bool
	before, after int64 // newlines before Start and before End
}

// String names the range in messages.
func (r *Range) String() string { return fmt.Sprintf("%s, bytes %d to %d", r.in.Name, r.Start, r.End) }

// Line returns the line, from 1, that an offset in the input is on. For a stream that is
// longer than its head, the offset must be within the range, and the range not yet released.
func (r *Range) Line(offset int64) (int64, error) {
	if head, whole := r.in.Head(); whole { // the input may be closed by now
		return int64(bytes.Count(head[:min(max(offset, 0), int64(len(head)))], newline)) + 1, nil
	}
	if !r.in.Streamed {
		line, err := r.in.lineAt(offset)
		return line, named(r.in.Name, err)
	}
	r.count()
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.block == nil || offset < r.Start || offset > r.End {
		return 0, fmt.Errorf("%s: byte %d is no longer at hand", r.in.Name, offset)
	}
	return r.before + int64(bytes.Count(r.block.text()[:offset-r.Start], newline)) + 1, nil
}

// count returns the number of newlines in a stream up to the end of r. It is put
// off until a range is released, to spare the goroutine that unpacks the stream.
func (r *Range) count() int64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.counted {
		if r.previous != nil {
			r.before = r.previous.count()
		}
		r.after = r.before + int64(bytes.Count(r.block.text(), newline))
		r.previous, r.counted = nil, true
	}
	return r.after
}

// Release says that no worker will read the range again. Any goroutine may call
// it, in any order, and more than once.
func (r *Range) Release() {
	if r.in.Streamed {
		r.count()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.block != nil {
		r.in.blocks.put(r.block)
		r.block = nil
	}
}

// Map calls use with the bytes of the range's window. A remote range must have been fetched.
func (r *Range) Map(use func(text []byte) error) error {
	switch {
	case r.block != nil:
		return use(r.block.text())
	case r.in.Streamed || r.in.Remote(): // its File may hold another range by now
		return errors.New("the range has been released")
	case r.File != nil:
		return Map(r.File, r.Window, use)
	}
	return use(r.in.disk.memory[r.Window.Offset:][:r.Window.Reach])
}
