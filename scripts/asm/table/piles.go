package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/rowfold/rowfold/scripts/asm/internal/simd"
)

// These do for a pile of long keys what pack and match do for short ones. A key
// of up to size bytes is taken as its first size/2 bytes, and its last.

const narrow = simd.AVX2

func sortIntoPiles() {
	const w, sliceSize = narrow, 24
	TEXT("sortIntoPilesAVX2", NOSPLIT, "func(lens *uint32, rows []uint32, piles *[4][]uint32, sizes *[4]int)")
	Doc("Does the work of sortIntoPilesPortable, eight rows at a time.")
	Pragma("noescape")
	w.Spare(4)
	lens, rows, piles, setBits := simd.Pointer("lens"), Load(Param("rows").Base(), GP64()), simd.Pointer("piles"), GP64()
	LEAQ(simd.SetBits(), setBits)
	var ends [4]reg.GPVirtual
	for pile := range ends {
		ends[pile] = GP64()
		MOVQ(Mem{Base: piles, Disp: sliceSize * pile}, ends[pile])
	}

	simd.Loop(simd.InPlace(Param("rows").Len()), w.Rows(), func(i reg.GPVirtual) {
		lengths, numbers := w.New(), w.Load(simd.At(rows, i, 4))
		for j := range w.Rows() {
			row, length := GP64(), w.New()
			MOVL(simd.At(rows, i, 4).Offset(4*j), row.As32())
			if j == 0 {
				VPBROADCASTD(simd.At(lens, row, 4), lengths)
				continue
			}
			VPBROADCASTD(simd.At(lens, row, 4), length)
			VPBLENDD(Imm(1<<j), length, lengths, lengths)
		}
		var over [4]reg.GPVirtual
		for pile, limit := range []uint32{maxShort, 32, 64, 128} {
			over[pile] = simd.SignBits(w.Do(VPCMPGTD, simd.Repeat32(limit), lengths))
		}
		others := GP64()
		LEAQ(Mem{Base: over[3], Disp: 0xff}, others)
		SUBQ(over[0], others)
		for pile, end := range ends[:3] {
			XORQ(over[pile+1], over[pile])
			simd.StoreChosen(end, numbers, over[pile], setBits)
		}
		simd.StoreChosen(ends[3], numbers, others, setBits)
	})

	piles, sizes := simd.Pointer("piles"), simd.Pointer("sizes")
	for pile, end := range ends {
		SUBQ(Mem{Base: piles, Disp: sliceSize * pile}, end)
		SHRQ(Imm(2), end)
		MOVQ(end, Mem{Base: sizes, Disp: 8 * pile})
	}
	simd.Finish()
}

// halves returns vector i of the two halves of the key at this address.
func halves(key, length reg.Register, size, i int) reg.VecVirtual {
	at := func(offset int) Mem {
		if offset < size/2 {
			return Mem{Base: key, Disp: offset}
		}
		return simd.At(key, length, 1).Offset(offset - size)
	}
	if size == int(narrow) {
		return narrow.Gather(func(lane int) Mem { return at(16 * lane) })
	}
	return narrow.Load(at(i * int(narrow)))
}

// newKeyFinder returns the code that loads the address and length of a row's key.
func newKeyFinder() func(row reg.Register) (key, length reg.GPVirtual) {
	starts, lens := simd.Pointer("starts"), simd.Pointer("lens")
	return func(row reg.Register) (key, length reg.GPVirtual) {
		key, length = GP64(), GP64()
		MOVL(simd.At(starts, row, 4), key.As32())
		MOVL(simd.At(lens, row, 4), length.As32())
		ADDQ(simd.InPlace(Param("text")), key)
		return key, length
	}
}

