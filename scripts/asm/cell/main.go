// Command cell generates the fold kernels of internal/cell.
package main

//go:generate go run . -out ../../../aggregate/internal/cell/fold_amd64.s -stubs ../../../aggregate/internal/cell/stubs_amd64.go -pkg cell

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/rowfold/rowfold/scripts/asm/internal/simd"
)

const unroll = 8

func main() {
	ConstraintExpr("!purego")
	fold(simd.AVX2, adderAVX2)
	fold(simd.AVX512, adderAVX512)
	Generate()
}

// An adder returns the code that adds one value to a cell. The value v comes
// in every element, and (v & keep) ^ flip makes of it the cell {v, 1, v, ^v}.
type adder func(keep, flip reg.VecVirtual) func(v reg.VecVirtual, cell Mem)

func fold(w simd.Width, newAdder adder) {
	const ones = ^uint64(0)
	TEXT("fold"+w.String(), NOSPLIT, "func(cells *int64, ids []uint32, values []int64)")
	Pragma("noescape")
	cells, ids, values := simd.Pointer("cells"), Load(Param("ids").Base(), GP64()), Load(Param("values").Base(), GP64())
	add := newAdder(
		simd.AVX2.Load(simd.Words("keep", []uint64{ones, 0, ones, ones})),
		simd.AVX2.Load(simd.Words("flip", []uint64{0, 1, 0, ones})))

	simd.Loop(Load(Param("ids").Len(), GP64()), unroll, func(row reg.GPVirtual) {
		for i := range unroll {
			id, v := GP64(), YMM()
			MOVL(simd.At(ids, row, 4).Offset(4*i), id.As32())
			SHLQ(Imm(5), id)
			VPBROADCASTQ(simd.At(values, row, 8).Offset(8*i), v)
			add(v, simd.At(cells, id, 1))
		}
	})
	simd.Finish()
}

func adderAVX512(keep, flip reg.VecVirtual) func(reg.VecVirtual, Mem) {
	const andThenXor = 0x6a
	bits, extremes := GP32(), K()
	MOVL(U32(0b1100), bits)
	KMOVW(bits, extremes)
	return func(v reg.VecVirtual, cell Mem) {
		VPTERNLOGQ(Imm(andThenXor), flip, keep, v)
		old := simd.AVX2.Load(cell)
		updated := simd.AVX2.Do(VPADDQ, old, v)
		VPMAXSQ(old, v, extremes, updated)
		VMOVDQU(updated, cell)
	}
}

func adderAVX2(keep, flip reg.VecVirtual) func(reg.VecVirtual, Mem) {
	const upperHalf = 0xf0
	return func(v reg.VecVirtual, cell Mem) {
		VPAND(keep, v, v)
		VPXOR(flip, v, v)
		old := simd.AVX2.Load(cell)
		updated, greater := simd.AVX2.Do(VPADDQ, old, v), simd.AVX2.Do(VPCMPGTQ, old, v)
		VBLENDVPD(greater, v, old, old)
		VPBLENDD(Imm(upperHalf), old, updated, updated)
		VMOVDQU(updated, cell)
	}
}
