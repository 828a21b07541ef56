// Package simd lets a generator write a loop once for both vector widths.
package simd

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// EveryByte times a byte is a word full of it.
const EveryByte = 0x0101010101010101

// Evens and Odds have a shuffle choose every other element of two vectors.
const (
	Evens = 0b10_00_10_00
	Odds  = 0b11_01_11_01
)

// A Width is the size of a vector, in bytes.
type Width int

// The widths.
const (
	AVX2   Width = 32
	AVX512 Width = 64
)

func (w Width) String() string { return map[Width]string{AVX2: "AVX2", AVX512: "AVX512"}[w] }

// Rows is how many 32-bit values a vector holds.
func (w Width) Rows() int { return int(w) / 4 }

// Lanes is how many 16-byte lanes a vector has.
func (w Width) Lanes() int { return int(w) / 16 }

// New returns a fresh register.
func (w Width) New() reg.VecVirtual {
	if w == AVX512 {
		return ZMM()
	}
	return YMM()
}

// Do emits a two-operand instruction into a fresh register.
func (w Width) Do(op func(...Op), a, b Op) reg.VecVirtual {
	result := w.New()
	op(w.operand(a), b, result)
	return result
}

// operand holds a constant in a register, where that pays.
func (w Width) operand(op Op) Op {
	if m, ok := op.(Mem); ok && m.Symbol.Static {
		return w.Held(m)
	}
	return op
}

// Move copies a whole vector.
func (w Width) Move(from, to Op) {
	if w == AVX512 {
		VMOVDQU64(from, to)
	} else {
		VMOVDQU(from, to)
	}
}

// Load returns a register that holds the vector at from.
func (w Width) Load(from Mem) reg.VecVirtual {
	v := w.New()
	w.Move(from, v)
	return v
}

// Constant returns a register that holds a constant, and must not be changed.
func (w Width) Constant(constant Mem) reg.VecVirtual {
	if held, ok := w.Held(constant).(reg.VecVirtual); ok {
		return held
	}
	return w.Load(constant)
}

// Spill moves v to the stack, for a kernel that has too few registers.
func (w Width) Spill(v reg.VecVirtual) Mem {
	slot := AllocLocal(int(w))
	w.Move(v, slot)
	return slot
}

// And is VPAND, which has another name under AVX-512.
func (w Width) And(ops ...Op) { w.either(VPAND, VPANDD, ops) }

// Or is like And.
func (w Width) Or(ops ...Op) { w.either(VPOR, VPORD, ops) }

// Xor is like And.
func (w Width) Xor(ops ...Op) { w.either(VPXOR, VPXORD, ops) }

// AndNot is like And, and inverts its second operand.
func (w Width) AndNot(ops ...Op) { w.either(VPANDN, VPANDND, ops) }

func (w Width) either(narrow func(a, b, c Op), wide func(...Op), ops []Op) {
	if w == AVX512 {
		wide(ops...)
	} else {
		narrow(ops[0], ops[1], ops[2])
	}
}

// Splat returns a register with word in every 64-bit element.
func (w Width) Splat(word uint64) reg.VecVirtual {
	return w.Load(Repeat(word))
}

// Splat32 returns a register with n in every 32-bit element.
func (w Width) Splat32(n uint32) reg.VecVirtual { return w.Load(Repeat32(n)) }

// Broadcast returns a register with the word at from in every 64-bit element.
func (w Width) Broadcast(from Mem) reg.VecVirtual {
	v := w.New()
	VPBROADCASTQ(from, v)
	return v
}

// BroadcastLane returns a register with the 16 bytes at from in every lane.
func (w Width) BroadcastLane(from Mem) reg.VecVirtual {
	v := w.New()
	if w == AVX512 {
		VBROADCASTI32X4(from, v)
	} else {
		VBROADCASTI128(from, v)
	}
	return v
}

// Gather returns a register with 16 bytes from elsewhere in each lane. The gather
// instructions are no faster, and on many processors much slower.
func (w Width) Gather(address func(lane int) Mem) reg.VecVirtual {
	v := w.BroadcastLane(address(0))
	for lane := 1; lane < w.Lanes(); lane++ {
		w.insert(lane, address(lane), v)
	}
	return v
}

