package reader

import (
	"fmt"
	"os"
	"runtime/debug"
	"sync"
	"unsafe"

	"github.com/edsrzf/mmap-go"
)

// smallWindow is the size up to which copying is quicker than mapping.
const smallWindow = 128 << 10

var scratch = sync.Pool{New: func() any { return new([smallWindow]byte) }}

// A Window says where a range is in its file. It is plain data, to be sent to a
// worker along with the file's descriptor.
type Window struct {
	Offset, Length int64

	// Reach is how many bytes may be read. In a mapped input it goes past
	// Length, so that a record with quoted newlines can be finished.
	Reach int64
}

// Map calls use with the Reach bytes at Offset in f, which are valid until use
// returns. If f shrinks meanwhile, the error is a bare [ErrChanged], whatever use
// made of the text. Only the calling goroutine may touch the text.
func (w Window) Map(f *os.File, use func(text []byte) error) error {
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
	if faults(pages, func() { err = use(pages[lead:]) }) {
		return ErrChanged
	}
	// The last page of a file that shrank does not fault: it reads as zeros.
	info, statErr := f.Stat()
	if statErr != nil {
		return statErr
	}
	if info.Size() < w.Offset+w.Reach {
		return ErrChanged
	}
	return err
}

// faults calls touch, and says whether a fault within pages cut it short. Any
// other panic goes on its way.
func faults(pages []byte, touch func()) (faulted bool) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		cause := recover()
		fault, ok := cause.(interface{ Addr() uintptr })
		faulted = ok && fault.Addr()-uintptr(unsafe.Pointer(&pages[0])) < uintptr(len(pages))
		if cause != nil && !faulted {
			panic(cause)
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
