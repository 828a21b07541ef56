package table

import (
	"encoding/binary"
	"math/rand/v2"
	"unsafe"
)

// A seed keys the hash, which is NH from UMAC: each word of a key has its two
// halves offset by secrets and multiplied. It is universal, so no input
// collides for every seed, and a vector unit does eight words in three steps.
//
// The assembly knows this layout.
type seed struct {
	words [blockWords]uint64
	blank [blockWords + 1]uint64 // what the words from i on add when they are zero
}

const (
	blockSize  = 128
	blockWords = blockSize / 8
	scramble   = 0x9e3779b1 // 2^32 over the golden ratio
)

func newSeed(from uint64) (s seed) {
	random := rand.NewPCG(from, scramble)
	for i := blockWords - 1; i >= 0; i-- {
		s.words[i] = random.Uint64()
		s.blank[i] = s.blank[i+1] + product(0, s.words[i])
	}
	return s
}

func product(word, secret uint64) uint64 {
	return uint64(uint32(word)+uint32(secret)) * uint64(uint32(word>>32)+uint32(secret>>32))
}

// finish spreads a sum over 32 bits. The low ones pick a slot, and the high
// ones a partition.
func finish(sum uint64) uint32 {
	h := (uint32(sum) ^ uint32(sum>>32)) * scramble
	return h ^ h>>16
}

func (s *seed) short(r record) uint32 {
	return finish(product(r.low, s.words[0]) + product(r.high, s.words[1]))
}

// long hashes a key as blocks padded with zeros, as masked loads see it. So keys
// that differ only in trailing zeros collide, but at most 128 of them.
func (s *seed) long(key []byte) uint32 {
	var sum uint64
	last := binary.LittleEndian.Uint64(key[len(key)-8:])
	for ; len(key) > blockSize; key = key[blockSize:] {
		sum = (sum + s.wholeWords(key[:blockSize])) * (s.blank[0] | 1)
		sum ^= sum >> 29
	}
	whole := (len(key) - 1) / 8
	last >>= 8 * (-len(key) & 7)
	return finish(sum + s.wholeWords(key[:8*whole]) + product(last, s.words[whole]) + s.blank[whole+1])
}

// medium is long for a key of up to maxMedium bytes, with no branch on its length.
// It reads 32 bytes at key.
func (s *seed) medium(key unsafe.Pointer, n int) uint32 {
	words, mask := (*[4]uint64)(key), &keep[n&maxShort]
	return finish(product(words[0], s.words[0]) + product(words[1], s.words[1]) +
		product(words[2]&mask.low, s.words[2]) + product(words[3]&mask.high, s.words[3]) + s.blank[4])
}

func (s *seed) wholeWords(text []byte) (sum uint64) {
	for i, secret := range s.words[:len(text)/8] {
		sum += product(binary.LittleEndian.Uint64(text[8*i:]), secret)
	}
	return sum
}

// A record stands for a key in 16 bytes. A short key is there in full, padded
// with zeros, with its length in the last byte. For a long key, low is its place
// in the arena and high is longMark plus its length.
type record struct{ low, high uint64 }

const (
	maxShort  = 15
	maxMedium = 31
	longMark  = 1 << 63
)

func (r *record) length() int {
	if r.high >= longMark {
		return int(r.high - longMark)
	}
	return int(r.high >> 56)
}

// keep[n] masks the first n bytes of a record.
var keep = func() (masks [maxShort + 1]record) {
	for n := range masks {
		masks[n] = record{1<<(8*n) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	return masks
}()

// shortRecord reads 16 bytes at key, of which the first n count.
func shortRecord(key unsafe.Pointer, n uint32) record {
	text, mask := (*[16]byte)(key), &keep[n&maxShort]
	return record{
		binary.LittleEndian.Uint64(text[:8]) & mask.low,
		binary.LittleEndian.Uint64(text[8:])&mask.high | uint64(n)<<56,
	}
}