func hashPile(size int) {
	const w, together = narrow, 4 // keys, whose sums fill one vector
	TEXT(fmt.Sprintf("hashTo%dAVX2", size), NOSPLIT, "func(text *byte, starts, lens *uint32, rows []uint32, seed *uint64, hashes *uint32)")
	Doc("Hashes the listed rows' keys, four at a time, into the same places of hashes.")
	Pragma("noescape")
	seed, secrets := simd.Pointer("seed"), make([]reg.VecVirtual, size/int(w))
	for i := range secrets {
		secrets[i] = w.Load(Mem{Base: seed, Disp: i * int(w)})
	}
	rows, hashes, find := Load(Param("rows").Base(), GP64()), simd.Pointer("hashes"), newKeyFinder()

	simd.Loop(simd.InPlace(Param("rows").Len()), together, func(i reg.GPVirtual) {
		var sums [together]reg.VecVirtual
		for j := range sums {
			row := GP64()
			MOVL(simd.At(rows, i, 4).Offset(4*j), row.As32())
			key, length := find(row)
			sums[j] = products(w, halves(key, length, size, 0), secrets[0])
			for v := 1; v < len(secrets); v++ {
				VPADDQ(products(w, halves(key, length, size, v), secrets[v]), sums[j], sums[j])
			}
		}
		var pairs [2]reg.VecVirtual
		for p := range pairs {
			a, b, upper := sums[2*p], sums[2*p+1], XMM()
			pairs[p] = w.Do(VPADDQ, w.Do(VPUNPCKLQDQ, b, a), w.Do(VPUNPCKHQDQ, b, a))
			VEXTRACTI128(Imm(1), pairs[p], upper)
			VPADDQ(upper, pairs[p].AsX(), pairs[p].AsX())
		}
		VMOVDQU(finish(w, joinNeighbours(w, w.Xor, pairs[0], pairs[1])).AsX(), simd.At(hashes, i, 4))
	})
	simd.Finish()
}

func matchPile(size int) {
	const w = narrow
	TEXT(fmt.Sprintf("matchTo%dAVX2", size), NOSPLIT,
		"func(text *byte, starts, lens *uint32, rows []uint32, hashes, index *uint32, mask uint32, stored *uint64, arena *byte, ids, missed *uint32) int")
	Doc("Gives each listed row the id in its first slot, and lists the places in rows of the keys that",
		"differ from the one stored there. They are few, so that branch is cheap.")
	Pragma("noescape")
	rows, count := Load(Param("rows").Base(), GP64()), simd.InPlace(Param("rows").Len())
	hashes, ids, firstSlot := simd.Pointer("hashes"), simd.Pointer("ids"), newProbe()

	Comment("A loop this short has many cache misses under way at once.")
	stored := simd.Pointer("stored")
	simd.Loop(count, 1, func(i reg.GPVirtual) {
		row, id := GP64(), firstSlot(simd.At(hashes, i, 4))
		MOVL(simd.At(rows, i, 4), row.As32())
		MOVL(id.As32(), simd.At(ids, row, 4))
		ADDQ(id, id)
		PREFETCHT0(simd.At(stored, id, 8))
	})

	find, missed := newKeyFinder(), simd.Zero()
	var place reg.GPVirtual
	simd.Loop(count, 1, func(i reg.GPVirtual) {
		place = i
		row, id, marked, candidate := GP64(), GP64(), GP64(), GP64()
		MOVL(simd.At(rows, i, 4), row.As32())
		key, length := find(row)
		MOVL(simd.At(ids, row, 4), id.As32())
		ADDQ(id, id)
		MOVQ(length, marked)
		BTSQ(Imm(63), marked)
		CMPQ(marked, simd.At(stored, id, 8).Offset(8))
		JNE(LabelRef("missed"))
		MOVQ(simd.At(stored, id, 8), candidate)
		ADDQ(simd.InPlace(Param("arena")), candidate)

		differences := w.Do(w.Xor, halves(key, length, size, 0), halves(candidate, length, size, 0))
		for v := 1; v < size/int(w); v++ {
			VPOR(w.Do(w.Xor, halves(key, length, size, v), halves(candidate, length, size, v)), differences, differences)
		}
		VPTEST(differences, differences)
		JNE(LabelRef("missed"))
		Label("next")
	})
	simd.Finish(missed)

	Label("missed")
	MOVL(place.As32(), simd.At(simd.Pointer("missed"), missed, 4))
	INCQ(missed)
	JMP(LabelRef("next"))
}
