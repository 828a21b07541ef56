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

// A valueReader is the code that reads the values of one vector of rows. It gives
// each value's length in bytes. Under AVX-512 it marks the odd rows in a mask
// register, and under AVX2 the good ones in the sign bits of a vector.
type valueReader func(tails tailLoader, values Mem) (lengths reg.VecVirtual, verdict reg.Register)

// A tailLoader puts the tails of two neighbouring rows in each lane, from these
// rows on. Under AVX-512 all follow the first.
type tailLoader func(firsts ...int) reg.VecVirtual

// An oddList is the code that lists the odd rows.
type oddList struct {
	count  reg.Register
	add    func(row reg.Register, verdicts []reg.Register)
	finish func()
}

// fewOdd suits a decoder that is given up as soon as it leaves many rows.
func fewOdd(w simd.Width) oddList {
	list := w.NewRareList("odd", "first")
	return oddList{list.Count, list.Add, list.EmitListing}
}

// anyOdd costs the same however many rows are odd.
func anyOdd(w simd.Width) oddList {
	list := w.NewRowList("odd")
	list.StartAt("first")
	add := func(_ reg.Register, verdicts []reg.Register) {
		for _, verdict := range verdicts {
			if w == simd.AVX2 {
				verdict = simd.SignBits(verdict.(reg.VecVirtual))
				XORQ(U32(0xff), verdict)
			}
			list.Add(verdict)
		}
	}
	return oddList{list.Count, add, func() {}}
}

func decode(name string, w simd.Width, streams int, newList func(simd.Width) oddList, newReader func(shape) valueReader) {
	// AVX-512 found the tails along with the ends, and AVX2 takes them from the text.
	source := map[simd.Width]string{simd.AVX2: "text *byte", simd.AVX512: "tails *uint64"}[w]
	TEXT(name+w.String(), NOSPLIT, "func("+source+", ends *uint32, first, rows int, shape *uint64, starts, keyLens *uint32, values *int64, odd *uint32) (odds, longest int)")
	Doc("Does the work of decodePortable, and returns how many rows are odd. It reads ends[-1].")
	Pragma("noescape")
	words := simd.Pointer("shape")
	read := newReader(func(word int) reg.VecVirtual { return w.Broadcast(Mem{Base: words, Disp: 8 * word}) })
	from, ends, starts, keyLens, values := Load(ParamIndex(0), GP64()), simd.Pointer("ends"), simd.Pointer("starts"), simd.Pointer("keyLens"), simd.Pointer("values")
	odd, longest := newList(w), w.Splat(0)

	simd.Loop(simd.Pointer("rows"), streams*w.Rows(), func(row reg.GPVirtual) {
		verdicts := make([]reg.Register, streams)
		simd.Interleave(streams, func(stream int) {
			at := func(array reg.Register, size uint8) Mem {
				return simd.At(array, row, size).Offset(int(size) * stream * w.Rows())
			}
			tails := func(firsts ...int) reg.VecVirtual { return w.Load(at(from, 8).Offset(8 * firsts[0])) }
			if w == simd.AVX2 {
				tails = tailsFromText(from, at(ends, 4))
			}
			var lengths reg.VecVirtual
			lengths, verdicts[stream] = read(tails, at(values, 8))
			VPMAXUD(lengths, longest, longest)
			start := w.Do(VPADDD, at(ends, 4).Offset(-4), w.Constant(splat(1)))
			w.Move(start, at(starts, 4))
			lastByte := w.Do(VPADDD, at(ends, 4), w.Constant(splat(1<<32-1)))
			w.Move(w.Do(VPSUBD, w.Do(VPADDD, start, lengths), lastByte), at(keyLens, 4))
		})
		odd.add(row, verdicts)
	})
	simd.Finish(odd.count, w.Reduce(VPMAXUD, longest))
	odd.finish()
}

func tailsFromText(text reg.Register, ends Mem) tailLoader {
	return func(firsts ...int) reg.VecVirtual {
		return simd.AVX2.GatherWords(func(word int) Mem {
			end := GP64()
			MOVL(ends.Offset(4*(firsts[word/2]+word%2)), end.As32())
			return simd.At(text, end, 1).Offset(-8)
		})
	}
}

// A weigher turns words of digits into numbers: pairs, then fours, then all.
type weigher struct {
	width                simd.Width
	bytes, pairs, halves Op
}

func newWeigher(w simd.Width, load shape) *weigher {
	weights := func(word int) Op {
		if w == simd.AVX2 {
			return w.Spill(load(word))
		}
		return load(word)
	}
	return &weigher{w, weights(byteWeightWord), weights(pairWeightWord), weights(halfWeightWord)}
}

func (g *weigher) weigh(digits reg.VecVirtual) reg.VecVirtual {
	w := g.width
	fours := w.Do(VPMADDWD, g.pairs, w.Do(VPMADDUBSW, g.bytes, digits))
	return w.Do(VPADDQ, w.Do(VPMULUDQ, g.halves, fours), w.Do(VPSRLQ, Imm(32), fours))
}

func decoderAVX512(load shape) valueReader {
	const w = simd.AVX512
	const xorThenClear, orWithBoth = 0x06, 0xf8
	delimiter, pattern, limit, required := load(delimiterWord), load(patternWord), load(limitWord), load(requiredWord)
	ones, zero, eight, minus, lowByte := w.Splat(^uint64(0)), w.Splat(0), w.Splat(8), w.Splat('-'), w.Splat(0xff)
	evens := w.Load(simd.Dwords("evens", func(i int) int { return 2 * i }))
	wholeWord, g := w.Splat32(64), newWeigher(w, load)

	return func(tails tailLoader, out Mem) (reg.VecVirtual, reg.Register) {
		var sizes [2]reg.VecVirtual // of the values, in bits
		var faulty [2]reg.OpmaskVirtual
		simd.Interleave(2, func(half int) {
			tail, marks := tails(8*half), w.New()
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

func decoderAVX2(load shape) valueReader {
	const w = simd.AVX2
	const inRowOrder = 0b11_01_10_00
	g := newWeigher(w, load)
	// There are too few registers for the rest.
	delimiter := w.Spill(load(delimiterWord))
	pattern, limit, required := w.Spill(load(patternWord)), w.Spill(load(limitWord)), w.Spill(load(requiredWord))
	minuses, units, lowByte, zero := simd.Repeat('-'*simd.EveryByte), simd.Repeat(simd.EveryByte), simd.Repeat(0xff), simd.Repeat(0)

	return func(tails tailLoader, out Mem) (reg.VecVirtual, reg.Register) {
		var results [2]reg.VecVirtual // a length, with the sign bit set for a good row
		simd.Interleave(2, func(half int) {
			tail := tails(4*half, 4*half+2)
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
		VSHUFPS(Imm(simd.Evens), results[1], results[0], lengths)
		VPERMQ(Imm(inRowOrder), lengths, lengths)
		return w.Do(w.And, simd.Dwords("lengthBits", func(int) int { return 0xff }), lengths), lengths
	}
}
