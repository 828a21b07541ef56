package grow

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

const hugePage = 2 << 20

// adviseHugePages spares a large slice most of its page faults and TLB misses.
func adviseHugePages(start unsafe.Pointer, size int) {
	skip := int(-uintptr(start) % hugePage)
	if size >= skip+hugePage {
		_ = unix.Madvise(unsafe.Slice((*byte)(start), size)[skip:], unix.MADV_HUGEPAGE) // only advice
	}
}
