package pattern

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"regexp/syntax"
	"unicode"
	"unicode/utf8"
)

// A byteSet says which bytes belong to it.
type byteSet [256]bool

func (s *byteSet) add(lo, hi int) {
	for b := lo; b <= hi; b++ {
		s[b] = true
	}
}

func (s *byteSet) overlaps(other *byteSet) bool {
	for b := range s {
		if s[b] && other[b] {
			return true
		}
	}
	return false
}

// A class is a set of characters, seen as bytes.
type class struct {
	has byteSet

	// asciiOnly says that the class has characters beyond ASCII which has leaves
	// out. A run that stops at such a byte has no sure end.
	asciiOnly bool

	stops    int  // how many bytes are not in has
	lastStop byte // the greatest of them
}

// newClass takes pairs of first and last characters. Where characters need not be
// counted, a class with all of those beyond ASCII simply has all of their bytes.
func newClass(ranges []rune, counted bool) *class {
	c := new(class)
	for i := 0; i < len(ranges); i += 2 {
		lo, hi := ranges[i], ranges[i+1]
		c.has.add(int(lo), int(min(hi, unicode.MaxASCII)))
		if lo <= utf8.RuneSelf && hi == unicode.MaxRune && !counted {
			c.has.add(utf8.RuneSelf, 0xff)
		} else if hi >= utf8.RuneSelf {
			c.asciiOnly = true
		}
	}
	for b, has := range c.has {
		if !has {
			c.stops, c.lastStop = c.stops+1, byte(b)
		}
	}
	return c
}

// rangesOf returns the characters that re matches, if it matches exactly one.
func rangesOf(re *syntax.Regexp) (ranges []rune, ok bool) {
	switch {
	case re.Op == syntax.OpCharClass:
		return re.Rune, true
	case re.Op == syntax.OpAnyChar:
		return []rune{0, unicode.MaxRune}, true
	case re.Op == syntax.OpAnyCharNotNL:
		return []rune{0, '\n' - 1, '\n' + 1, unicode.MaxRune}, true
	case re.Op == syntax.OpLiteral && len(re.Rune) == 1:
		return casesOf(re.Rune[0], re.Flags), true
	}
	return nil, false
}

// casesOf returns r as ranges, with its other letter cases if the flags ignore case.
func casesOf(r rune, flags syntax.Flags) []rune {
	ranges := []rune{r, r}
	for other := unicode.SimpleFold(r); other != r && flags&syntax.FoldCase != 0; other = unicode.SimpleFold(other) {
		ranges = append(ranges, other, other)
	}
	return ranges
}

// skip returns the first position from pos on whose byte is not in the class.
func (c *class) skip(text []byte, pos int) int {
	const everyByte = 0x0101010101010101
	switch {
	case c.stops == 0:
		return len(text)
	case c.stops == 1:
		if i := bytes.IndexByte(text[pos:], c.lastStop); i >= 0 {
			return pos + i
		}
		return len(text)
	case c.lastStop < '0':
		// Classes such as \S stop only at low bytes, which are sought eight at a time.
		for above := uint64(c.lastStop+1) * everyByte; pos+8 <= len(text); {
			word := binary.LittleEndian.Uint64(text[pos:])
			low := (word - above) &^ word & (0x80 * everyByte)
			if low == 0 {
				pos += 8
				continue
			}
			pos += bits.TrailingZeros64(low) / 8
			if !c.has[text[pos]] {
				return pos
			}
			pos++
		}
	}
	for pos < len(text) && c.has[text[pos]] {
		pos++
	}
	return pos
}
