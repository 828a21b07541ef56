//go:build !amd64 || purego

package scan

import "github.com/rowfold/rowfold/internal/kernel"

func lengthVectors(_ kernel.Kernel, _, _, _ []uint32) (done int) { return 0 }
