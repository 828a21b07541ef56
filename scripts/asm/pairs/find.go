package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/rowfold/rowfold/scripts/asm/internal/simd"
)

// A finder is the code that takes the rows out of 64 bytes of text.
type finder struct {
	// load reads a block, and counts its newlines and its delimiters.
	load func(text reg.Register) (newlines, delimiters reg.GPVirtual)

	// burst stores the ends and tails of the next so many rows, whether or not
	// there are so many: spare stores cost less than a wrong guess at a loop's end.
	burst     func(text, row reg.Register)
	burstSize uint64

	next func() // moves on to the next block
}

func find(w simd.Width, newFinder func(newline, delimiter reg.VecVirtual, ends, tails reg.Register) finder) {
	TEXT("find"+w.String(), NOSPLIT, "func(text *byte, size int, delimiter uint64, ends *uint32, tails *uint64) (rows, delimiters int)")
	Doc("Lists where each row ends and the eight bytes before that, and counts the delimiters, in whole blocks of 64 bytes.")
	Pragma("noescape")
	text, left, rows, delimiters := simd.Pointer("text"), simd.Pointer("size"), simd.Zero(), simd.Zero()
	f := newFinder(w.Splat('\n'*simd.EveryByte), w.Broadcast(simd.InPlace(Param("delimiter"))), simd.Pointer("ends"), simd.Pointer("tails"))

	Label("block")
	simd.Prefetch(text)
	found, delimitersFound := f.load(text)
	ADDQ(delimitersFound, delimiters)
	f.burst(text, rows)
	ADDQ(found, rows)
	SUBQ(Imm(f.burstSize), found)
	JGT(LabelRef("crowded"))
	Label("next")
	f.next()
	ADDQ(Imm(64), text)
	SUBQ(Imm(64), left)
	JGT(LabelRef("block"))
	simd.Finish(rows, delimiters)

	Label("crowded")
	row := GP64()
	MOVQ(rows, row)
	SUBQ(found, row)
	f.burst(text, row)
	SUBQ(Imm(f.burstSize), found)
	JGT(LabelRef("crowded"))
	JMP(LabelRef("next"))
}

// finderAVX512 takes the tails straight from the registers that it found the newlines in.
func finderAVX512(newline, delimiter reg.VecVirtual, ends, tails reg.Register) finder {
	const w = simd.AVX512
	places := w.Load(simd.Bytes("places", func(i int) int { return i }))
	spread := w.Load(simd.Bytes("spread", func(i int) int { return i / 8 }))
	lookBack := w.Load(simd.Bytes("lookBack", func(i int) int { return 56 + i%8 }))
	block, previous, at := w.New(), w.Splat(0), w.New()
	offset, step := simd.AVX2.Splat(0), simd.AVX2.Splat32(64)
	bursts := 0
	count := func(marks reg.OpmaskVirtual) reg.GPVirtual {
		n := GP64()
		KMOVQ(marks, n)
		POPCNTQ(n, n)
		return n
	}
	return finder{
		burstSize: 8,
		load: func(text reg.Register) (_, _ reg.GPVirtual) {
			w.Move(Mem{Base: text}, block)
			newlines := equal(block, newline)
			w.Move(block, at)
			VPCOMPRESSB(places, newlines, at)
			return count(newlines), count(equal(block, delimiter))
		},
		burst: func(_, row reg.Register) {
			if bursts++; bursts > 1 {
				VALIGNQ(Imm(1), at, at, at)
			}
			end := YMM()
			VPMOVZXBD(at.AsX(), end)
			VPADDD(offset, end, end)
			VMOVDQU(end, simd.At(ends, row, 4))
			tail := w.Do(VPADDB, lookBack, w.Do(VPERMB, at, spread))
			VPERMI2B(block, previous, tail)
			w.Move(tail, simd.At(tails, row, 8))
		},
		next: func() {
			w.Move(block, previous)
			VPADDD(step, offset, offset)
		},
	}
}

func equal(a, b reg.VecVirtual) reg.OpmaskVirtual {
	marks := K()
	VPCMPEQB(a, b, marks)
	return marks
}

func finderAVX2(newline, delimiter reg.VecVirtual, ends, tails reg.Register) finder {
	const w, burstSize = simd.AVX2, 6
	newlines, offset := GP64(), simd.Zero()
	mark := func(halves [2]reg.VecVirtual, wanted reg.VecVirtual, marks reg.GPVirtual) (count reg.GPVirtual) {
		count = GP64()
		VPMOVMSKB(w.Do(VPCMPEQB, halves[0], wanted), marks.As32())
		VPMOVMSKB(w.Do(VPCMPEQB, halves[1], wanted), count.As32())
		SHLQ(Imm(32), count)
		ORQ(count, marks)
		POPCNTQ(marks, count)
		return count
	}
	return finder{
		burstSize: burstSize,
		load: func(text reg.Register) (_, _ reg.GPVirtual) {
			halves := [2]reg.VecVirtual{w.Load(Mem{Base: text}), w.Load(Mem{Base: text, Disp: 32})}
			return mark(halves, newline, newlines), mark(halves, delimiter, GP64())
		},
		burst: func(text, row reg.Register) {
			for i := range burstSize {
				at, tail := GP64(), GP64()
				TZCNTQ(newlines, at)
				BLSRQ(newlines, newlines)
				MOVQ(simd.At(text, at, 1).Offset(-8), tail)
				MOVQ(tail, simd.At(tails, row, 8).Offset(8*i))
				ADDL(offset.As32(), at.As32())
				MOVL(at.As32(), simd.At(ends, row, 4).Offset(4*i))
			}
		},
		next: func() { ADDQ(Imm(64), offset) },
	}
}
