// Package guardtest helps tests prove that nothing outside an input is read.
package guardtest

import (
	"os"

	"golang.org/x/sys/unix"
)

// TB is the part of a test that this package needs. *testing.T and *rapid.T have it.
type TB interface {
	Helper()
	Cleanup(func())
	Fatalf(format string, args ...any)
}

// Guarded returns a read-only copy of data that lies against an unreadable
// page: at its end if flushEnd, else at its start. It lasts until the test ends.
func Guarded(tb TB, data []byte, flushEnd bool) []byte {
	tb.Helper()
	check := func(err error) {
		if err != nil {
			tb.Fatalf("guard pages: %v", err)
		}
	}
	page := os.Getpagesize()
	size := (len(data)/page + 1) * page
	mapped, err := unix.Mmap(-1, 0, page+size+page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	check(err)
	tb.Cleanup(func() { check(unix.Munmap(mapped)) })

	inner, start := mapped[page:page+size], 0
	if flushEnd {
		start = size - len(data)
	}
	check(unix.Mprotect(inner, unix.PROT_READ|unix.PROT_WRITE))
	copy(inner[start:], data)
	check(unix.Mprotect(inner, unix.PROT_READ))

	// Kernels reslice into their padding, so the capacity reaches the guard.
	return inner[start : start+len(data)]
}
