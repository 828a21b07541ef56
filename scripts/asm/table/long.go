package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/rowfold/rowfold/scripts/asm/internal/simd"
)

const blockSize = 128

// matchLong has no AVX2 twin: without masked loads, a key's length decides
// branches, and Go does that as well as assembly.
func matchLong() {
	const w = simd.AVX512
	TEXT("matchLongAVX512", NOSPLIT, "func(text *byte, starts, lens *uint32, rows []uint32, seed *uint64, hashes, index *uint32, mask uint32, stored *uint64, arena *byte, ids *uint32) int")
	Doc("Does the work of pack and match for the listed rows, and shortens the list to those that it misses.",
		"A key over 128 bytes is always missed, and gets no true hash.")
	Pragma("noescape")
	seed := simd.Pointer("seed")
	secrets := [2]reg.VecVirtual{w.Load(Mem{Base: seed}), w.Load(Mem{Base: seed, Disp: 64})}
	rows, firstSlot, missed := Load(Param("rows").Base(), GP64()), newProbe(), simd.Zero()
	count, err := Param("rows").Len().Resolve()
	if err != nil {
		panic(err)
	}
	prefixes := GP64()
	LEAQ(prefixMasks(), prefixes)

	simd.Loop(count.Addr, 1, func(i reg.GPVirtual) {
		row, length, key := GP64(), GP64(), GP64()
		MOVL(simd.At(rows, i, 4), row.As32())
		MOVL(row.As32(), simd.At(rows, missed, 4))
		MOVL(simd.At(simd.Pointer("starts"), row, 4), key.As32())
		ADDQ(simd.Pointer("text"), key)
		clampedLength(simd.At(simd.Pointer("lens"), row, 4), length)

		var inKey [2]reg.OpmaskVirtual
		var halves [2]reg.VecVirtual
		for h := range halves {
			inKey[h], halves[h] = K(), w.New()
			KMOVQ(simd.At(prefixes, length, 8).Offset(8*64*(1-h)), inKey[h])
			VMOVDQU8_Z(Mem{Base: key, Disp: 64 * h}, inKey[h], halves[h])
		}
		hash := finish(length, w.Do(VPADDQ, products(w, halves[0], secrets[0]), products(w, halves[1], secrets[1])))
		MOVL(hash, simd.At(simd.Pointer("hashes"), row, 4))
		id := firstSlot(hash)
		MOVL(id.As32(), simd.At(simd.Pointer("ids"), row, 4))

		candidate, wrong := storedKey(id, length)
		differs := [2]reg.OpmaskVirtual{K(), K()}
		for h := range halves {
			const notEqual = 4
			VPCMPB(Imm(notEqual), Mem{Base: candidate, Disp: 64 * h}, halves[h], inKey[h], differs[h])
		}
		KORQ(differs[0], differs[1], differs[0])
		KMOVQ(differs[0], candidate)
		ORQ(candidate, wrong)
		NEGQ(wrong) // sets the carry unless all was equal
		ADCQ(Imm(0), missed)
	})
	simd.Finish(missed)
}

// prefixMasks declares masks of n-64 bits, kept within 0 and 64, for n up to 192.
func prefixMasks() Mem {
	masks := make([]uint64, 64+blockSize+1)
	for n := range masks {
		masks[n] = 1<<max(n-64, 0) - 1
	}
	return simd.Words("prefixMasks", masks)
}

// clampedLength makes an overlong key's length 0, which no long record has.
func clampedLength(from Mem, length reg.GPVirtual) {
	zero := simd.Zero()
	MOVL(from, length.As32())
	CMPQ(length, U32(blockSize))
	CMOVQHI(zero, length)
}

// finish adds up the products and mixes the total: see finish in hash.go.
func finish(length reg.GPVirtual, sums reg.VecVirtual) reg.Register {
	upper := YMM()
	VEXTRACTI64X4(Imm(1), sums, upper)
	VPADDQ(upper, sums.AsY(), sums.AsY())
	VEXTRACTI128(Imm(1), sums.AsY(), upper.AsX())
	VPADDQ(upper.AsX(), sums.AsX(), sums.AsX())
	VPUNPCKHQDQ(sums.AsX(), sums.AsX(), upper.AsX())
	VPADDQ(upper.AsX(), sums.AsX(), sums.AsX())

	hash, shifted := GP64(), GP64()
	VMOVQ(sums.AsX(), hash)
	ADDQ(length, hash)
	RORXQ(Imm(32), hash, shifted)
	XORL(shifted.As32(), hash.As32())
	IMUL3L(U32(scramble), hash.As32(), hash.As32())
	MOVL(hash.As32(), shifted.As32())
	SHRL(Imm(16), shifted.As32())
	XORL(shifted.As32(), hash.As32())
	return hash.As32()
}

// storedKey returns the address of the key with this id. If that is no long key
// of this length, wrong is not zero and the address is the arena's padding.
func storedKey(id, length reg.GPVirtual) (address, wrong reg.GPVirtual) {
	address, wrong = simd.Zero(), GP64()
	SHLQ(Imm(4), id)
	ADDQ(simd.Pointer("stored"), id)
	MOVQ(U64(0xff<<56), wrong)
	ADDQ(length, wrong)
	XORQ(Mem{Base: id, Disp: 8}, wrong)
	CMOVQEQ(Mem{Base: id}, address)
	ADDQ(simd.Pointer("arena"), address)
	return address, wrong
}
