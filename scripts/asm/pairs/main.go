// Command pairs generates the kernels of reader/split/internal/pairs.
package main

//go:generate go run . -out ../../../reader/split/internal/pairs/pairs_amd64.s -stubs ../../../reader/split/internal/pairs/stubs_amd64.go -pkg pairs

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/rowfold/rowfold/scripts/asm/internal/simd"
)

func main() {
	ConstraintExpr("!purego")
	findAVX512()
	decode(simd.AVX2, decoderAVX2)
	decode(simd.AVX512, decoderAVX512)
	Generate()
}

// findAVX512 takes the tails straight from the registers that it found the
// newlines in, which spares decode two loads and an insert for every row.
func findAVX512() {
	const w = simd.AVX512
	TEXT("findAVX512", NOSPLIT, "func(text []byte, delimiter uint64, ends *uint32, tails *uint64) (rows, delimiters int)")
	Doc("Lists where each row ends and the eight bytes before that, and counts the delimiters.")
	Pragma("noescape")
	text, left := Load(Param("text").Base(), GP64()), Load(Param("text").Len(), GP64())
	ends, tails, rows, delimiters := simd.Pointer("ends"), simd.Pointer("tails"), simd.Zero(), simd.Zero()
	newline, delimiter := w.Splat('\n'*simd.EveryByte), w.New()
	VPBROADCASTQ(simd.Pointer("delimiter"), delimiter)
	places := w.Load(simd.Bytes("places", func(i int) int { return i }))
	spread := w.Load(simd.Bytes("spread", func(i int) int { return i / 8 }))
	lookBack := w.Load(simd.Bytes("lookBack", func(i int) int { return 56 + i%8 }))
	previous, offset, step := w.Splat(0), simd.AVX2.Splat(0), simd.AVX2.Splat32(64)

	// eight stores the next eight newlines of at, whether or not there are so many.
	eight := func(block, at reg.VecVirtual, row reg.Register) {
		end := YMM()
		VPMOVZXBD(at.AsX(), end)
		VPADDD(offset, end, end)
		VMOVDQU(end, simd.At(ends, row, 4))
		tail := w.Do(VPADDB, lookBack, w.Do(VPERMB, at, spread))
		VPERMI2B(block, previous, tail)
		w.Move(tail, simd.At(tails, row, 8))
	}
	var crowded []func() // kept out of line, as few blocks hold over eight rows
	each := func(name string, block reg.VecVirtual) {
		newlines, at := equal(block, newline), w.New()
		w.Move(block, at)
		VPCOMPRESSB(places, newlines, at)
		eight(block, at, rows)
		found := count(newlines)
		ADDQ(found, rows)
		CMPQ(found, Imm(8))
		JHI(LabelRef(name + "Crowded"))
		Label(name + "Done")
		crowded = append(crowded, func() {
			Label(name + "Crowded")
			VALIGNQ(Imm(1), at, at, at)
			SUBQ(Imm(8), found)
			row := GP64()
			MOVQ(rows, row)
			SUBQ(found, row)
			eight(block, at, row)
			CMPQ(found, Imm(8))
			JHI(LabelRef(name + "Crowded"))
			JMP(LabelRef(name + "Done"))
		})
		ADDQ(count(equal(block, delimiter)), delimiters)
	}

	JMP(LabelRef("test"))
	Label("loop")
	simd.Prefetch(text)
	block := w.Load(Mem{Base: text})
	each("block", block)
	w.Move(block, previous)
	VPADDD(step, offset, offset)
	ADDQ(Imm(64), text)
	Label("test")
	SUBQ(Imm(64), left)
	JGE(LabelRef("loop"))

	ADDQ(Imm(64), left)
	inText, bits, last := K(), GP64(), w.New()
	MOVQ(I32(-1), bits)
	BZHIQ(left, bits, bits)
	KMOVQ(bits, inText)
	VMOVDQU8_Z(Mem{Base: text}, inText, last)
	each("last", last)
	simd.Finish(rows, delimiters)
	for _, emit := range crowded {
		emit()
	}
}

func equal(a, b reg.VecVirtual) reg.OpmaskVirtual {
	marks := K()
	VPCMPEQB(a, b, marks)
	return marks
}

func count(marks reg.OpmaskVirtual) reg.GPVirtual {
	n := GP64()
	KMOVQ(marks, n)
	POPCNTQ(n, n)
	return n
}
