package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/rowfold/rowfold/scripts/asm/internal/simd"
)

// A short cell's summary is the sum of its bytes' weights. The mark weighs
// markWeight plus the decimals after it, and any other stray byte far more.
const markWeight = 8

// decodeShort gives each cell a word, and not a lane, so a vector takes twice as
// many. Its variant for whole numbers takes the mark for a stray byte.
func decodeShort(name string, w simd.Width, withMark bool) {
	TEXT(name+w.String(), NOSPLIT, "func(text *byte, starts, lens *uint32, rows int, marks uint64, factors *[16]uint32, ints *int64, odd *uint32) (odds int, union int64)")
	Doc("Does the work of decodePortable. A number with n decimals is multiplied by factors[n], or is odd if that is zero.")
	Pragma("noescape")
	simd.AVX512.Spare(14)
	text, starts, lens, ints := simd.Pointer("text"), simd.Pointer("starts"), simd.Pointer("lens"), simd.Pointer("ints")
	mark, factors := w.Broadcast(simd.InPlace(Param("marks"))), w.Load(Mem{Base: simd.Pointer("factors")})
	eight := w.Splat(8)
	odd, union, perVector := w.NewRareList("odd", ""), w.Splat(0), 2*w.Lanes()

	simd.Loop(simd.Pointer("rows"), w.Rows(), func(row reg.GPVirtual) {
		var signs, summaries, fours [2]reg.VecVirtual
		simd.Interleave(2, func(v int) {
			digits := w.Do(w.Xor, bytesOf('0'), w.GatherWords(func(i int) Mem {
				start := GP64()
				MOVL(simd.At(starts, row, 4).Offset(4*(v*perVector+i)), start.As32())
				if i%2 == 0 {
					simd.PrefetchFurther(simd.At(text, start, 1))
				}
				return simd.At(text, start, 1)
			}))
			length := w.New()
			VPMOVZXDQ(simd.At(lens, row, 4).Offset(4*v*perVector), length)

			// Make the sign a leading zero, and push out what follows the cell.
			signs[v] = w.Do(w.And, simd.Repeat(0xff), w.CompareBytes(VPCMPEQB, bytesOf('-'^'0'), digits))
			excess := w.Do(VPSLLD, Imm(3), w.Do(VPSUBD, length, eight))
			digits = w.Do(VPSLLVQ, excess, w.Do(w.AndNot, digits, signs[v]))

			var marks reg.VecVirtual
			if withMark {
				marks = w.CompareBytes(VPCMPEQB, mark, digits)
				digits = closeGap(w, w.Do(w.AndNot, digits, marks), marks)
			}
			summaries[v] = w.Do(w.And, bytesOf(isFaulty), w.Do(VPADDUSB, bytesOf(isFaulty-10), digits))
			if withMark {
				w.Or(w.Do(w.And, simd.Bytes("shortMarkWeights", func(i int) int { return markWeight + 7 - i%8 }), marks), summaries[v], summaries[v])
			}
			VPSADBW(w.Held(bytesOf(0)), summaries[v], summaries[v])
			fours[v] = w.Do(VPMADDWD, simd.Repeat(0x0001_0064_0001_0064), w.Do(VPMADDUBSW, simd.Repeat(0x010a_010a_010a_010a), digits))
		})

		// From here a row takes 32 bits. Each lane has two rows of each vector.
		narrow := func(words [2]reg.VecVirtual) reg.VecVirtual {
			both := w.New()
			VSHUFPS(Imm(simd.Evens), words[1], words[0], both)
			return both
		}
		eights := w.Do(VPMADDWD, simd.Repeat(0x0001_2710_0001_2710), w.Do(VPACKUSDW, fours[1], fours[0]))
		summary, length := narrow(summaries), inLaneOrder(w, simd.At(lens, row, 4))
		factor := w.Do(VPERMD, factors, summary)

		// Each test of a good cell is a difference that goes below zero.
		nonDigits := w.Do(VPADDD, w.Do(VPSRLD, Imm(7), narrow(signs)), w.Do(VPSRLD, Imm(3), summary))
		good := w.Do(w.And, w.Do(VPSUBD, length, nonDigits), w.Do(VPSUBD, simd.Repeat32(9), length))
		good = w.Do(w.And, w.Do(VPSUBD, simd.Repeat32(2*markWeight), summary), good)
		good = w.Do(w.AndNot, good, w.Do(VPSUBD, simd.Repeat32(1), factor))
		factor = w.Do(w.And, w.Do(VPSRAD, Imm(31), good), factor)

		for v, widen := range []func(...Op){VPUNPCKLDQ, VPUNPCKHDQ} {
			values := w.Do(VPMULUDQ, w.Do(widen, factor, factor), w.Do(widen, eights, eights))
			w.Or(values, union, union)
			negative := w.Do(VPSHUFB, simd.Bytes("firstOfWords", func(i int) int { return i & 8 }), signs[v])
			w.Move(w.Do(VPSUBQ, negative, w.Do(w.Xor, negative, values)), simd.At(ints, row, 8).Offset(v*int(w)))
		}
		odd.Add(row, []reg.Register{verdictInRowOrder(w, good)})
	})
	upper, lower := w.Reduce(w.Or, w.Do(VPSRLQ, Imm(32), union)), w.Reduce(w.Or, w.Do(VPSLLQ, Imm(32), union))
	SHLQ(Imm(32), upper)
	ORQ(upper, lower)
	simd.Finish(odd.Count, lower)
	odd.EmitListing()
}

// closeGap moves the digits before the mark up by one byte.
func closeGap(w simd.Width, digits, marks reg.VecVirtual) reg.VecVirtual {
	before, whole := w.Do(VPADDQ, simd.Repeat(^uint64(0)), marks), w.New()
	if w == simd.AVX2 {
		VPANDN(w.Do(w.And, before, digits), w.Do(VPCMPEQQ, bytesOf(0), marks), whole)
	} else {
		marked := K()
		VPTESTMQ(marks, marks, marked)
		VPANDQ_Z(before, digits, marked, whole)
	}
	return w.Do(w.Or, w.Do(VPSLLQ, Imm(8), whole), w.Do(w.Xor, whole, digits))
}

// inLaneOrder loads a 32-bit value for each row, with two of each half in each lane.
func inLaneOrder(w simd.Width, rows Mem) reg.VecVirtual {
	if w == simd.AVX2 {
		ordered := w.New()
		VPERMQ(Imm(swapMiddleWords), rows, ordered)
		return ordered
	}
	return w.Do(VPERMD, rows, w.Constant(simd.Dwords("laneOrder", func(i int) int { return i/4*2 + i%4/2*8 + i%2 })))
}

const swapMiddleWords = 0b11_01_10_00

// verdictInRowOrder gives a RareList the rows where good is not negative.
func verdictInRowOrder(w simd.Width, good reg.VecVirtual) reg.Register {
	if w == simd.AVX2 {
		VPERMQ(Imm(swapMiddleWords), good, good)
		return good
	}
	ordered, odd := w.Do(VPERMD, good, w.Constant(simd.Dwords("rowOrder", func(i int) int { return i%8/2*4 + i/8*2 + i%2 }))), K()
	VPTESTNMD(w.Held(simd.Repeat32(1<<31)), ordered, odd)
	return odd
}
