package ingest

import (
	"cmp"
	"fmt"
	"os"
	"runtime/debug"
	"sync"
	"unsafe"

	"github.com/edsrzf/mmap-go"

	"github.com/rowfold/rowfold/internal/fault"
	"github.com/rowfold/rowfold/internal/source"
)

// smallWindow is the size up to which copying is quicker than mapping.
const smallWindow = 128 << 10

var scratch = sync.Pool{New: func() any { return new([smallWindow]byte) }}

// Map calls use with a window on f, which are valid until use
// returns. If f shrinks meanwhile, the error is a bare [fault.ErrChanged], whatever use
// made of the text. Only the calling goroutine may touch the text.
func Map(f *os.File, w source.Window, use func(text []byte) error) error {
	if w.Reach <= smallWindow {
		buf := scratch.Get().(*[smallWindow]byte)
		defer scratch.Put(buf)
		text := buf[:w.Reach:w.Reach]
		if err := readAt(f, text, w.Offset); err != nil {
			return err
		}
		return use(text)
	}

	lead := w.Offset % int64(os.Getpagesize())
	pages, err := mmap.MapRegion(f, int(lead+w.Reach), mmap.RDONLY, 0, w.Offset-lead)
	if err != nil {
		return fmt.Errorf("mapping %d bytes: %w", w.Reach, err)
	}
	defer pages.Unmap() //nolint:errcheck // fails only for an address that is not mapped
	adviseHugePages(pages)
	shrunk := func() bool {
		info, statErr := f.Stat()
		err = cmp.Or(statErr, err)
		return statErr == nil && info.Size() < w.Offset+w.Reach
	}
	// The last page of a file that shrank does not fault: it reads as zeros.
	if faults(pages, func() { err = use(pages[lead:]) }, shrunk) || shrunk() {
		return fault.ErrChanged
	}
	return err
}

// faults calls touch, and says whether a fault within pages cut it short. Any other
// panic goes on its way, unless shrunk is given and says so: not every system
// tells where a fault was.
func faults(pages []byte, touch func(), shrunk func() bool) (faulted bool) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			fault, ok := cause.(interface{ Addr() uintptr })
			if faulted = ok && fault.Addr()-uintptr(unsafe.Pointer(&pages[0])) < uintptr(len(pages)) || shrunk != nil && shrunk(); !faulted {
				panic(cause)
			}
		}
	}()
	touch()
	return false
}

// mappable says whether Map will work on a file of this size: some mounts refuse mmap.
func mappable(f *os.File, size int64) bool {
	if size <= smallWindow {
		return true
	}
	page, err := mmap.MapRegion(f, 1, mmap.RDONLY, 0, 0)
	return err == nil && page.Unmap() == nil
}
