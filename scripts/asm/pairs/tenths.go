package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/rowfold/rowfold/scripts/asm/internal/simd"
)

// These decoders read only the challenge's own values, from -99.9 to 99.9. Their
// digits fit in the upper half of a tail, so a vector takes twice the rows.

// tenths holds the constants that depend on the shape, in each 32-bit element.
type tenths struct {
	simd.Width
	pattern           reg.VecVirtual // "00.0"
	delimiter, signed reg.VecVirtual // the delimiter, and the delimiter and a minus
}

var splat = simd.Repeat32

func newTenths(w simd.Width, load shape) tenths {
	t := tenths{Width: w, pattern: w.New(), delimiter: w.Do(w.And, splat(0xff), load(delimiterWord))}
	VPSHUFD(Imm(0b01_01_01_01), load(patternWord), t.pattern)
	t.signed = w.Do(w.Or, splat('-'<<8), t.delimiter)
	return t
}

func (t tenths) magnitudes(digits reg.VecVirtual) reg.VecVirtual {
	return t.Do(VPMADDWD, splat(0x0001_000a), t.Do(VPMADDUBSW, splat(0x0100_010a), digits))
}

// excess is not zero where a digit or the mark is wrong.
func (t tenths) excess(digits reg.VecVirtual) reg.VecVirtual {
	return t.Do(VPSUBUSB, splat(0x09000909), digits)
}

func (t tenths) store(values reg.VecVirtual, out Mem) {
	for half, wide := range t.Widen(values) {
		t.Move(wide, out.Offset(half*int(t.Width)))
	}
}

func tenthsDecoderAVX2(load shape) valueReader {
	const w = simd.AVX2
	t := newTenths(w, load)
	w.Spare(4)
	return func(tails tailLoader, out Mem) (reg.VecVirtual, reg.Register) {
		first, second, low, high := tails(0, 4), tails(2, 6), w.New(), w.New()
		VSHUFPS(Imm(simd.Evens), second, first, low)
		VSHUFPS(Imm(simd.Odds), second, first, high)
		digits := w.Do(w.Xor, t.pattern, high)
		noTens := w.Do(VPCMPGTD, splat(9), w.Do(w.And, splat(0xff), digits))
		digits = w.Do(w.AndNot, digits, w.Do(VPSRLD, Imm(24), noTens))

		// The two bytes before the digits go to the top.
		before := w.New()
		VBLENDVPS(noTens, w.Do(w.Or, w.Do(VPSRLD, Imm(8), low), w.Do(VPSLLD, Imm(24), high)), low, before)
		negative := w.Do(VPCMPEQD, t.signed, w.Do(VPSRLD, Imm(16), before))
		positive := w.Do(VPCMPEQD, t.delimiter, w.Do(VPSRLD, Imm(24), before))
		signs, values := w.Do(VPSUBD, positive, negative), w.New()
		VPSIGND(signs, t.magnitudes(digits), values)
		t.store(values, out)

		// A good row has a sign of 1 or -1, and no excess.
		good := w.Do(w.And, w.Do(w.Or, positive, negative), w.Do(VPCMPEQD, splat(0), t.excess(digits)))
		return w.Do(VPADDD, splat(4), w.Do(VPSUBD, negative, noTens)), good
	}
}

func tenthsDecoderAVX512(load shape) valueReader {
	const w, greater, differs = simd.AVX512, 6, 4
	t := newTenths(w, load)
	w.Spare(14)
	return func(tails tailLoader, out Mem) (reg.VecVirtual, reg.Register) {
		first, second := tails(0), tails(8)
		low, high := everyOther(first, second, 0), everyOther(first, second, 1)
		digits, noTens, lengths := w.Do(w.Xor, t.pattern, high), K(), w.New()
		VPCMPUD(Imm(greater), w.Held(splat(9)), w.Do(w.And, splat(0xff), digits), noTens)
		VPANDD(w.Held(splat(0xffffff00)), digits, noTens, digits)
		VPBLENDMD(w.Held(splat(3)), w.Held(splat(4)), noTens, lengths)

		// The two bytes before the digits go to the top.
		negative, odd, excess := K(), K(), t.excess(digits)
		VPSHRDD(Imm(8), high, low, noTens, low)
		VPCMPEQD(t.signed, w.Do(VPSRLD, Imm(16), low), negative)
		VPADDD(w.Held(splat(1)), lengths, negative, lengths)
		values := t.magnitudes(digits)
		VPSUBD(values, w.Held(splat(0)), negative, values)
		t.store(values, out)

		VPCMPUD(Imm(differs), t.delimiter, w.Do(VPSRLD, Imm(24), low), odd)
		KANDNW(odd, negative, odd)
		KORW(w.NonZero(excess), odd, odd)
		return lengths, odd
	}
}

// everyOther returns the lower or the upper halves of two vectors of words.
func everyOther(first, second reg.VecVirtual, half int) reg.VecVirtual {
	const w = simd.AVX512
	halves := w.New()
	w.Move(w.Held(simd.Dwords(fmt.Sprint("everyOther", half), func(i int) int { return 2*i + half })), halves)
	VPERMI2D(second, first, halves)
	return halves
}
