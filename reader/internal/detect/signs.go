package detect

import (
	"bytes"
	"io"
	"math/bits"
	"slices"
	"sync"

	"github.com/rowfold/rowfold/internal/batch"
	"github.com/rowfold/rowfold/internal/kernel"
	"github.com/rowfold/rowfold/internal/scan"
)

// A signSearch finds a few short ASCII strings in one pass over a text. Bitmaps show where the first and
// last bytes of a string are as far apart as they should be, and only those places are compared.
type signSearch struct {
	block  [signBlock + batch.Pad]byte
	marks  [128][]uint64 // by byte
	ranges []scan.Range
	places []uint64
}

const signBlock = 16 << 10

var signSearches = sync.Pool{New: func() any { return new(signSearch) }}

// findSigns calls found with the offset of the last byte of each occurrence, until that returns false
// for the sign. A newline is taken to come before the text.
func findSigns(text *io.SectionReader, signs []string, found func(sign int, offset int64) bool) error {
	const overlap = 3 // the longest sign has one byte more
	k, err := kernel.Auto.Resolve()
	if err != nil {
		return err
	}
	s := signSearches.Get().(*signSearch)
	defer signSearches.Put(s)
	s.ranges = s.ranges[:0]
	for _, sign := range signs {
		for _, c := range []byte{sign[0], sign[len(sign)-1]} {
			if !slices.ContainsFunc(s.ranges, func(r scan.Range) bool { return r.Lo == c }) {
				s.ranges = append(s.ranges, scan.Range{Marks: &s.marks[c], Lo: c, Hi: c})
			}
		}
	}
	var dropped uint64
	copy(s.block[:], "\x00\x00\n")
	for at := int64(0); at < text.Size() && bits.OnesCount64(dropped) < len(signs); at += signBlock - overlap {
		block := s.block[:min(overlap+text.Size()-at, signBlock)]
		if n, err := text.ReadAt(block[overlap:], at); n < len(block)-overlap {
			return err
		}
		scan.MarkEach(k, block, s.ranges)
		for i, sign := range signs {
			if dropped&(1<<i) == 0 && !s.each(k, block, sign, func(last int) bool { return last < overlap || found(i, at+int64(last-overlap)) }) {
				dropped |= 1 << i
			}
		}
		copy(s.block[:], block[len(block)-overlap:])
	}
	return nil
}

// each calls found with where each occurrence in a marked block ends, and says whether it always returned true.
func (s *signSearch) each(k kernel.Kernel, block []byte, sign string, found func(last int) bool) bool {
	firsts, lasts := s.marks[sign[0]], &s.marks[sign[len(sign)-1]]
	*lasts, s.places = append(*lasts, 0)[:len(firsts)], batch.Sized(s.places, len(firsts))
	if scan.AndAhead(k, s.places, firsts, (*lasts)[:len(firsts)+1], len(sign)-1); !scan.Any(k, s.places) {
		return true
	}
	for w, word := range s.places {
		for ; word != 0; word &= word - 1 {
			if at := 64*w + bits.TrailingZeros64(word); bytes.HasPrefix(block[at:], []byte(sign)) && !found(at+len(sign)-1) {
				return false
			}
		}
	}
	return true
}
