package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/rowfold/rowfold/scripts/asm/internal/simd"
)

// These two do for long keys what pack and match do for short ones. They have no
// AVX2 twins: without masked loads a key's length decides branches, and Go does
// that as well as assembly.

const (
	wide      = simd.AVX512
	blockSize = 128
)

// A block is a key of up to 128 bytes, padded with zeros.
type block struct {
	halves [2]reg.VecVirtual
	inKey  [2]reg.OpmaskVirtual
	length reg.GPVirtual // its low byte
}

// newLoader returns the code that loads a row's key, or the start of a longer one.
func newLoader() func(row reg.Register) block {
	text, starts, lens, masks := simd.Pointer("text"), simd.Pointer("starts"), simd.Pointer("lens"), GP64()
	LEAQ(prefixMasks(), masks)
	return func(row reg.Register) block {
		b, start := block{length: GP64()}, GP64()
		MOVL(simd.At(starts, row, 4), start.As32())
		MOVBLZX(simd.At(lens, row, 4), b.length.As32())
		for h := range b.halves {
			b.inKey[h], b.halves[h] = K(), wide.New()
			KMOVQ(simd.At(masks, b.length, 8).Offset(8*64*(1-h)), b.inKey[h])
			VMOVDQU8_Z(simd.At(text, start, 1).Offset(64*h), b.inKey[h], b.halves[h])
		}
		return b
	}
}

// prefixMasks declares masks of n-64 bits, kept within 0 and 64.
func prefixMasks() Mem {
	masks := make([]uint64, 64+256)
	for n := range masks {
		masks[n] = 1<<max(n-64, 0) - 1
	}
	return simd.Words("prefixMasks", masks)
}

func hashLong() {
	const together = 4 // keys, whose sums fill the lanes of one vector
	TEXT("hashLongAVX512", NOSPLIT, "func(text *byte, starts, lens *uint32, rows []uint32, seed *uint64, hashes *uint32)")
	Doc("Hashes the listed rows' keys, four at a time. A key over 128 bytes gets no true hash.")
	Pragma("noescape")
	seed := simd.Pointer("seed")
	secrets := [2]reg.VecVirtual{wide.Load(Mem{Base: seed}), wide.Load(Mem{Base: seed, Disp: 64})}
	rows, hashes, load := Load(Param("rows").Base(), GP64()), simd.Pointer("hashes"), newLoader()
	firsts := wide.Load(simd.Dwords("firstOfLanes", func(i int) int { return 4 * i }))

	simd.Loop(simd.InPlace(Param("rows").Len()), together, func(i reg.GPVirtual) {
		var sums [together]reg.VecVirtual
		for pair := 0; pair < together; pair += 2 { // there are too few mask registers for all
			simd.Interleave(2, func(j int) {
				row := GP64()
				MOVL(simd.At(rows, i, 4).Offset(4*(pair+j)), row.As32())
				b := load(row)
				sums[pair+j] = wide.Do(VPADDQ, products(wide, b.halves[0], secrets[0]), products(wide, b.halves[1], secrets[1]))
			})
		}
		sum := addLanes(addLanes(sums[0], sums[1]), addLanes(sums[2], sums[3]))
		sum = wide.Do(VPADDQ, wide.Do(VPUNPCKHQDQ, sum, sum), sum)
		hash := finish(wide, wide.Do(wide.Xor, wide.Do(VPSRLQ, Imm(32), sum), sum))
		hash = wide.Do(VPERMD, hash, firsts)
		for j := range together {
			row := GP64()
			MOVL(simd.At(rows, i, 4).Offset(4*j), row.As32())
			VPEXTRD(Imm(uint64(j)), hash.AsX(), simd.At(hashes, row, 4))
		}
	})
	simd.Finish()
}

// addLanes adds neighbouring lanes: those of a into the lower half, and of b into the upper.
func addLanes(a, b reg.VecVirtual) reg.VecVirtual {
	even, odd := wide.New(), wide.New()
	VSHUFI64X2(Imm(evens), b, a, even)
	VSHUFI64X2(Imm(odds), b, a, odd)
	return wide.Do(VPADDQ, even, odd)
}

func matchLong() {
	TEXT("matchLongAVX512", NOSPLIT, "func(text *byte, starts, lens *uint32, rows []uint32, stored *uint64, arena *byte, ids *uint32)")
	Doc("Compares each listed row's key with the one whose id match gave it, and clears the id if they differ.")
	Pragma("noescape")
	rows, load := Load(Param("rows").Base(), GP64()), newLoader()
	lens, ids, zero := simd.Pointer("lens"), simd.Pointer("ids"), simd.Zero()

	simd.Loop(simd.InPlace(Param("rows").Len()), 1, func(i reg.GPVirtual) {
		row, id := GP64(), GP64()
		MOVL(simd.At(rows, i, 4), row.As32())
		MOVL(simd.At(ids, row, 4), id.As32())
		candidate := storedKey(id, simd.At(lens, row, 4))
		b := load(row)
		// A masked load still fetches its lines, so an empty second half stays on the first's.
		const notEqual = 4
		VPCMPB(Imm(notEqual), Mem{Base: candidate}, b.halves[0], b.inKey[0], b.inKey[0])
		DECL(b.length.As32())
		ANDL(Imm(64), b.length.As32())
		VPCMPB(Imm(notEqual), simd.At(candidate, b.length, 1), b.halves[1], b.inKey[1], b.inKey[1])
		KORTESTQ(b.inKey[0], b.inKey[1])
		CMOVLNE(zero.As32(), id.As32())
		MOVL(id.As32(), simd.At(ids, row, 4))
	})
	simd.Finish()
}

// storedKey returns the address of the key with this id. If that is no long key
// of this length, it clears id and returns the address of the arena's padding.
func storedKey(id reg.GPVirtual, length Mem) reg.GPVirtual {
	record, wanted := GP64(), GP64()
	MOVL(length, wanted.As32())
	BTSQ(Imm(63), wanted)
	IMUL3Q(Imm(16), id, record)
	ADDQ(simd.InPlace(Param("stored")), record)
	address := simd.Zero()
	CMPQ(wanted, Mem{Base: record, Disp: 8})
	CMOVLNE(address.As32(), id.As32())
	CMOVQEQ(Mem{Base: record}, address)
	ADDQ(simd.InPlace(Param("arena")), address)
	return address
}
