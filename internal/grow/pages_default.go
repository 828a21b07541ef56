//go:build !linux

package grow

import "unsafe"

func adviseHugePages(unsafe.Pointer, int) {}
