//go:build !purego

package scan

import "github.com/rowfold/rowfold/internal/kernel"

// inVectors returns how many of the words the kernel can take, at four a step.
func inVectors(k kernel.Kernel, words []uint64) int {
	if k != kernel.NEON {
		return 0
	}
	return len(words) &^ 3
}

func orVectors(k kernel.Kernel, dst, other []uint64) (done int) {
	if done = inVectors(k, dst); done > 0 {
		orNEON(dst[:done], &other[0])
	}
	return done
}

func notVectors(k kernel.Kernel, words []uint64) (done int) {
	if done = inVectors(k, words); done > 0 {
		notNEON(words[:done])
	}
	return done
}

// anyVectors leaves all to Go, whose loop is nearly as short.
func anyVectors(kernel.Kernel, []uint64) (done int, found bool) { return 0, false }

func andAheadVectors(k kernel.Kernel, dst, a, b []uint64, places int) (done int) {
	if done = inVectors(k, dst); done > 0 {
		andAheadNEON(dst[:done], &a[0], &b[0], places)
	}
	return done
}

func advance(k kernel.Kernel, text []byte, word, mask uint64, size int, stops []uint64, starts, ends []uint32) (done int) {
	if k != kernel.NEON || len(ends) == 0 {
		return 0
	}
	return advanceNEON(&text[0], word, mask, size, &stops[0], &starts[0], ends)
}

// No slice that is given to the assembly may be empty.

//go:noescape
func orNEON(dst []uint64, other *uint64)

//go:noescape
func notNEON(words []uint64)

//go:noescape
func andAheadNEON(dst []uint64, a, b *uint64, places int)

// advanceNEON stops at the first row whose text is not the word.
//
//go:noescape
func advanceNEON(text *byte, word, mask uint64, size int, stops *uint64, starts *uint32, ends []uint32) (done int)
