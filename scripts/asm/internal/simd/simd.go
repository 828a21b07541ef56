// Package simd lets a generator write a loop once for both vector widths.
package simd

import (
	"fmt"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// EveryByte times a byte is a word full of it.
const EveryByte = 0x0101010101010101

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

// And, Or and Xor have other names under AVX-512.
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

var constants = map[string]Mem{}

// Words declares read-only words, once for each distinct value.
func Words(name string, words []uint64) Mem {
	key := fmt.Sprint(words)
	if _, ok := constants[key]; !ok {
		constants[key] = GLOBL(name, RODATA|NOPTR)
		for i, word := range words {
			DATA(8*i, U64(word))
		}
	}
	return constants[key]
}

// Bytes declares a vector whose byte i is at(i).
func Bytes(name string, at func(i int) int) Mem {
	words := make([]uint64, 8)
	for i := range 64 {
		words[i/8] |= uint64(byte(at(i))) << (i % 8 * 8)
	}
	return Words(name, words)
}

// Dwords declares a vector whose 32-bit element i is at(i).
func Dwords(name string, at func(i int) int) Mem {
	return Bytes(name, func(i int) int { return at(i/4) >> (i % 4 * 8) })
}

// Repeat declares a vector with word in every 64-bit element.
func Repeat(word uint64) Mem {
	return Words(fmt.Sprintf("word%x", word), slices.Repeat([]uint64{word}, 8))
}

// Splat returns a register with word in every 64-bit element.
func (w Width) Splat(word uint64) reg.VecVirtual {
	return w.Load(Repeat(word))
}

// Splat32 returns a register with n in every 32-bit element.
func (w Width) Splat32(n uint32) reg.VecVirtual { return w.Splat(uint64(n)<<32 | uint64(n)) }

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
		if w == AVX512 {
			VINSERTI32X4(Imm(uint64(lane)), address(lane), v, v)
		} else {
			VINSERTI128(Imm(uint64(lane)), address(lane), v, v)
		}
	}
	return v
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

// SplitWords loads two vectors of words, and returns their lower and upper halves.
func (w Width) SplitWords(from Mem) (low, high reg.VecVirtual) {
	first, second := w.Load(from), w.Load(from.Offset(int(w)))
	var halves [2]reg.VecVirtual
	for h := range halves {
		if w == AVX512 {
			halves[h] = w.New()
			w.Move(w.Held(Dwords(fmt.Sprint("everyOther", h), func(i int) int { return 2*i + h })), halves[h])
			VPERMI2D(second, first, halves[h])
		} else {
			halves[h] = w.New()
			VSHUFPS(Imm(0b10_00_10_00+0b01_01_01_01*uint64(h)), second, first, halves[h])
			VPERMQ(Imm(0b11_01_10_00), halves[h], halves[h])
		}
	}
	return halves[0], halves[1]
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

// Pointer loads a pointer or integer parameter.
func Pointer(name string) reg.Register { return Load(Param(name), GP64()) }

// InPlace addresses a parameter where it is, to spare a register.
func InPlace(param gotypes.Component) Mem {
	basic, err := param.Resolve()
	if err != nil {
		panic(err)
	}
	return basic.Addr
}

// Zero returns a cleared general register.
func Zero() reg.GPVirtual {
	r := GP64()
	XORQ(r, r)
	return r
}

// At addresses element row of an array of size-byte elements.
func At(array, row reg.Register, size uint8) Mem { return Mem{Base: array, Index: row, Scale: size} }

// Loop emits body for row = 0, step, 2*step and so on, below rows.
func Loop(rows Op, step int, body func(row reg.GPVirtual)) {
	row := Zero()
	JMP(LabelRef("test"))
	Label("loop")
	body(row)
	ADDQ(Imm(uint64(step)), row)
	Label("test")
	CMPQ(row, rows)
	JLT(LabelRef("loop"))
}

// Prefetch asks for the next batch's text, and a little more, since that batch
// is begun by looking for a newline at its end. Input is a mapped file, and the
// processor's own prefetcher stops at every page.
func Prefetch(text reg.Register) {
	const ahead = 33 << 10
	PREFETCHT0(Mem{Base: text, Disp: ahead})
}

// Finish ends a function, with its one result if it has any.
func Finish(results ...reg.Register) {
	for i, r := range results {
		Store(r, ReturnIndex(i))
	}
	clear(held)
	VZEROUPPER()
	RET()
}

// A RowList collects the rows that need another look, without a branch: one
// mispredicted branch costs more than a whole row.
type RowList struct {
	Count reg.GPVirtual

	width      Width
	list       reg.Register
	rows, step reg.VecVirtual
	shuffles   reg.GPVirtual
}

// NewRowList starts a list at row 0, in the parameter so named.
func (w Width) NewRowList(param string) *RowList {
	l := &RowList{Count: Zero(), width: w, list: Pointer(param), step: w.Splat32(uint32(w.Rows()))}
	if w == AVX512 {
		l.rows = w.Load(Dwords("rowNumbers", func(i int) int { return i }))
		return l
	}
	l.rows, l.shuffles = w.Splat32(0), GP64()
	LEAQ(setBits(), l.shuffles)
	return l
}

// add lists those of the next vector of rows that chosen marks: a mask register
// under AVX-512, and a general one under AVX2.
func (l *RowList) add(chosen reg.Register) {
	picked, bits := l.width.New(), GP64()
	if l.width == AVX512 {
		VMOVDQA32(l.rows, picked) // merging, as the zeroing form waits on its target on Zen
		VPCOMPRESSD(l.rows, chosen, picked)
		KMOVW(chosen, bits.As32())
	} else {
		MOVQ(chosen, bits)
		VPMOVZXBD(At(l.shuffles, bits, 8), picked)
		VPADDD(l.rows, picked, picked)
	}
	l.width.Move(picked, At(l.list, l.Count, 4))
	POPCNTQ(bits, bits)
	ADDQ(bits, l.Count)
	VPADDD(l.step, l.rows, l.rows)
}

// setBits declares, for each byte, the numbers of its set bits.
func setBits() Mem {
	words := make([]uint64, 256)
	for mask := range words {
		for bit := 7; bit >= 0; bit-- {
			if mask>>bit&1 == 1 {
				words[mask] = words[mask]<<8 | uint64(bit)
			}
		}
	}
	return Words("setBits", words)
}

// SignBits returns the top bit of each 32-bit element of an AVX2 vector.
func SignBits(v reg.VecVirtual) reg.GPVirtual {
	bits := GP64()
	VMOVMSKPS(v, bits.As32())
	return bits
}
