// Package identity knows an input by its text, so that it is recognised after it
// has grown, or been renamed, copied or compressed.
//
// A [Fingerprint] samples the text. A [Record] adds what the file system knows,
// which decides where there is too little text to go by.
package identity

import (
	"bytes"
	"crypto/sha256"
	"slices"
)

const (
	// HeadSize is how much of the start of a text is digested whole.
	HeadSize = 64 << 10

	windowSize = 4 << 10 // of each sample beyond the head
	digestSize = 8
)

// A Fingerprint stands for the first Length bytes of a text. Its marks lie at the
// same places in every text, each a quarter further on than the last, so a text
// that grows keeps its marks and gains more.
type Fingerprint struct {
	Length int64 `json:"length"`

	// Lines has a digest of all the text up to the end of line 1, 2, 3 and so on,
	// within the head. Windows has one of the 4 KiB before byte HeadSize, and so on.
	Lines   []byte `json:"lines,omitempty"`
	Windows []byte `json:"windows,omitempty"`

	// End is a digest of the head and the last 4 KiB.
	End []byte `json:"end"`
}

func nextMark(mark int64) int64 { return mark + max(mark/4, 1) }

func appendDigest(dst, text []byte) []byte {
	sum := sha256.Sum256(text)
	return append(dst, sum[:digestSize]...)
}

// newFingerprint takes the start of a text, its last window, and the digests of the others.
func newFingerprint(length int64, head, tail, windows []byte) Fingerprint {
	f := Fingerprint{Length: length, Windows: slices.Clip(windows)}
	head = head[:min(length, int64(len(head)), HeadSize)]
	hash, hashed := sha256.New(), 0
	var sum [sha256.Size]byte
	for line, mark, end := int64(1), int64(1), 0; ; line++ {
		newline := bytes.IndexByte(head[end:], '\n')
		if newline < 0 {
			break
		}
		end += newline + 1
		if line == mark {
			hash.Write(head[hashed:end])
			f.Lines = append(f.Lines, hash.Sum(sum[:0])[:digestSize]...)
			hashed, mark = end, nextMark(mark)
		}
	}
	hash.Write(head[hashed:])
	if length > HeadSize {
		hash.Write(tail)
	}
	f.End = slices.Clone(hash.Sum(sum[:0])[:digestSize])
	return f
}

// OfHead returns the fingerprint of up to HeadSize bytes at the start of a text.
func OfHead(head []byte) Fingerprint {
	head = head[:min(len(head), HeadSize)]
	var s Sampler
	s.Add(head)
	return s.Fingerprint(head)
}

// Read returns the fingerprint of the first length bytes of a text that starts with
// head, and of which readAt fills a buffer from an offset. It reads no window that
// earlier, a fingerprint of the same text or else zero, has already.
func Read(head []byte, length int64, earlier Fingerprint, readAt func(p []byte, offset int64) error) (Fingerprint, error) {
	f, err := ReadEnds(head, length, readAt)
	for mark := int64(HeadSize); mark <= length && err == nil; mark = nextMark(mark) {
		if len(earlier.Windows) >= digestSize {
			f.Windows, earlier.Windows = append(f.Windows, earlier.Windows[:digestSize]...), earlier.Windows[digestSize:]
			continue
		}
		var window [windowSize]byte
		err = readAt(window[:], mark-windowSize)
		f.Windows = appendDigest(f.Windows, window[:])
	}
	return f, err
}

// ReadEnds is Read with no windows, for a text that is costly to sample.
func ReadEnds(head []byte, length int64, readAt func(p []byte, offset int64) error) (Fingerprint, error) {
	if length <= HeadSize {
		return newFingerprint(length, head, nil, nil), nil
	}
	tail := make([]byte, windowSize)
	err := readAt(tail, length-windowSize)
	return newFingerprint(length, head, tail, nil), err
}

// A Sampler takes the fingerprint of a text as it passes. The zero value is at its start.
type Sampler struct {
	length   int64
	lastMark int64
	windows  []byte
	tail     []byte // the last window, or all the text if that is shorter
}

// Add takes in the next piece of the text. It copies only what it samples.
func (s *Sampler) Add(text []byte) {
	for len(text) > 0 {
		mark := max(nextMark(s.lastMark), HeadSize)
		piece := text[:min(int64(len(text)), mark-s.length)]
		kept := min(max(windowSize-len(piece), 0), len(s.tail))
		s.tail = append(s.tail[:0], s.tail[len(s.tail)-kept:]...)
		s.tail = append(s.tail, piece[max(len(piece)-windowSize, 0):]...)
		s.length += int64(len(piece))
		if s.length == mark {
			s.windows, s.lastMark = appendDigest(s.windows, s.tail), mark
		}
		text = text[len(piece):]
	}
}

// Fingerprint returns that of all that was added, which starts as head does.
func (s *Sampler) Fingerprint(head []byte) Fingerprint {
	return newFingerprint(s.length, head, s.tail, s.windows)
}

// Equal says whether two fingerprints are of the same text.
func (f Fingerprint) Equal(other Fingerprint) bool {
	return f.Length == other.Length && (f.Length == 0 || bytes.Equal(f.End, other.End))
}

// Agrees says whether, as far as their marks can tell, one text is the start of the other.
func (f Fingerprint) Agrees(other Fingerprint) bool {
	if f.Length == other.Length && !f.Equal(other) {
		return false
	}
	if f.Length > other.Length {
		f, other = other, f
	}
	shared := min(len(f.Windows), len(other.Windows)) // see ReadEnds
	return bytes.HasPrefix(other.Lines, f.Lines) && bytes.Equal(f.Windows[:shared], other.Windows[:shared])
}

// HasLines says whether the text has more than one whole line.
func (f Fingerprint) HasLines() bool { return len(f.Lines) > digestSize }
