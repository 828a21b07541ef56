package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/rowfold/rowfold/scripts/asm/internal/simd"
)

// The words of a Shape, in order.
const (
	delimiterWord = iota
	patternWord
	limitWord
	requiredWord
	byteWeightWord
	pairWeightWord
	halfWeightWord
)

// A shape loads a word of the Shape into every element of a register.
type shape func(word int) reg.VecVirtual

// A decoder returns the code that reads the values of one vector of rows. That
// code gives each value's length in bytes, and marks the rows that are odd.
type decoder func(shape, *weigher) func(tails, values Mem) (lengths reg.VecVirtual, odd reg.Register)

func decode(name string, w simd.Width, streams int, newDecoder decoder) {
	TEXT(name+w.String(), NOSPLIT, "func(tails *uint64, ends *uint32, rows int, shape *uint64, starts, keyLens *uint32, values *int64, odd *uint32) int")
	Doc("Does the work of decodePortable, and returns how many rows are odd. It reads ends[-1].")
	Pragma("noescape")
	words := simd.Pointer("shape")
	load := func(word int) reg.VecVirtual { return w.Broadcast(Mem{Base: words, Disp: 8 * word}) }
	ends, starts, keyLens := simd.Pointer("ends"), simd.Pointer("starts"), simd.Pointer("keyLens")
	odd, one := w.NewRowList("odd"), simd.Dwords("ones", func(int) int { return 1 })
	read := newDecoder(load, &weigher{w, load(byteWeightWord), load(pairWeightWord), load(halfWeightWord)})
	tails, values := simd.Pointer("tails"), simd.Pointer("values")

	odd.ListingLoop(simd.InPlace(Param("rows")), streams, func(row reg.GPVirtual, past int) reg.Register {
		at := func(array reg.Register, size uint8) Mem { return simd.At(array, row, size).Offset(int(size) * past) }
		lengths, isOdd := read(at(tails, 8), at(values, 8))
		start := w.Do(VPADDD, one, w.Load(at(ends, 4).Offset(-4)))
		w.Move(start, at(starts, 4))
		rest := w.Do(VPADDD, one, w.Do(VPADDD, start, lengths))
		w.Move(w.Do(VPSUBD, rest, w.Load(at(ends, 4))), at(keyLens, 4))
		return isOdd
	})
	simd.Finish(odd.Count)
}

// A weigher turns words of digits into numbers: pairs, then fours, then all.
type weigher struct {
	width                simd.Width
	bytes, pairs, halves reg.VecVirtual
}

func (g *weigher) weigh(digits reg.VecVirtual) reg.VecVirtual {
	w := g.width
	fours := w.Do(VPMADDWD, g.pairs, w.Do(VPMADDUBSW, g.bytes, digits))
	return w.Do(VPADDQ, w.Do(VPMULUDQ, g.halves, fours), w.Do(VPSRLQ, Imm(32), fours))
}

