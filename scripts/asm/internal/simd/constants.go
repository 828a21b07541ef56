package simd

import (
	"fmt"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

var constants = map[string]Mem{}

// Words declares read-only words, once for each distinct value.
func Words(name string, words []uint64) Mem {
	key := fmt.Sprint(words)
	if _, ok := constants[key]; !ok {
		constants[key] = GLOBL(name, RODATA|NOPTR)
		for i, word := range words {
			DATA(8*i, U64(word))
		}
	}
	return constants[key]
}

// Bytes declares a vector whose byte i is at(i).
func Bytes(name string, at func(i int) int) Mem {
	words := make([]uint64, 8)
	for i := range 64 {
		words[i/8] |= uint64(byte(at(i))) << (i % 8 * 8)
	}
	return Words(name, words)
}

// Dwords declares a vector whose 32-bit element i is at(i).
func Dwords(name string, at func(i int) int) Mem {
	return Bytes(name, func(i int) int { return at(i/4) >> (i % 4 * 8) })
}

// Repeat declares a vector with word in every 64-bit element.
func Repeat(word uint64) Mem {
	return Words(fmt.Sprintf("word%x", word), slices.Repeat([]uint64{word}, 8))
}

// Repeat32 declares a vector with n in every 32-bit element.
func Repeat32(n uint32) Mem { return Repeat(uint64(n)<<32 | uint64(n)) }
