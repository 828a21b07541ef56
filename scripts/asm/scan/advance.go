package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/rowfold/rowfold/scripts/asm/internal/simd"
)

// advance uses no vector, but the bit instructions that come with AVX2, which
// the compiler may not count on.
func advance() {
	const reach = 56 // bits that a load from any position is sure to hold
	TEXT("advanceAVX2", NOSPLIT, "func(text *byte, word, mask uint64, size int, stops *uint64, starts *uint32, ends []uint32) int")
	Doc("Does the work of Advance.")
	Pragma("noescape")
	text, word, mask, size := simd.Pointer("text"), simd.Pointer("word"), simd.Pointer("mask"), simd.Pointer("size")
	stops, starts, ends := simd.Pointer("stops"), simd.Pointer("starts"), Load(Param("ends").Base(), GP64())
	at, notSeven := GP64(), constant(^uint32(7))

	var done reg.GPVirtual
	simd.Loop(Load(Param("ends").Len(), GP64()), 1, func(row reg.GPVirtual) {
		found, byteAt, bitAt := GP64(), GP64(), GP64()
		done = row
		MOVL(simd.At(ends, row, 4), at.As32())
		MOVQ(simd.At(text, at, 1), found)
		ANDQ(mask, found)
		CMPQ(found, word)
		JNE(LabelRef("done"))
		ADDQ(size, at)
		MOVL(at.As32(), simd.At(starts, row, 4))
		Label("search")
		MOVQ(at, byteAt)
		SHRQ(Imm(3), byteAt)
		ANDNL(at.As32(), notSeven, bitAt.As32())
		SHRXQ(bitAt, simd.At(stops, byteAt, 1), found)
		TZCNTQ(found, found)
		JCS(LabelRef("further"))
		ADDQ(found, at)
		MOVL(at.As32(), simd.At(ends, row, 4))
	})
	Label("done")
	simd.Finish(done)

	Label("further")
	ADDQ(Imm(reach), at)
	JMP(LabelRef("search"))
}
