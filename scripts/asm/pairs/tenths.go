package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/rowfold/rowfold/scripts/asm/internal/simd"
)

// tenthsDecoder reads only the challenge's own values, from -99.9 to 99.9. Their
// digits fit in 32 bits, so a vector takes twice the rows.
func tenthsDecoder(load shape, g *weigher) func(tails, values Mem) (reg.VecVirtual, reg.Register) {
	w := g.width
	splat := func(n uint32) Mem { return simd.Repeat(uint64(n)<<32 | uint64(n)) }
	pattern := w.New() // the upper half of the shape's: "00.0"
	VPSHUFD(Imm(0b01_01_01_01), load(patternWord), pattern)
	delimiter, nine, zero := w.Do(w.And, splat(0xff), load(delimiterWord)), w.Splat32(9), w.Splat32(0)

	return func(tails, out Mem) (reg.VecVirtual, reg.Register) {
		low, high := w.SplitWords(tails)
		digits := w.Do(w.Xor, pattern, high)
		noTens := w.Do(VPSRAD, Imm(31), w.Do(VPSUBD, w.Do(w.And, splat(0xff), digits), nine))
		digits = w.Do(w.AndNot, digits, w.Do(VPSRLD, Imm(24), noTens))

		// Shift the two bytes before the digits to the bottom, and then past any minus.
		around := w.Do(w.Or, w.Do(VPSRLD, Imm(16), low), w.Do(VPSLLD, Imm(16), high))
		around = w.Do(VPSRLVD, w.Do(w.And, splat(8), noTens), around)
		positive := w.Do(VPSRAD, Imm(31), w.Do(VPSUBD, w.Do(w.And, splat(0xff00), w.Do(w.Xor, splat('-'<<8), around)), zero))
		before := w.Do(w.And, splat(0xff), w.Do(VPSRLVD, w.Do(w.And, splat(8), positive), around))
		faults := w.Do(w.Or, w.Do(w.Xor, delimiter, before), w.Do(VPSUBUSB, splat(0x09000909), digits))

		values := w.Do(VPMADDWD, splat(0x0001_000a), w.Do(VPMADDUBSW, splat(0x0100_010a), digits))
		values = w.Do(VPSUBD, w.Do(w.Xor, positive, values), positive)
		for half, wide := range w.Widen(values) {
			w.Move(wide, out.Offset(half*int(w)))
		}
		return w.Do(VPADDD, splat(5), w.Do(VPADDD, noTens, positive)), w.NonZero(faults)
	}
}
