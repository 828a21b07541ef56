// Command pairs generates the kernels of internal/pairs.
package main

//go:generate go run . -out ../../../reader/internal/pairs/pairs_amd64.s -stubs ../../../reader/internal/pairs/stubs_amd64.go -pkg pairs

import (
	. "github.com/mmcloughlin/avo/build"

	"github.com/rowfold/rowfold/scripts/asm/internal/simd"
)

func main() {
	ConstraintExpr("!purego")
	markAVX2()
	findAVX512()
	decode("decode", simd.AVX2, 1, anyOdd, decoderAVX2)
	decode("decode", simd.AVX512, 1, anyOdd, decoderAVX512)
	decode("decodeTenths", simd.AVX2, 1, fewOdd, tenthsDecoderAVX2)
	decode("decodeTenths", simd.AVX512, 2, fewOdd, tenthsDecoderAVX512)
	Generate()
}
