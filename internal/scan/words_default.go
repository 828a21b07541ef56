//go:build (!amd64 && !arm64) || purego

package scan

import "github.com/rowfold/rowfold/internal/kernel"

func orVectors(kernel.Kernel, []uint64, []uint64) (done int) { return 0 }

func notVectors(kernel.Kernel, []uint64) (done int) { return 0 }

func anyVectors(kernel.Kernel, []uint64) (done int, found bool) { return 0, false }

func andAheadVectors(_ kernel.Kernel, _, _, _ []uint64, _ int) (done int) { return 0 }

func advance(_ kernel.Kernel, _ []byte, _, _ uint64, _ int, _ []uint64, _, _ []uint32) (done int) {
	return 0
}
