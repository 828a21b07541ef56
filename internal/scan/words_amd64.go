//go:build !purego

package scan

import (
	"unsafe"

	"github.com/rowfold/rowfold/internal/kernel"
)

// inVectors returns how many of the words the kernels can take, at eight a step.
func inVectors(k kernel.Kernel, words []uint64) int {
	if k == kernel.Portable {
		return 0
	}
	return len(words) &^ 7
}

func orVectors(k kernel.Kernel, dst, other []uint64) (done int) {
	if done = inVectors(k, dst); done > 0 {
		orAVX2(&dst[0], done, &other[0])
	}
	return done
}

func notVectors(k kernel.Kernel, words []uint64) (done int) {
	if done = inVectors(k, words); done > 0 {
		notAVX2(&words[0], done)
	}
	return done
}

func anyVectors(k kernel.Kernel, words []uint64) (done int, found bool) {
	done = inVectors(k, words)
	return done, done > 0 && anyAVX2(unsafe.SliceData(words), done)
}

func andAheadVectors(k kernel.Kernel, dst, a, b []uint64, places int) (done int) {
	if done = inVectors(k, dst); done > 0 {
		andAheadAVX2(&dst[0], done, &a[0], &b[0], places)
	}
	return done
}

func advance(k kernel.Kernel, text []byte, word, mask uint64, size int, stops []uint64, starts, ends []uint32) (done int) {
	if k == kernel.Portable {
		return 0
	}
	return advanceAVX2(unsafe.SliceData(text), word, mask, size, &stops[0], unsafe.SliceData(starts), ends)
}

func lengthVectors(k kernel.Kernel, lens, starts, ends []uint32) (done int) {
	if k == kernel.Portable || len(lens) < 16 {
		return 0
	}
	done = len(lens) &^ 15
	lengthsAVX2(&lens[0], done/2, &starts[0], &ends[0])
	return done
}
