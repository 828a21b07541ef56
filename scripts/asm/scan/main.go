// Command scan generates the vector loops of internal/scan.
package main

//go:generate go run . -out ../../../internal/scan/scan_amd64.s -stubs ../../../internal/scan/stubs_amd64.go -pkg scan

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/rowfold/rowfold/scripts/asm/internal/simd"
)

func main() {
	ConstraintExpr("!purego")
	mark("markAVX2", simd.AVX2, markerAVX2)
	mark("markAVX512", simd.AVX512, markerAVX512)
	markFour("markFourAVX2", simd.AVX2, markerAVX2)
	markFour("markFourAVX512", simd.AVX512, markerAVX512)
	positions("positionsAVX2", listerAVX2)
	positions("positionsAVX512", listerAVX512)
	positionsByExponent(1)
	positionsByExponent(4)
	positionsByExponent(8)
	markTable("markTableAVX2", classifierAVX2)
	markTable("markTableAVX512", classifierAVX512)
	markPlainTable(simd.AVX2)
	markPlainTable(simd.AVX512)
	spans()
	advance()
	prefetch()
	combineWords()
	Generate()
}

// A marker sets up its constants, and returns the code that marks a vector.
// Subtracting lo turns a range test into one unsigned comparison with span.
type marker func(lo, span reg.GPVirtual) (emit func(text reg.VecVirtual, marks Mem))

func mark(name string, w simd.Width, setUp marker) {
	TEXT(name, NOSPLIT, "func(marks []uint64, text *byte, lo, span uint32)")
	Pragma("noescape")
	text := Load(Param("text"), GP64())
	lo, span := GP32(), GP32()
	Load(Param("lo"), lo)
	Load(Param("span"), span)
	emit := setUp(lo, span)

	eachWord(func(marks Mem) {
		eachVector(w, text, func(v reg.VecVirtual, offset int) { emit(v, marks.Offset(offset)) })
	})
	VZEROUPPER()
	RET()
}

// markFour is mark for three single bytes and then a range, which share the loads and the loop.
func markFour(name string, w simd.Width, setUp marker) {
	TEXT(name, NOSPLIT, "func(marks *[4]*uint64, words int, text *byte, los *[4]byte, span uint32)")
	Pragma("noescape")
	text, all, los := simd.Pointer("text"), simd.Pointer("marks"), simd.Pointer("los")
	var bitmaps [4]reg.GPVirtual
	var emits [4]func(text reg.VecVirtual, marks Mem)
	for i := range emits {
		lo := GP32()
		MOVBLZX(Mem{Base: los, Disp: i}, lo)
		if bitmaps[i] = GP64(); i < len(emits)-1 {
			emits[i] = matcher(w, lo)
		} else {
			emits[i] = setUp(lo, Load(Param("span"), GP32()).(reg.GPVirtual))
		}
		MOVQ(Mem{Base: all, Disp: 8 * i}, bitmaps[i])
	}

	simd.Loop(simd.Pointer("words"), 1, func(word reg.GPVirtual) {
		// Two stores running to one cache line cost little more than one.
		var vectors []reg.VecVirtual
		eachVector(w, text, func(v reg.VecVirtual, _ int) { vectors = append(vectors, v) })
		for i, emit := range emits {
			for part, v := range vectors {
				emit(v, simd.At(bitmaps[i], word, 8).Offset(part*int(w)/8))
			}
		}
	})
	simd.Finish()
}

// eachVector loads the next 64 bytes of text. Use is told where in a word the
// marks of each vector belong.
func eachVector(w simd.Width, text reg.Register, use func(v reg.VecVirtual, offset int)) {
	simd.PrefetchAside(text)
	for at := 0; at < 64; at += int(w) {
		use(w.Load(Mem{Base: text, Disp: at}), at/8)
	}
	ADDQ(Imm(64), text)
}

// matcher is like a marker, for a single byte.
func matcher(w simd.Width, wanted reg.GPVirtual) func(text reg.VecVirtual, marks Mem) {
	if w == simd.AVX2 {
		all := broadcastAVX2(wanted)
		return func(text reg.VecVirtual, marks Mem) { storeMarks(w.Do(VPCMPEQB, all, text), marks) }
	}
	all := ZMM()
	VPBROADCASTB(wanted, all)
	return func(text reg.VecVirtual, marks Mem) {
		mask := K()
		VPCMPEQB(all, text, mask)
		KMOVQ(mask, marks)
	}
}

func storeMarks(hits reg.VecVirtual, marks Mem) {
	mask := GP32()
	VPMOVMSKB(hits, mask)
	MOVL(mask, marks)
}

// markerAVX2 has only a signed comparison, so it moves lo to the least signed byte.
func markerAVX2(lo, span reg.GPVirtual) func(text reg.VecVirtual, marks Mem) {
	const w = simd.AVX2
	ADDL(U32(0x80), lo)
	ADDL(U32(0x81), span)
	los, limits := broadcastAVX2(lo), broadcastAVX2(span)
	return func(text reg.VecVirtual, marks Mem) {
		storeMarks(w.Do(VPCMPGTB, w.Do(VPSUBB, los, text), limits), marks)
	}
}

