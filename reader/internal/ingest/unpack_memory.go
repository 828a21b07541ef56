package ingest

import (
	"fmt"
	"sync"

	"github.com/dustin/go-humanize"
)

// An unpackMemory is the memory of a whole run, of which unpacking may take a share.
type unpackMemory int64

const (
	unpackShare = 4 // a quarter

	// defaultUnpackLimit is also the default limit of the zstd command.
	defaultUnpackLimit = 128 << 20
	// leastUnpackLimit is the window of zstd -19, and of xz as it comes.
	leastUnpackLimit = 8 << 20
)

// limit is what all the inputs together may take for their windows and chunks.
func (m unpackMemory) limit() int64 {
	if m <= 0 {
		return defaultUnpackLimit
	}
	return max(int64(m)/unpackShare, leastUnpackLimit)
}

// A windowError reports a member that needs more history than the limit allows.
type windowError struct{ window int64 } // 0 if it is not known

func (*windowError) Error() string { return "the window is too large" }

func (m unpackMemory) refuse(c *codec, window int64) error {
	size := func(n int64) string { return humanize.IBytes(uint64(n)) }
	needs, raise := "more memory", "raise --memory"
	if window > 0 {
		needs, raise = size(window), "allow a --memory of "+size(window*unpackShare)
	}
	limit := "the limit of " + size(m.limit())
	if m > 0 {
		limit = fmt.Sprintf("the %s that the memory limit of %s leaves for that", size(m.limit()), size(int64(m)))
	}
	return fmt.Errorf("the %s data needs %s to unpack, over %s: %s, or unpack it first with %s", c.name, needs, limit, raise, c.command)
}

// A memoryUsage counts the bytes that unpackers hold.
type memoryUsage struct {
	mu              sync.Mutex
	windowFreed     *sync.Cond
	windows, chunks int64
}

// unpackUsage is shared by the whole process, as its memory is.
var unpackUsage = newMemoryUsage()

func newMemoryUsage() *memoryUsage {
	m := new(memoryUsage)
	m.windowFreed = sync.NewCond(&m.mu)
	return m
}

// reserveWindows waits until the windows of one input's layers fit beside those of
// other inputs. It is called after the head is read, which touches little of a window.
func reserveWindows(layers []*unpacker) {
	var window, limit int64
	for _, u := range layers {
		window, limit, u.reserved = window+u.window, u.memory.limit(), true
	}
	m := unpackUsage
	m.mu.Lock()
	defer m.mu.Unlock()
	for window > 0 && m.windows > 0 && m.windows+window > limit {
		m.windowFreed.Wait()
	}
	m.windows += window
}

func (m *memoryUsage) addWindow(size int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.windows += size
	m.windowFreed.Broadcast()
}

func (m *memoryUsage) tryAddChunk(size, limit int64) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	fits := m.windows+m.chunks+size <= limit
	if fits {
		m.chunks += size
	}
	return fits
}

func (m *memoryUsage) removeChunk(size int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.chunks -= size
}
