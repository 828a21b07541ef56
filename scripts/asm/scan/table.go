package main

import (
	"encoding/binary"
	"sync"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/rowfold/rowfold/scripts/asm/internal/simd"
)

// classes are the bitmaps of 64 bytes of a table.
type classes struct{ delimiters, newlines, quotes, spaces reg.GPVirtual }

// A classifier sets up its constants, and returns the code for 64 bytes, and the code that
// gives zero if none of the bytes so far was an apostrophe.
type classifier func(delimiter reg.Register) (emit func(text Mem) classes, apostrophes func() reg.Register)

func markTable(name string, setUp classifier) {
	TEXT(name, NOSPLIT, "func(marks []uint64, details *[3]uint64, text *byte, delimiter uint32) (padded, trailing, opening, apostrophes uint64)")
	Pragma("noescape")
	classify, apostrophes := setUp(Load(Param("delimiter"), GP32()))
	text, details := Load(Param("text"), GP64()), Load(Param("details"), GP64())
	zero := func() reg.Register { return constant(0).As64() }
	padded, trailing, opening, lastSpace, lastCut := zero(), zero(), zero(), zero(), constant(1).As64()

	eachWord(func(marks Mem) {
		simd.Prefetch(text)
		c := classify(Mem{Base: text})
		ANDNQ(c.spaces, c.delimiters, c.spaces)
		for i, word := range []reg.GPVirtual{c.newlines, c.quotes, c.spaces} {
			MOVQ(word, Mem{Base: details, Disp: 8 * i})
		}
		afterSpace := following(c.spaces, lastSpace)
		cuts := GP64()
		LEAQ(Mem{Base: c.delimiters, Index: c.newlines, Scale: 1}, cuts)
		MOVQ(cuts, marks)
		collect(c.newlines, afterSpace, trailing)
		collect(c.delimiters, afterSpace, padded)
		afterCut := following(cuts, lastCut)
		collect(c.spaces, afterCut, padded)
		ORQ(afterSpace, afterCut)
		collect(c.quotes, afterCut, opening)
		ADDQ(Imm(64), text)
		ADDQ(Imm(24), details)
	})
	for i, found := range []reg.Register{padded, trailing, opening, apostrophes()} {
		Store(found, ReturnIndex(i))
	}
	VZEROUPPER()
	RET()
}

// markPlainTable is markTable for text without spaces or quotes, which takes half the work.
func markPlainTable(w simd.Width) {
	TEXT("markPlainTable"+w.String(), NOSPLIT, "func(marks []uint64, details *[3]uint64, text *byte, delimiter uint64, unplain *[16]byte) (plain bool, newlines int)")
	Doc("Sets only the cuts and newlines, and says whether no byte is in unplain at the place of its low four bits.",
		"It counts the newlines in bytes, so marks must have under 128 words.")
	Pragma("noescape")
	text, details, found := simd.Pointer("text"), simd.Pointer("details"), w.Splat(^uint64(0))
	delimiter, newline := w.Broadcast(simd.InPlace(Param("delimiter"))), w.Splat('\n'*simd.EveryByte)
	counts, minusOne := w.Splat(0), w.Splat(^uint64(0))
	unplain := w.BroadcastLane(Mem{Base: simd.Pointer("unplain")})

	eachWord(func(marks Mem) {
		eachVector(w, text, func(v reg.VecVirtual, offset int) {
			VPMINUB(w.Do(w.Xor, v, w.Do(VPSHUFB, v, unplain)), found, found)
			if w == simd.AVX2 {
				newlines := w.Do(VPCMPEQB, newline, v)
				VPSUBB(newlines, counts, counts)
				storeMarks(newlines, Mem{Base: details, Disp: offset})
				storeMarks(w.Do(w.Or, newlines, w.Do(VPCMPEQB, delimiter, v)), marks.Offset(offset))
				return
			}
			newlines, cuts := K(), K()
			VPCMPEQB(newline, v, newlines)
			VPCMPEQB(delimiter, v, cuts)
			VPSUBB(minusOne, counts, newlines, counts)
			KORQ(newlines, cuts, cuts)
			KMOVQ(newlines, Mem{Base: details})
			KMOVQ(cuts, marks)
		})
		ADDQ(Imm(24), details)
	})
	plain := GP8()
	w.Test(w.CompareBytes(VPCMPEQB, simd.Repeat(0), found))
	SETEQ(plain)
	simd.Finish(plain, w.SumOfBytes(counts))
}

// following marks the bytes after those of word, and carries its last bit on.
func following(word, carry reg.Register) reg.Register {
	next := GP64()
	LEAQ(Mem{Base: carry, Index: word, Scale: 2}, next)
	MOVQ(word, carry)
	SHRQ(Imm(63), carry)
	return next
}

// collect adds the bits that word and mask share to found. It spoils word.
func collect(word, mask, found reg.Register) {
	ANDQ(mask, word)
	ORQ(word, found)
}

