package spill

import (
	"sync"

	"github.com/rowfold/rowfold/internal/grow"
)

// buffers hold a sorter's pages in memory, up to a limit. Fresh memory costs page faults,
// so it is taken in large pieces, and a merge writes to the pages that it has read.
type buffers struct {
	size int   // of each: enough for a page, unless its last record is long
	most int64 // bytes

	mutex  sync.Mutex
	held   int64
	free   [][]byte
	unused []byte // the rest of the last large piece
}

// keep returns a copy of a page, or nil if there is no room for it.
func (b *buffers) keep(page []byte) []byte {
	if buffer := b.take(len(page)); buffer != nil {
		return append(buffer, page...)
	}
	return nil
}

// take returns an empty buffer for so many bytes, or nil.
func (b *buffers) take(length int) (buffer []byte) {
	const largestPiece = 16 << 20
	b.mutex.Lock()
	defer b.mutex.Unlock()
	switch last := len(b.free) - 1; {
	case length > b.size:
		return b.allocate(length)[:0]
	case last >= 0:
		buffer, b.free = b.free[last], b.free[:last]
		return buffer
	case len(b.unused) == 0:
		piece := min(b.held, largestPiece, (b.most-b.held)/4)
		if b.unused = b.allocate(max(int(piece)/b.size, 1) * b.size); b.unused == nil {
			return nil
		}
	}
	buffer, b.unused = b.unused[:0:b.size], b.unused[b.size:]
	return buffer
}

// allocate returns fresh memory, or nil if that would pass the limit.
func (b *buffers) allocate(size int) []byte {
	if b.held+int64(size) > b.most {
		return nil
	}
	b.held += int64(size)
	return grow.Exactly(size)
}

// release takes back a page that keep returned, and that nobody will read again.
func (b *buffers) release(page []byte) {
	if cap(page) == b.size {
		b.mutex.Lock()
		defer b.mutex.Unlock()
		b.free = append(b.free, page[:0])
	}
}