// GatherWords is like Gather, for eight bytes from elsewhere in each word.
func (w Width) GatherWords(address func(word int) Mem) reg.VecVirtual {
	v := w.New()
	for lane := range w.Lanes() {
		pair := v.AsX()
		if lane > 0 {
			pair = XMM()
		}
		VMOVQ(address(2*lane), pair)
		VMOVHPS(address(2*lane+1), pair, pair)
		if lane > 0 {
			w.insert(lane, pair, v)
		}
	}
	return v
}

func (w Width) insert(lane int, from Op, v reg.VecVirtual) {
	if w == AVX512 {
		VINSERTI32X4(Imm(uint64(lane)), from, v, v)
	} else {
		VINSERTI128(Imm(uint64(lane)), from, v, v)
	}
}

// Lane returns a register with 16 bytes of v.
func (w Width) Lane(v reg.VecVirtual, lane int) reg.Register {
	if lane == 0 {
		return v.AsX()
	}
	x := XMM()
	if w == AVX512 {
		VEXTRACTI32X4(Imm(uint64(lane)), v, x)
	} else {
		VEXTRACTI128(Imm(1), v, x)
	}
	return x
}

// CompareBytes returns 0xff in each byte where a comparison holds, as AVX2 does.
func (w Width) CompareBytes(op func(...Op), a, b Op) reg.VecVirtual {
	if w == AVX2 {
		return w.Do(op, a, b)
	}
	marks, v := K(), w.New()
	op(w.operand(a), b, marks)
	VPMOVM2B(marks, v)
	return v
}

// Reduce joins all the 32-bit elements of v, which it spoils, into one.
func (w Width) Reduce(join func(...Op), v reg.VecVirtual) reg.GPVirtual {
	other, result := YMM(), GP64()
	if w == AVX512 {
		VEXTRACTI64X4(Imm(1), v, other)
		join(other, v.AsY(), v.AsY())
		VEXTRACTI32X4(Imm(1), v.AsY(), other.AsX())
	} else {
		VEXTRACTI128(Imm(1), v, other.AsX())
	}
	join(other.AsX(), v.AsX(), v.AsX())
	for _, swap := range []uint64{0b01_00_11_10, 0b10_11_00_01} {
		VPSHUFD(Imm(swap), v.AsX(), other.AsX())
		join(other.AsX(), v.AsX(), v.AsX())
	}
	VMOVD(v.AsX(), result.As32())
	return result
}

// SumOfBytes adds up the bytes of v, which it spoils.
func (w Width) SumOfBytes(v reg.VecVirtual) reg.GPVirtual {
	VPSADBW(Repeat(0), v, v)
	return w.Reduce(VPADDD, v)
}

// Widen returns 32-bit integers as two vectors of words.
func (w Width) Widen(v reg.VecVirtual) [2]reg.VecVirtual {
	wide := [2]reg.VecVirtual{w.New(), w.New()}
	if w == AVX512 {
		upper := YMM()
		VEXTRACTI64X4(Imm(1), v, upper)
		VPMOVSXDQ(v.AsY(), wide[0])
		VPMOVSXDQ(upper, wide[1])
	} else {
		upper := XMM()
		VEXTRACTI128(Imm(1), v, upper)
		VPMOVSXDQ(v.AsX(), wide[0])
		VPMOVSXDQ(upper, wide[1])
	}
	return wide
}

// NonZero marks the 32-bit elements that are not zero, in the form that a RowList takes.
func (w Width) NonZero(v reg.VecVirtual) reg.Register {
	if w == AVX512 {
		marks := K()
		VPTESTMD(v, v, marks)
		return marks
	}
	marks := SignBits(w.Do(VPCMPEQD, Repeat(0), v))
	XORQ(U32(0xff), marks)
	return marks
}

// Test sets the zero flag if no bit of v is set.
func (w Width) Test(v reg.VecVirtual) {
	if w == AVX2 {
		VPTEST(v, v)
		return
	}
	marks := w.NonZero(v)
	KORTESTW(marks, marks)
}