func decoderAVX512(load shape, g *weigher) func(tails, values Mem) (reg.VecVirtual, reg.Register) {
	const w = simd.AVX512
	const xorThenClear, orWithBoth = 0x06, 0xf8
	delimiter, pattern, limit, required := load(delimiterWord), load(patternWord), load(limitWord), load(requiredWord)
	ones, zero, eight, minus, lowByte := w.Splat(^uint64(0)), w.Splat(0), w.Splat(8), w.Splat('-'), w.Splat(0xff)
	evens := w.Load(simd.Dwords("evens", func(i int) int { return 2 * i }))
	wholeWord := w.Splat32(64)

	return func(tails, out Mem) (reg.VecVirtual, reg.Register) {
		var sizes [2]reg.VecVirtual // of the values, in bits
		var faulty [2]reg.OpmaskVirtual
		simd.Interleave(2, func(half int) {
			tail, marks := w.Load(tails.Offset(64*half)), w.New()
			VPMOVM2B(equal(tail, delimiter), marks)
			sizes[half] = w.New()
			VPLZCNTQ(marks, sizes[half])

			negative, unsigned := K(), w.New()
			VPTESTNMQ(lowByte, w.Do(w.Xor, minus, w.Do(VPROLVQ, sizes[half], tail)), negative)
			w.Move(sizes[half], unsigned)
			VPSUBQ(eight, unsigned, negative, unsigned)
			before := w.Do(VPSRLVQ, unsigned, ones)

			digits := w.New()
			w.Move(before, digits)
			VPTERNLOGQ(Imm(xorThenClear), pattern, tail, digits)
			faults := w.Do(VPSUBUSB, limit, digits)
			VPTERNLOGQ(Imm(orWithBoth), required, before, faults)
			faulty[half] = K()
			VPTESTMQ(faults, faults, faulty[half])

			values := g.weigh(digits)
			VPSUBQ(values, zero, negative, values)
			w.Move(values, out.Offset(64*half))
		})
		odd, undelimited := K(), K()
		VPERMT2D(sizes[1], evens, sizes[0])
		VPCMPEQD(wholeWord, sizes[0], undelimited)
		KUNPCKBW(faulty[0], faulty[1], odd)
		KORW(undelimited, odd, odd)
		return w.Do(VPSRLD, Imm(3), sizes[0]), odd
	}
}

func decoderAVX2(load shape, g *weigher) func(tails, values Mem) (reg.VecVirtual, reg.Register) {
	const w = simd.AVX2
	const evens, inRowOrder = 0b10_00_10_00, 0b11_01_10_00
	delimiter := load(delimiterWord)
	// There are too few registers for the rest.
	spill := func(v reg.VecVirtual) Mem {
		slot := AllocLocal(int(w))
		w.Move(v, slot)
		return slot
	}
	pattern, limit, required := spill(load(patternWord)), spill(load(limitWord)), spill(load(requiredWord))
	minuses, units, lowByte, zero := simd.Repeat('-'*simd.EveryByte), simd.Repeat(simd.EveryByte), simd.Repeat(0xff), simd.Repeat(0)

	return func(tails, out Mem) (reg.VecVirtual, reg.Register) {
		var results [2]reg.VecVirtual // a length, with the sign bit set for a good row
		simd.Interleave(2, func(half int) {
			tail := w.Load(tails.Offset(32 * half))
			key := w.Do(VPCMPEQB, delimiter, tail) // smeared down, to cover all before the value
			for shift := uint64(8); shift < 64; shift *= 2 {
				VPOR(w.Do(VPSRLQ, Imm(shift), key), key, key)
			}
			sign := w.Do(w.And, w.Do(VPCMPEQB, minuses, tail), w.Do(w.AndNot, w.Do(VPSLLQ, Imm(8), key), key))
			before := w.Do(w.Or, sign, key)
			digits := w.Do(w.AndNot, w.Do(w.Xor, pattern, tail), before)
			faults := w.Do(w.Or, w.Do(VPSUBUSB, limit, digits), w.Do(w.And, required, before))
			VPOR(w.Do(w.AndNot, lowByte, key), faults, faults)

			positive := w.Do(VPCMPEQQ, zero, sign)
			w.Move(w.Do(VPSUBQ, w.Do(w.Xor, positive, g.weigh(digits)), positive), out.Offset(32*half))

			length := w.New()
			VPSADBW(zero, w.Do(w.AndNot, units, key), length)
			results[half] = w.Do(w.Or, w.Do(VPSLLQ, Imm(31), w.Do(VPCMPEQQ, zero, faults)), length)
		})
		lengths := w.New()
		VSHUFPS(Imm(evens), results[1], results[0], lengths)
		VPERMQ(Imm(inRowOrder), lengths, lengths)
		odd := simd.SignBits(lengths)
		XORQ(U32(0xff), odd)
		return w.Do(w.And, simd.Dwords("lengthBits", func(int) int { return 0xff }), lengths), odd
	}
}