func markerAVX512(lo, span reg.GPVirtual) func(text reg.VecVirtual, marks Mem) {
	const lessOrEqual = 2
	los, spans := ZMM(), ZMM()
	VPBROADCASTB(lo, los)
	VPBROADCASTB(span, spans)
	return func(text reg.VecVirtual, marks Mem) {
		v, mask := ZMM(), K()
		VPSUBB(los, text, v)
		VPCMPUB(Imm(lessOrEqual), spans, v, mask)
		KMOVQ(mask, marks)
	}
}

// A lister writes the positions of a word's bits, a few at a step. Past the
// last bit it writes rubbish, which the next word overwrites.
type lister struct {
	width int // positions written by a step
	begin func(word reg.GPVirtual)
	step  func(word reg.GPVirtual, out Mem)
	end   func()
}

// word lists one word's bits, and moves out past them. It writes at least a burst,
// so that the length of its loop is predictable.
func (l lister) word(marks Mem, out, burst reg.Register, loop string) {
	word, count, cursor := GP64(), GP64(), GP64()
	MOVQ(marks, word)
	POPCNTQ(word, count)
	MOVQ(out, cursor)
	LEAQ(Mem{Base: out, Index: count, Scale: 4}, out)
	CMPQ(count, burst)
	CMOVQLT(burst, count)
	l.begin(word)
	Label(loop)
	l.step(word, Mem{Base: cursor})
	ADDQ(Imm(uint64(4*l.width)), cursor)
	SUBQ(Imm(uint64(l.width)), count)
	JG(LabelRef(loop))
	l.end()
}

func positions(name string, setUp func(base reg.Register) lister) {
	TEXT(name, NOSPLIT, "func(out *uint32, marks []uint64, base uint32, burst int) int")
	Pragma("noescape")
	out, burst := Load(Param("out"), GP64()), Load(Param("burst"), GP64())
	list := setUp(Load(Param("base"), GP32()))

	eachWord(func(marks Mem) { list.word(marks, out, burst, "step") })
	SUBQ(Load(Param("out"), GP64()), out)
	SHRQ(Imm(2), out)
	Store(out, ReturnIndex(0))
	VZEROUPPER()
	RET()
}

func listerAVX2(base reg.Register) lister {
	const width = 2
	return lister{
		width: width,
		begin: func(reg.GPVirtual) {},
		step: func(word reg.GPVirtual, out Mem) {
			for i := range width {
				position := GP64()
				TZCNTQ(word, position)
				BLSRQ(word, word)
				ADDL(base, position.As32())
				MOVL(position.As32(), out.Offset(4*i))
			}
		},
		end: func() { ADDL(Imm(64), base) },
	}
}

func listerAVX512(base reg.Register) lister {
	table := GLOBL("offsets", RODATA|NOPTR)
	for i := 0; i < 64; i += 8 {
		DATA(i, U64(0x0706050403020100+0x0101010101010101*uint64(i)))
	}
	offsets, bases, stride, packed := ZMM(), ZMM(), ZMM(), ZMM()
	VMOVDQU8(table, offsets)
	VPBROADCASTD(base, bases)
	VPBROADCASTD(constant(64), stride)
	return lister{
		width: 16,
		begin: func(word reg.GPVirtual) {
			mask := K()
			KMOVQ(word, mask)
			Comment("Zen's zeroing form waits for the old value too, so start from a fresh one.")
			VMOVDQA64(offsets, packed)
			VPCOMPRESSB(offsets, mask, packed)
		},
		step: func(_ reg.GPVirtual, out Mem) {
			wide := ZMM()
			VPMOVZXBD(packed.AsX(), wide)
			VPADDD(bases, wide, wide)
			VMOVDQU32(wide, out)
			VALIGND(Imm(4), packed, packed, packed)
		},
		end: func() { VPADDD(stride, bases, bases) },
	}
}

// eachWord loops over the parameter marks, which must not be empty.
func eachWord(body func(marks Mem)) {
	marks, left := Load(Param("marks").Base(), GP64()), Load(Param("marks").Len(), GP64())
	Label("word")
	body(Mem{Base: marks})
	ADDQ(Imm(8), marks)
	DECQ(left)
	JNZ(LabelRef("word"))
}

func broadcastAVX2(r reg.Register) reg.VecVirtual {
	v := YMM()
	VMOVD(r, v.AsX())
	VPBROADCASTB(v.AsX(), v)
	return v
}

func constant(value uint32) reg.GPVirtual {
	r := GP32()
	MOVL(U32(value), r)
	return r
}

// prefetch runs on every x86-64 processor.
func prefetch() {
	TEXT("prefetch", NOSPLIT, "func(at *byte)")
	Pragma("noescape")
	PREFETCHT0(Mem{Base: simd.Pointer("at")})
	RET()
}
