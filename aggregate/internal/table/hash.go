package table

import (
	"encoding/binary"
	"math"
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
	chain uint64 // odd; joins the blocks of a very long key
}

const (
	blockSize  = 128
	blockWords = blockSize / 8
	scramble   = 0x9e3779b1 // 2^32 over the golden ratio
)

func newSeed(from uint64) (s seed) {
	random := rand.NewPCG(from, scramble)
	for i := range s.words {
		s.words[i] = random.Uint64()
	}
	s.chain = random.Uint64() | 1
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

// long hashes a key that is not short. The hash of one that fits in a block leaves
// out its length, so keys that repeat a pattern can collide, but at most 64 of them.
func (s *seed) long(key []byte) uint32 {
	if len(key) <= blockSize {
		half := halfOf(len(key))
		return finish(s.sum(key[:half], 0) + s.sum(key[len(key)-half:], half/8))
	}
	sum := uint64(len(key))
	last := key[len(key)-blockSize:]
	for ; len(key) > blockSize; key = key[blockSize:] {
		sum = (sum + s.sum(key[:blockSize], 0)) * s.chain
		sum ^= sum >> 29
	}
	return finish(sum + s.sum(last, 0))
}

// sum adds up the products of text, which is whole pairs of words, with the secrets from first on.
func (s *seed) sum(text []byte, first int) (sum uint64) {
	for secrets := s.words[first:]; len(text) >= 16 && len(secrets) >= 2; text, secrets = text[16:], secrets[2:] {
		sum += product(binary.LittleEndian.Uint64(text), secrets[0]) + product(binary.LittleEndian.Uint64(text[8:]), secrets[1])
	}
	return sum
}

// A record stands for a key in 16 bytes. A short key is there in full, and every
// byte after it holds its length. For a stored long key, low is its place in the
// arena and high is longMark plus its length.
type record struct{ low, high uint64 }

const (
	maxShort = 15
	longMark = 1 << 63
)

// tooLong is what every long key of a batch is packed as. No key is stored so.
var tooLong = record{math.MaxUint64, math.MaxUint64}

func (r *record) length() int {
	if r.high >= longMark {
		return int(r.high - longMark)
	}
	return int(r.high >> 56)
}

// trims[n] has the bits of a record that a key of n bytes fills, and the other bits.
var trims = func() (trims [maxShort + 2]struct{ keep, fill record }) {
	for n := range maxShort + 1 {
		keep, lengths := record{1<<(8*n) - 1, 1<<(8*max(n-8, 0)) - 1}, uint64(n)*0x0101010101010101
		trims[n].keep, trims[n].fill = keep, record{lengths &^ keep.low, lengths &^ keep.high}
	}
	trims[maxShort+1].fill = tooLong
	return trims
}()

// packKey returns the record of the n bytes at key. It reads 16.
func packKey(key unsafe.Pointer, n uint32) record {
	text, trim := (*[16]byte)(key), &trims[min(n, maxShort+1)]
	return record{
		binary.LittleEndian.Uint64(text[:8])&trim.keep.low | trim.fill.low,
		binary.LittleEndian.Uint64(text[8:])&trim.keep.high | trim.fill.high,
	}
}
