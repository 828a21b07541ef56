package logtext

import (
	"encoding/binary"
	"unsafe"
)

// A Literal is text to look for in a padded batch, a word at a time. It may
// have a newline only as its last byte.
type Literal struct {
	words, masks [2]uint64
	tail         []tailWord
	Text         string
}

// A tailWord is part of a literal past its first two words. The last overlaps
// the one before, and so needs no mask.
type tailWord struct {
	word   uint64
	offset uint32
}

// NewLiteral prepares text for comparing.
func NewLiteral(text string) Literal {
	l := Literal{Text: text}
	for i := range min(len(text), 16) {
		l.words[i/8] |= uint64(text[i]) << (i % 8 * 8)
		l.masks[i/8] |= 0xff << (i % 8 * 8)
	}
	for at := 16; at < len(text); at += 8 {
		offset := min(at, len(text)-8)
		l.tail = append(l.tail, tailWord{binary.LittleEndian.Uint64([]byte(text[offset : offset+8])), uint32(offset)})
	}
	return l
}

// HeadAt says whether the literal's first two words are at a position in text.
// It may read that much padding.
//
// A literal is at a position if HeadAt and then TailAt hold. They are apart so
// that each is small enough to inline.
func (l *Literal) HeadAt(text []byte, at uint32) bool {
	got := (*[2]uint64)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(text)), at))
	return got[0]&l.masks[0] == l.words[0] && got[1]&l.masks[1] == l.words[1]
}

// TailAt compares the rest. The newline that ends text stops it within a word of the end.
func (l *Literal) TailAt(text []byte, at uint32) bool {
	for _, t := range l.tail {
		if Word(text, at+t.offset) != t.word {
			return false
		}
	}
	return true
}

// Word loads the eight bytes at a position in text, which may run into its
// padding. The first is the lowest on every processor that rowfold builds for.
func Word(text []byte, at uint32) uint64 {
	return *(*uint64)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(text)), at))
}
