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
	TEXT("matchLongAVX512", NOSPLIT, "func(text *byte, starts, lens *uint32, rows []uint32, stored *uint64, arena *byte, ids *uint32) int")
	Doc("Compares each listed row's key with the one whose id match gave it, and shortens the list to",
		"those that differ or are over 128 bytes. They are few, so that branch is cheap.")
	Pragma("noescape")
	rows, load, missed := Load(Param("rows").Base(), GP64()), newLoader(), simd.Zero()
	lens, ids, row := simd.Pointer("lens"), simd.Pointer("ids"), GP64()

	simd.Loop(simd.InPlace(Param("rows").Len()), 1, func(i reg.GPVirtual) {
		MOVL(simd.At(rows, i, 4), row.As32())
		candidate := storedKey(simd.At(ids, row, 4), simd.At(lens, row, 4), "missed")
		b := load(row)

		// A masked load still fetches its lines, so an empty second half stays on the first's.
		const notEqual = 4
		VPCMPB(Imm(notEqual), Mem{Base: candidate}, b.halves[0], b.inKey[0], b.inKey[0])
		DECL(b.length.As32())
		ANDL(Imm(64), b.length.As32())
		VPCMPB(Imm(notEqual), simd.At(candidate, b.length, 1), b.halves[1], b.inKey[1], b.inKey[1])
		KORTESTQ(b.inKey[0], b.inKey[1])
		JNE(LabelRef("missed"))
		Label("next")
	})
	simd.Finish(missed)

	Label("missed")
	MOVL(row.As32(), simd.At(rows, missed, 4))
	INCQ(missed)
	JMP(LabelRef("next"))
}

// storedKey returns the address of the key with this id, or jumps away if that is
// not a key of this length that fits a block.
func storedKey(id, length Mem, otherwise LabelRef) reg.GPVirtual {
	record, wanted := GP64(), GP64()
	MOVL(length, wanted.As32())
	CMPQ(wanted, U32(blockSize))
	JHI(otherwise)
	BTSQ(Imm(63), wanted)
	MOVL(id, record.As32())
	SHLQ(Imm(4), record)
	ADDQ(simd.InPlace(Param("stored")), record)
	CMPQ(wanted, Mem{Base: record, Disp: 8})
	JNE(otherwise)
	MOVQ(Mem{Base: record}, record)
	ADDQ(simd.InPlace(Param("arena")), record)
	return record
}
