package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/rowfold/rowfold/scripts/asm/internal/simd"
)

func markAVX2() {
	const w = simd.AVX2
	TEXT("markAVX2", NOSPLIT, "func(marks []uint64, text *byte, delimiter uint64) (delimiters int)")
	Doc("Marks the newlines and counts the delimiters. It counts in bytes, so marks must have under 128 words.")
	Pragma("noescape")
	text, marks := simd.Pointer("text"), Load(Param("marks").Base(), GP64())
	newline, delimiter, counts := w.Splat('\n'*simd.EveryByte), w.Broadcast(simd.InPlace(Param("delimiter"))), w.Splat(0)

	simd.Loop(Load(Param("marks").Len(), GP64()), 1, func(word reg.GPVirtual) {
		simd.Prefetch(text)
		for half := range 2 {
			block, newlines := w.Load(Mem{Base: text, Disp: 32 * half}), GP32()
			VPMOVMSKB(w.Do(VPCMPEQB, newline, block), newlines)
			MOVL(newlines, simd.At(marks, word, 8).Offset(4*half))
			VPSUBB(w.Do(VPCMPEQB, delimiter, block), counts, counts)
		}
		ADDQ(Imm(64), text)
	})
	simd.Finish(w.SumOfBytes(counts))
}

// findAVX512 takes the tails straight from the registers that it found the newlines in.
func findAVX512() {
	const w, burst = simd.AVX512, 8
	TEXT("findAVX512", NOSPLIT, "func(text *byte, from, to int, delimiter uint64, ends *uint32, tails *uint64) (rows, delimiters int)")
	Doc("Lists where each row ends and the eight bytes before that, and counts the delimiters, in whole blocks of 64 bytes.",
		"It counts in bytes, so there must be under 256 blocks.")
	Pragma("noescape")
	text, stop, rows := simd.Pointer("text"), simd.Pointer("to"), simd.Zero()
	ADDQ(text, stop)
	ADDQ(simd.InPlace(Param("from")), text)
	ends, tails := simd.Pointer("ends"), simd.Pointer("tails")
	newline, delimiter := w.Splat('\n'*simd.EveryByte), w.Broadcast(simd.InPlace(Param("delimiter")))
	places := w.Load(simd.Bytes("places", func(i int) int { return i }))
	spread := w.Load(simd.Bytes("spread", func(i int) int { return i / 8 }))
	lookBack := w.Load(simd.Bytes("lookBack", func(i int) int { return 56 + i%8 }))
	counts, minusOne := w.Splat(0), w.Splat(^uint64(0))
	block, previous, at := w.New(), w.Load(Mem{Base: text, Disp: -64}), w.New()
	offset, step := YMM(), simd.AVX2.Splat32(64)
	VPBROADCASTD(simd.InPlace(Param("from")), offset)

	// The next rows are stored whether or not there are so many, as spare stores
	// cost less than a wrong guess at a loop's end.
	storeBurst := func(row reg.Register) {
		end := YMM()
		VPMOVZXBD(at.AsX(), end)
		VPADDD(offset, end, end)
		VMOVDQU(end, simd.At(ends, row, 4))
		tail := w.Do(VPADDB, lookBack, w.Do(VPERMB, at, spread))
		VPERMI2B(block, previous, tail)
		w.Move(tail, simd.At(tails, row, 8))
	}

	Label("block")
	simd.Prefetch(text)
	w.Move(Mem{Base: text}, block)
	newlines := equal(block, newline)
	w.Move(block, at) // merging, as the zeroing form waits on its target on Zen
	VPCOMPRESSB(places, newlines, at)
	found := count(newlines)
	VPSUBB(minusOne, counts, equal(block, delimiter), counts)
	storeBurst(rows)
	ADDQ(found, rows)
	SUBQ(Imm(burst), found)
	JGT(LabelRef("crowded"))
	Label("next")
	w.Move(block, previous)
	VPADDD(step, offset, offset)
	ADDQ(Imm(64), text)
	CMPQ(text, stop)
	JCS(LabelRef("block"))
	simd.Finish(rows, w.SumOfBytes(counts))

	Label("crowded")
	row := GP64()
	MOVQ(rows, row)
	SUBQ(found, row)
	VALIGNQ(Imm(1), at, at, at)
	storeBurst(row)
	SUBQ(Imm(burst), found)
	JGT(LabelRef("crowded"))
	JMP(LabelRef("next"))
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
