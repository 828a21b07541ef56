package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/rowfold/rowfold/scripts/asm/internal/simd"
)

// join has no twin for AVX-512, as most cells are far shorter than its vectors.
func join() {
	const w, longestFixed = simd.AVX2, 64
	TEXT("joinAVX2", NOSPLIT, "func(text *byte, starts, lens *uint32, aText *byte, aStarts, aLens *uint32, bText *byte, bStarts, bLens *uint32, rows, end int) (joined, newEnd int)")
	Doc("Does the work of joinCellsPortable.")
	Pragma("noescape")
	type cursor struct{ text, starts, lens reg.Register }
	load := func(text, starts, lens string) cursor {
		return cursor{simd.Pointer(text), simd.Pointer(starts), simd.Pointer(lens)}
	}
	out, a, b := load("text", "starts", "lens"), load("aText", "aStarts", "aLens"), load("bText", "bStarts", "bLens")
	end, row, aLen, bLen := simd.Pointer("end").(reg.GPVirtual), simd.Zero(), GP64(), GP64()

	joinRow := func(vectors int) {
		move := func(from cursor, length reg.Register) {
			start := GP64()
			MOVL(simd.At(from.starts, row, 4), start.As32())
			for i := range vectors {
				w.Move(w.Load(simd.At(from.text, start, 1).Offset(i*int(w))), simd.At(out.text, end, 1).Offset(i*int(w)))
			}
			ADDQ(length, end)
		}
		MOVL(end.As32(), simd.At(out.starts, row, 4))
		MOVB(aLen.As8(), simd.At(out.text, end, 1))
		INCQ(end)
		move(a, aLen)
		move(b, bLen)
		LEAL(simd.At(aLen, bLen, 1).Offset(1), aLen.As32())
		MOVL(aLen.As32(), simd.At(out.lens, row, 4))
		INCQ(row)
		CMPQ(row, simd.InPlace(Param("rows")))
		JLT(LabelRef("row"))
	}

	Label("row")
	MOVL(simd.At(a.lens, row, 4), aLen.As32())
	MOVL(simd.At(b.lens, row, 4), bLen.As32())
	either := GP64()
	MOVQ(aLen, either)
	ORQ(bLen, either)
	CMPQ(either, Imm(uint64(w)))
	JHI(LabelRef("longer"))
	joinRow(1)
	Label("done")
	simd.Finish(row, end)

	Label("longer")
	for _, length := range []reg.Register{aLen, bLen} {
		CMPQ(length, Imm(longestFixed))
		JHI(LabelRef("done"))
	}
	joinRow(longestFixed / int(w))
	JMP(LabelRef("done"))
}
