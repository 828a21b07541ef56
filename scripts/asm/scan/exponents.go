package main

import (
	"fmt"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/rowfold/rowfold/scripts/asm/internal/simd"
)

// positionsByExponent lists the bits of eight 32-bit masks at once. Each round takes
// every mask's lowest bit and converts it to a float, whose exponent is its place.
// That takes under half the instructions of counting trailing zeros bit by bit.
func positionsByExponent(rounds int) {
	const w, wordsAtOnce, exponentBias = simd.AVX2, 4, 127
	TEXT(fmt.Sprintf("positionsBy%dAVX2", rounds), NOSPLIT, "func(out *uint32, marks []uint64, base uint32) int")
	Doc(fmt.Sprintf("Is quick where 32 bits seldom have more than %d set. It takes four words at a time.", rounds))
	Pragma("noescape")
	out, marks, bases := simd.Pointer("out"), Load(Param("marks").Base(), GP64()), w.New()
	VMOVD(Load(Param("base"), GP32()), bases.AsX())
	VPBROADCASTD(bases.AsX(), bases)
	VPADDD(simd.Dwords("maskStarts", func(i int) int { return 32*i - exponentBias }), bases, bases)
	minusOne, setBits := w.Splat(^uint64(0)), GP64()
	if rounds == 1 {
		LEAQ(simd.SetBits(), setBits)
	}

	var masks Mem
	var cursor reg.GPVirtual
	simd.Loop(Load(Param("marks").Len(), GP64()), wordsAtOnce, func(word reg.GPVirtual) {
		masks, cursor = simd.At(marks, word, 8), word
		left, places := w.Load(masks), make([]reg.VecVirtual, rounds)
		for r := range places {
			less := w.Do(VPADDD, minusOne, left)
			lowest := w.Do(w.AndNot, left, less)
			left = w.Do(w.And, left, less)
			VCVTDQ2PS(lowest, lowest)
			withoutSign := w.Do(VPADDD, lowest, lowest) // bit 31 converts to a negative number
			places[r] = w.Do(VPADDD, bases, w.Do(VPSRLD, Imm(24), withoutSign))
		}
		VPTEST(left, left)
		JNE(LabelRef("crowded"))

		if rounds == 1 {
			chosen := w.NonZero(w.Load(masks)).(reg.GPVirtual)
			simd.StoreChosen(out, places[0], chosen, setBits)
		} else {
			storeRounds(out, places, masks)
		}
		Label("next")
		VPADDD(simd.Dwords("bitsAtOnce", func(int) int { return 64 * wordsAtOnce }), bases, bases)
	})
	SUBQ(simd.InPlace(Param("out")), out)
	SHRQ(Imm(2), out)
	simd.Finish(out)

	Label("crowded")
	base := GP64()
	MOVQ(cursor, base)
	SHLQ(Imm(6), base)
	ADDL(simd.InPlace(Param("base")), base.As32())
	list, burst := listerAVX2(base.As32()), constant(uint32(2*rounds)).As64()
	for word := range wordsAtOnce {
		list.word(masks.Offset(8*word), out, burst, fmt.Sprint("step", word))
	}
	JMP(LabelRef("next"))
}

// storeRounds stores every round of each mask in turn, and moves out past its true bits.
func storeRounds(out reg.Register, places []reg.VecVirtual, masks Mem) {
	var fours [][4]reg.VecVirtual
	for rounds := range slices.Chunk(places, 4) {
		fours = append(fours, transpose(rounds))
	}
	for mask := range 8 {
		for i, four := range fours {
			if to := (Mem{Base: out, Disp: 16 * i}); mask < 4 {
				VMOVDQU(four[mask].AsX(), to)
			} else {
				VEXTRACTI128(Imm(1), four[mask-4], to)
			}
		}
		count := GP64()
		POPCNTL(masks.Offset(4*mask), count.As32())
		LEAQ(simd.At(out, count, 4), out)
	}
}

// transpose turns four rounds of four masks, in each lane, into four masks of four rounds.
func transpose(rounds []reg.VecVirtual) [4]reg.VecVirtual {
	const w = simd.AVX2
	a, b := w.Do(VPUNPCKLDQ, rounds[1], rounds[0]), w.Do(VPUNPCKLDQ, rounds[3], rounds[2])
	c, d := w.Do(VPUNPCKHDQ, rounds[1], rounds[0]), w.Do(VPUNPCKHDQ, rounds[3], rounds[2])
	return [4]reg.VecVirtual{w.Do(VPUNPCKLQDQ, b, a), w.Do(VPUNPCKHQDQ, b, a), w.Do(VPUNPCKLQDQ, d, c), w.Do(VPUNPCKHQDQ, d, c)}
}
