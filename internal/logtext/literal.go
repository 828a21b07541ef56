package logtext

import (
	"bytes"
	"encoding/binary"
	"strings"
	"unicode/utf8"
	"unsafe"
)

// A Literal is text to look for in a padded batch, a word at a time. It may
// have a newline only as its last byte.
type Literal struct {
	words, masks [2]uint64
	caseless     uint64 // the bits of the first word that letter case cannot change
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
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		l.caseless = l.masks[0] &^ 0x2020202020202020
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

// MayBeInAnyCase is a quick test that holds wherever the literal is, in any letter case.
func (l *Literal) MayBeInAnyCase(text []byte, at uint32) bool {
	return (Word(text, at)^l.words[0])&l.caseless == 0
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

// EqualButForCase is [bytes.EqualFold] for names of one size in bytes, which
// lets a search pass over names by their length.
func EqualButForCase(name []byte, wanted string) bool {
	return len(name) == len(wanted) && bytes.EqualFold(name, []byte(wanted))
}

// IsSpace says whether c is ASCII white space.
func IsSpace(c byte) bool { return c == ' ' || '\t' <= c && c <= '\r' }
