package logtext

import (
	"encoding/binary"
	"unsafe"
)

// HeadSize is how many bytes of a Literal are compared without a loop.
const HeadSize = 16

// A Literal is text to look for in a padded batch.
type Literal struct {
	words, masks [2]uint64
	Text         string
}

// NewLiteral prepares text for comparing.
func NewLiteral(text string) Literal {
	var head, mask [HeadSize]byte
	for i := range copy(head[:], text) {
		mask[i] = 0xff
	}
	words := func(b [HeadSize]byte) [2]uint64 {
		return [2]uint64{binary.LittleEndian.Uint64(b[:]), binary.LittleEndian.Uint64(b[8:])}
	}
	return Literal{words: words(head), masks: words(mask), Text: text}
}

// HeadAt says whether the literal's first HeadSize bytes are at a position in
// text. It may read that many bytes of padding.
//
// A literal is at a position if both HeadAt and TailAt hold. They are apart so
// that each is small enough to inline.
func (l *Literal) HeadAt(text []byte, at uint32) bool {
	got := (*[2]uint64)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(text)), at))
	return got[0]&l.masks[0] == l.words[0] && got[1]&l.masks[1] == l.words[1]
}

// TailAt compares the bytes that HeadAt does not.
func (l *Literal) TailAt(text []byte, at uint32) bool {
	return len(l.Text) <= HeadSize ||
		int(at)+len(l.Text) <= len(text) && string(text[at:][:len(l.Text)]) == l.Text
}

// Word loads the eight bytes at a position in text, which may run into its padding.
func Word(text []byte, at uint32) uint64 {
	return *(*uint64)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(text)), at))
}
