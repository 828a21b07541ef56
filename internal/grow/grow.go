// Package grow enlarges the slices that hold a value for every group.
package grow

import "unsafe"

// Room returns s with room for n more elements. It doubles, where append would
// copy a large slice five times as often.
func Room[T any](s []T, n int) []T {
	if cap(s)-len(s) < n {
		return moved(s, n)
	}
	return s
}

func moved[T any](s []T, n int) []T {
	larger := make([]T, len(s), max(len(s)+n+n/8, 2*cap(s)))
	adviseHugePages(unsafe.Pointer(unsafe.SliceData(larger)), Size(larger))
	copy(larger, s)
	return larger
}

// Exactly returns so many zero bytes, with no room to spare.
func Exactly(size int) []byte {
	s := make([]byte, size)
	adviseHugePages(unsafe.Pointer(unsafe.SliceData(s)), size)
	return s
}

// Zeroed returns s lengthened to n with zero values.
func Zeroed[T any](s []T, n int) []T {
	// Fresh memory is cleared too: a page that is read before it is written faults twice.
	s = Room(s, n-len(s))
	clear(s[len(s):n])
	return s[:n]
}

// Size is the memory behind s, in bytes.
func Size[T any](s []T) int {
	var element T
	return cap(s) * int(unsafe.Sizeof(element))
}
