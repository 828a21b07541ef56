package spill

import (
	"bytes"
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
	buffer, ok := b.take(len(page))
	switch {
	case !ok:
		return nil
	case buffer == nil:
		return bytes.Clone(page)
	}
	return append(buffer, page...)
}

// take finds room for so many bytes. It returns no buffer if theirs would be too small, or mostly wasted.
func (b *buffers) take(length int) (buffer []byte, ok bool) {
	const largestPiece = 16 << 20
	b.mutex.Lock()
	defer b.mutex.Unlock()
	suits := length <= b.size && length >= b.size/2
	if last := len(b.free) - 1; suits && last >= 0 {
		buffer, b.free = b.free[last], b.free[:last]
		return buffer, true
	}
	if suits && len(b.unused) < b.size {
		count := max(min(b.held, largestPiece, b.most-b.held)/int64(b.size), 1)
		if length = int(count) * b.size; b.held+int64(length) > b.most {
			return nil, false
		}
		b.unused, b.held = grow.Room([]byte(nil), length)[:length], b.held+int64(length)
	}
	if suits {
		buffer, b.unused = b.unused[:0:b.size], b.unused[b.size:]
		return buffer, true
	}
	if ok = b.held+int64(length) <= b.most; ok {
		b.held += int64(length)
	}
	return nil, ok
}

// release takes back a page that keep returned, and that nobody will read again.
func (b *buffers) release(page []byte) {
	if cap(page) == b.size {
		b.mutex.Lock()
		defer b.mutex.Unlock()
		b.free = append(b.free, page[:0])
	}
}