// spaceTable maps a byte's low four bits to the kind of space that has them, so
// that only spaces map to themselves.
var spaceTable = sync.OnceValue(func() Mem {
	var spaces [16]byte
	for _, c := range []byte(" \t\r") {
		spaces[c%16] = c
	}
	table := GLOBL("spaces", RODATA|NOPTR)
	DATA(0, U64(binary.LittleEndian.Uint64(spaces[:])))
	DATA(8, U64(binary.LittleEndian.Uint64(spaces[8:])))
	return table
})

func classifierAVX2(delimiter reg.Register) (func(Mem) classes, func() reg.Register) {
	delimiters, newlines, quotes, spaces := broadcastAVX2(delimiter), broadcastAVX2(constant('\n')), broadcastAVX2(constant('"')), YMM()
	VBROADCASTI128(spaceTable(), spaces)
	apostrophes, found := broadcastAVX2(constant('\'')), broadcastAVX2(constant(0))
	emit := func(text Mem) classes {
		halves, mapped := [2]reg.VecVirtual{YMM(), YMM()}, [2]reg.VecVirtual{YMM(), YMM()}
		for i, half := range halves {
			VMOVDQU(text.Offset(32*i), half)
			VPSHUFB(half, spaces, mapped[i])
			VPOR(simd.AVX2.Do(VPCMPEQB, apostrophes, half), found, found)
		}
		equal := func(others ...reg.VecVirtual) reg.GPVirtual {
			words := [2]reg.GPVirtual{GP64(), GP64()}
			for i, half := range halves {
				hits := YMM()
				VPCMPEQB(others[i%len(others)], half, hits)
				VPMOVMSKB(hits, words[i].As32())
			}
			SHLQ(Imm(32), words[1])
			ORQ(words[1], words[0])
			return words[0]
		}
		return classes{equal(delimiters), equal(newlines), equal(quotes), equal(mapped[:]...)}
	}
	return emit, func() reg.Register {
		word := GP64()
		VPMOVMSKB(found, word.As32())
		return word
	}
}

func classifierAVX512(delimiter reg.Register) (func(Mem) classes, func() reg.Register) {
	delimiters, newlines, quotes, spaces := ZMM(), ZMM(), ZMM(), ZMM()
	VPBROADCASTB(delimiter, delimiters)
	VPBROADCASTB(constant('\n'), newlines)
	VPBROADCASTB(constant('"'), quotes)
	VBROADCASTI32X4(spaceTable(), spaces)
	apostrophes, found := ZMM(), K()
	VPBROADCASTB(constant('\''), apostrophes)
	KMOVQ(constant(0).As64(), found)
	emit := func(text Mem) classes {
		v, mapped := ZMM(), ZMM()
		VMOVDQU8(text, v)
		VPSHUFB(v, spaces, mapped)
		hits := K()
		VPCMPEQB(apostrophes, v, hits)
		KORQ(hits, found, found)
		equal := func(other reg.VecVirtual) reg.GPVirtual {
			mask, word := K(), GP64()
			VPCMPEQB(other, v, mask)
			KMOVQ(mask, word)
			return word
		}
		return classes{equal(delimiters), equal(newlines), equal(quotes), equal(mapped)}
	}
	return emit, func() reg.Register {
		word := GP64()
		KMOVQ(found, word)
		return word
	}
}

// spans reads the two cuts around a cell as one word, for eight rows at a time.
// That is quicker than a gather, and wider vectors would add nothing.
func spans() {
	TEXT("spansAVX2", NOSPLIT, "func(starts []uint32, lens, cuts *uint32, stride int)")
	Pragma("noescape")
	starts, left := Load(Param("starts").Base(), GP64()), Load(Param("starts").Len(), GP64())
	lens, cuts, stride := Load(Param("lens"), GP64()), Load(Param("cuts"), GP64()), Load(Param("stride"), GP64())
	minusOne := YMM()
	VPCMPEQD(minusOne, minusOne, minusOne)

	Label("rows")
	var pairs [4]reg.VecVirtual // each holds two rows
	for i := range pairs {
		pairs[i] = YMM()
		VMOVQ(Mem{Base: cuts}, pairs[i].AsX())
		VMOVHPS(Mem{Base: cuts, Index: stride, Scale: 4}, pairs[i].AsX(), pairs[i].AsX())
		LEAQ(Mem{Base: cuts, Index: stride, Scale: 8}, cuts)
	}
	VINSERTI128(Imm(1), pairs[2].AsX(), pairs[0], pairs[0])
	VINSERTI128(Imm(1), pairs[3].AsX(), pairs[1], pairs[1])
	start, end := YMM(), YMM()
	VSHUFPS(Imm(simd.Evens), pairs[1], pairs[0], start)
	VSHUFPS(Imm(simd.Odds), pairs[1], pairs[0], end)
	VPSUBD(minusOne, start, start)
	VPSUBD(start, end, end)
	VMOVDQU(start, Mem{Base: starts})
	VMOVDQU(end, Mem{Base: lens})
	ADDQ(Imm(32), starts)
	ADDQ(Imm(32), lens)
	SUBQ(Imm(8), left)
	JG(LabelRef("rows"))
	VZEROUPPER()
	RET()
}
